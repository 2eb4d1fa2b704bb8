"""The names of algorithms and linkages, apart from their code so that settings load fast."""

from dendrolab.errors import unknown_choice

LINKAGES = ("ward.D2", "complete", "single", "average", "weighted")
DEFAULT_LINKAGES = LINKAGES[:4]

LINKAGE_ALGORITHMS = ("hclust", "agnes")
TREE_ALGORITHMS = (*LINKAGE_ALGORITHMS, "diana")
ALGORITHMS = (*TREE_ALGORITHMS, "kmeans", "kmedoids")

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
