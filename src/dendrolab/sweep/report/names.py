"""Names that tell the groups of one level apart."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dendrolab.sweep.report.vocabulary import Words

_LEAST_SHARE, _LEAST_LEAD, _MOST_WORDS = 0.2, 0.15, 2


class Named(NamedTuple):
    name: str
    members: list[int]
    representative: str


def distinct_names(groups: Sequence[Named], sources: Iterable[Sequence[Words]]) -> list[str]:
    """Where groups share a name, add what sets each apart, or else name its representative.

    Each of `sources`, which are tried in turn, has every item's words of one kind.
    """
    names = [group.name for group in groups]
    for words in sources:
        for alike in _clashes(names):
            additions = _telling_words([groups[place].members for place in alike], words)
            for place, added in zip(alike, additions, strict=True):
                known = names[place].lower().split()
                if new := [word for word in added if word.lower() not in known]:
                    names[place] = f"{names[place]} {'/'.join(new)}".strip()
    for alike in _clashes(names):
        whole = [groups[place].representative for place in alike]
        # The last field of `gi|1045740|gb|AAC71283.1|` is enough.
        short = [name.rstrip("|").rpartition("|")[2] for name in whole]
        for place, name in zip(
            alike, short if len(set(short)) == len(short) else whole, strict=True
        ):
            names[place] += f" like {name}" if names[place] else ""
    return names


def _clashes(names: list[str]) -> list[list[int]]:
    places: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        places.setdefault(name.casefold(), []).append(place)
    return [alike for alike in places.values() if len(alike) > 1]


def _telling_words(groups: list[list[int]], words: Sequence[Words]) -> list[list[str]]:
    """For each group, a word that most of it has and the others lack, or two commonest such."""
    counts = [Counter(word for item in members for word in words[item]) for members in groups]
    everywhere: Counter[str] = Counter()
    for counted in counts:
        everywhere.update(counted)
    total, chosen = sum(map(len, groups)), []
    for members, counted in zip(groups, counts, strict=True):
        size = len(members)
        leads = {
            word: times / size - (everywhere[word] - times) / (total - size)
            for word, times in counted.items()
            if times >= max(_LEAST_SHARE * size, min(2, size))
        }
        best = sorted((w for w in leads if leads[w] >= _LEAST_LEAD), key=lambda w: -leads[w])
        best = best[: 1 if best and 2 * counted[best[0]] > size else _MOST_WORDS]
        # Words that few members have would misname the group.
        if 2 * sum(any(word in words[item] for word in best) for item in members) < size:
            best = []
        chosen.append([next(words[i][w] for i in members if w in words[i]) for w in best])
    return chosen
