"""Every algorithm and linkage. A new algorithm is a function and an entry here."""

from dataclasses import dataclass

from dendrolab.core.registry import Entry
from dendrolab.errors import unknown_choice


@dataclass(frozen=True, kw_only=True)
class Algorithm(Entry):
    """Its code takes a `Problem` and a linkage, and gives a tree or else a row of clusters per k.

    `wording` names it in a sentence. A sweep tries it unasked if it `is_default` and fits.
    """

    wording: str
    makes_tree: bool = True
    needs_features: bool = False
    is_default: bool = True


ALGORITHMS = {
    "hclust": Algorithm(
        "cluster.algorithms:by_hclust",
        "merges the closest clusters",
        ("linkage",),
        wording="{linkage} linkage",
    ),
    "agnes": Algorithm(
        "cluster.algorithms:by_agnes",
        "the same, with other ties",
        ("linkage",),
        wording="{linkage} linkage",
    ),
    "diana": Algorithm(
        "cluster.algorithms:by_diana", "splits the widest", wording="divisive clustering"
    ),
    "kmeans": Algorithm(
        "cluster.algorithms:by_kmeans",
        "around means, for feature tables",
        ("start", "max_iterations"),
        wording="k-means",
        makes_tree=False,
        needs_features=True,
    ),
    "kmedoids": Algorithm(
        "cluster.algorithms:by_kmedoids",
        "around central items",
        ("max_iterations",),
        wording="k-medoids",
        makes_tree=False,
        is_default=False,
    ),
    "spectral": Algorithm(
        "cluster.algorithms:by_spectral",
        "cuts the graph of nearest neighbours",
        ("max_iterations",),
        wording="spectral clustering",
        makes_tree=False,
        is_default=False,
    ),
}
LINKAGE_ALGORITHMS = tuple(name for name, entry in ALGORITHMS.items() if "linkage" in entry.options)

LINKAGES = ("ward.D2", "complete", "single", "average", "weighted")
DEFAULT_LINKAGES = LINKAGES[:4]

KMEANS_STARTS = ("k-means++", "random")
DEFAULT_MAX_K = 15
DEFAULT_MAX_ITERATIONS = 300

_SPELLINGS = {name.lower(): name for name in LINKAGES} | {
    "ward": "ward.D2",
    "maximum": "complete",
    "minimum": "single",
    "upgma": "average",
    "mcquitty": "weighted",
}


def linkage_name(spelling: str) -> str:
    """The entry of `LINKAGES` that a user means, such as "ward.D2" for "ward"."""
    if spelling.lower() not in _SPELLINGS:
        raise unknown_choice("linkage", spelling, LINKAGES)
    return _SPELLINGS[spelling.lower()]
