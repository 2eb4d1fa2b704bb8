"""What the members of a cluster have in common, in the words of their own headers."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain

# Where the name of a protein ends: at UniProt's, UniRef's or InterPro's fields, or NCBI's species.
_ANNOTATIONS = re.compile(r"\s(?:\w+=|taxID:).*|\s\[[^\[\]]*\]$")
_WORD = re.compile(r"[^\W_]+")
_EMPTY_WORD = re.compile(
    r"\d+|and|cds|complete|containing|domain|family|for|fragments?|from|gene|hypothetical|in|"
    r"isoform|like|multispecies|of|partial|predicted|probable|protein|putative|sequence|the|type|"
    r"uncharacterized|with"
)
_MOST_WORDS = 5
_LISTED_SHARE, _RIVAL_SHARE = 0.2, 0.25
NAMING_SHARE = 2 / 3
_SPECIES = re.compile(r"\b(?:OS|Tax)=(.+?)(?=\s\w+=|$)|\[organism=([^\]]+)|\s\[([^\[\]=]+)\]$")
_GENE = re.compile(r"\bGN=(.+?)(?=\s\w+=|$)|\[gene=([^\]]+)")

Words = dict[str, str]
"""Each telling word in lower case, with its spelling, in order of appearance."""


def species_in(description: str) -> str:
    """From UniProt's, UniRef's or NCBI's fields; empty if there is none."""
    return _field(_SPECIES, description)


def gene_in(description: str) -> str:
    return _field(_GENE, description)


def _field(pattern: re.Pattern[str], description: str) -> str:
    found = pattern.search(" " + description[:1000])
    return "".join(found.groups("")) if found else ""


def plain_description(description: str) -> str:
    """A description without the database fields that follow it."""
    return _ANNOTATIONS.sub("", " " + description[:300]).strip()


class Vocabulary:
    """The words of each item's description or, if there are none, the parts of its identifier."""

    def __init__(self, ids: Sequence[str], descriptions: Sequence[str]) -> None:
        split = cache(words_in)
        self.items = [split(text) for text in (descriptions if any(descriptions) else ids)]
        self.is_described = any(descriptions)
        if not self.is_described:
            # A part that one identifier has, or nearly all have (such as WP), tells nothing.
            counts = Counter(chain.from_iterable(self.items))
            telling = {word for word, count in counts.items() if 1 < count <= 0.8 * len(ids)}
            self.items = [
                {word: item[word] for word in item if word in telling} for item in self.items
            ]

    def describe(self, members: Sequence[int]) -> tuple[str, str]:
        """A name from the words that most members share, and the commonest words with shares."""
        items = [self.items[member] for member in members]
        counts = Counter(chain.from_iterable(items))
        least = max(_LISTED_SHARE * len(items), min(2, len(items)))
        common = {word: count for word, count in counts.most_common(_MOST_WORDS) if count >= least}
        spelling = {
            word: Counter(item[word] for item in items if word in item).most_common(1)[0][0]
            for word in common
        }
        naming = {word for word, count in common.items() if count >= NAMING_SHARE * len(items)}
        # The most typical member puts the words in their natural order.
        typical = max(items, key=lambda item: len(naming.intersection(item)))
        name = " ".join(spelling[word] for word in typical if word in naming)
        # A word that stands in for part of the name joins it, or H2B with H2A would pass for H2B.
        rivals = [
            f"/{spelling[word]}"
            for word, count in common.items()
            if count >= _RIVAL_SHARE * len(items)
            and naming.difference(*(item for item in items if word in item))
        ]
        name += "".join(rivals[:1])
        shares = (f"{spelling[word]} {count / len(items):.0%}" for word, count in common.items())
        return name, ", ".join(shares)


def words_in(text: str) -> Words:
    spelt = {word.lower(): word for word in _WORD.findall(text)}
    return {word: spelt[word] for word in spelt if not _EMPTY_WORD.fullmatch(word)}
