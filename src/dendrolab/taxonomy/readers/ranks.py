"""The ranks of names that have no labels, told from a reference's lineages taken together."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from dendrolab.taxonomy.readers.lineages import RANKS, Written

_FROM_CLASS = ("class", "order", "family", "genus", "species")
_USUAL = ("domain", "phylum", *_FROM_CLASS)
_WITH_KINGDOM = ("domain", "kingdom", "phylum", *_FROM_CLASS)
_PR2_4 = ("domain", "supergroup", "division", *_FROM_CLASS)
_PR2_5 = ("domain", "supergroup", "division", "subdivision", *_FROM_CLASS)
_WARCUP = ("domain", "phylum", "subphylum", "class", "subclass", *_FROM_CLASS[1:])

# The codes of nomenclature fix these endings.
_FAMILY_ENDINGS = ("aceae", "idae")
_SUBCLASS_ENDINGS = ("mycetidae", "phycidae")
_ENDINGS = {
    "kingdom": ("Fungi", "Animalia"),
    "phylum": ("mycota",),
    "class": ("mycetes", "phyceae", "opsida"),
    "order": ("ales",),
    "family": _FAMILY_ENDINGS,
}
_LEAST_AGREEMENT = 0.9

_ADVICE = "list them with --ranks, such as --ranks domain,phylum,class,order,family,genus"

Path = tuple[str, ...]


class UnlabelledRanks:
    """Gives ranks to the names of one reference's `lineages`.

    `listed` are the ranks that the user gave, and `of_path` is SILVA's own table of ranks.
    """

    def __init__(
        self, lineages: Collection[Written], listed: Sequence[str], of_path: Mapping[Path, str]
    ) -> None:
        self._of_path = of_path
        self._paths = {lineage: _path(lineage) for lineage in lineages}
        by_place = {one: path for one, path in self._paths.items() if not _any_depth(one, path)}
        self._ranks, self._may_stop_early = (listed, True) if listed else _usual_ranks(by_place)
        self._first_depth = len(next(iter(by_place.values()), ()))
        self._genera = {
            path
            for lineage, path in self._paths.items()
            if _any_depth(lineage, path) and _ends_with_genus(path, organism=lineage.fields()[-1])
        }

    def names(self, lineage: Written) -> dict[str, str]:
        """The name at each main rank. Raises `ValueError` with the cause."""
        path = self._paths[lineage]
        if self._of_path:
            ranks = [self._of_path.get(path[: at + 1], "") for at in range(len(path))]
        elif _any_depth(lineage, path):
            ranks = ["domain", *map(_rank_by_ending, path[1:])]
            ranks[-1] = "genus" if path in self._genera else ranks[-1]
        elif len(path) > len(self._ranks):
            raise ValueError(f"the ranks of its {len(path)} names cannot be told; {_ADVICE}")
        elif len(path) != self._first_depth and not self._may_stop_early:
            raise ValueError(f"its lineage is not as deep as the first; for their ranks, {_ADVICE}")
        else:
            ranks = list(self._ranks)
        return {rank: name for rank, name in zip(ranks, path, strict=False) if rank in RANKS}


def _path(lineage: Written) -> Path:
    """SILVA's last field is what the sample was called, which may be a host or a mistake."""
    return tuple(lineage.fields()[: -1 if lineage.form == "silva" else None])


def _any_depth(lineage: Written, path: Path) -> bool:
    """SILVA puts any number of clades between a eukaryote's ranks."""
    return lineage.form == "silva" and path[:1] == ("Eukaryota",)


def _ends_with_genus(path: Path, organism: str) -> bool:
    return len(path) > 1 and (
        path[-2].endswith(_FAMILY_ENDINGS) or organism.replace("_", " ").startswith(f"{path[-1]} ")
    )


def _rank_by_ending(name: str) -> str:
    if name.endswith(_SUBCLASS_ENDINGS):
        return ""
    return next((rank for rank, endings in _ENDINGS.items() if name.endswith(endings)), "")


def _usual_ranks(paths: Mapping[Written, Path]) -> tuple[Sequence[str], bool]:
    """The ranks by place, and whether a short lineage surely lacks its last ranks and no others."""
    if not paths:
        return (), False
    first, first_path = next(iter(paths.items()))
    if first.is_rooted and len(first_path) == len(_WARCUP):
        return _WARCUP, False
    depth = max(map(len, paths.values()))
    names = {name for path in paths.values() for name in path}
    like_pr2 = any(name.endswith(("_X", "_XX")) for name in names)
    deep = _PR2_4 if like_pr2 else _WITH_KINGDOM
    family = _place_of_families(paths.values())
    if family is not None:
        layouts = (_USUAL, deep, *[_PR2_5] * (like_pr2 or "Eukaryota" in names))
        return next((ranks for ranks in layouts if ranks.index("family") == family), ()), True
    stops_early = first.form != ""
    depth = depth if stops_early else len(first_path)
    if depth in (6, 7) or (depth < 6 and first.form == "silva"):
        return _USUAL, stops_early
    if like_pr2 or (depth == len(_PR2_5) and "Eukaryota" in names):
        return {len(_PR2_4): _PR2_4, len(_PR2_5): _PR2_5}.get(depth, ()), stops_early
    return (), False


def _place_of_families(paths: Collection[Path]) -> int | None:
    """Where nearly all lineages that have a family's ending have it, if there is such a place."""
    # A botanical subclass ends in -idae too, so that counts only where there is no -aceae.
    for ending in _FAMILY_ENDINGS:
        places = [{at for at, name in enumerate(path) if name.endswith(ending)} for path in paths]
        if counts := Counter(at for found in places for at in sorted(found)):
            place, count = counts.most_common(1)[0]
            return place if count >= _LEAST_AGREEMENT * sum(map(bool, places)) else None
    return None
