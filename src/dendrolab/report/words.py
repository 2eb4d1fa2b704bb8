"""What the members of a cluster have in common, in the words of their own headers."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain

# Where the name of a protein ends: at UniProt's, UniRef's or InterPro's fields, or NCBI's species.
_ANNOTATIONS = re.compile(r"\s(?:\w+=|taxID:).*|\s\[[^\[\]]*\]$")
_WORD = re.compile(r"[^\W_]+")
_EMPTY_WORDS = frozenset(
    [
        "and",
        "cds",
        "complete",
        "containing",
        "domain",
        "family",
        "for",
        "fragment",
        "fragments",
        "from",
        "gene",
        "hypothetical",
        "in",
        "isoform",
        "like",
        "multispecies",
        "of",
        "partial",
        "predicted",
        "probable",
        "protein",
        "putative",
        "sequence",
        "the",
        "type",
        "uncharacterized",
        "with",
    ]
)
_MOST_WORDS = 5
_LISTED_SHARE, _NAMING_SHARE = 0.2, 2 / 3


def plain_description(description: str) -> str:
    """A description without the database fields that follow it."""
    return _ANNOTATIONS.sub("", " " + description[:300]).strip()


class Vocabulary:
    """The words of each item's description or, if there are none, the parts of its identifier."""

    def __init__(self, ids: Sequence[str], descriptions: Sequence[str]) -> None:
        split = cache(_words)
        self._items = [split(text) for text in (descriptions if any(descriptions) else ids)]
        if not any(descriptions):
            # A prefix that nearly every identifier has, such as WP, tells nothing.
            counts = Counter(chain.from_iterable(self._items))
            usual = {word for word, count in counts.items() if count > 0.8 * len(ids)}
            self._items = [
                {
                    word: spelt
                    for word, spelt in item.items()
                    if word not in usual and counts[word] > 1
                }
                for item in self._items
            ]

    def describe(self, members: Sequence[int]) -> tuple[str, str]:
        """A name from the words that most members share, and the commonest words with shares."""
        items = [self._items[member] for member in members]
        counts = Counter(chain.from_iterable(items))
        least = max(_LISTED_SHARE * len(items), min(2, len(items)))
        common = {word: count for word, count in counts.most_common(_MOST_WORDS) if count >= least}
        spelling = {
            word: Counter(item[word] for item in items if word in item).most_common(1)[0][0]
            for word in common
        }
        naming = {word for word, count in common.items() if count >= _NAMING_SHARE * len(items)}
        # The most typical member puts the words in their natural order.
        typical = max(items, key=lambda item: len(naming.intersection(item)))
        name = " ".join(spelling[word] for word in typical if word in naming)
        shares = (f"{spelling[word]} {count / len(items):.0%}" for word, count in common.items())
        return name, ", ".join(shares)


def _words(text: str) -> dict[str, str]:
    """Each telling word in lower case, with its spelling, in order of appearance."""
    spelt = {word.lower(): word for word in _WORD.findall(text)}
    return {word: spelt[word] for word in spelt if word not in _EMPTY_WORDS and not word.isdigit()}
