"""How the answer was made, in words for a paper, and the files that hold it."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import NamedTuple

from dendrolab.core.results import Analysis
from dendrolab.core.sequences import Sequences
from dendrolab.report.words import counted
from dendrolab.sweep.report.levels import Level
from dendrolab.sweep.report.likeness import MEMBERS_ALIGNED
from dendrolab.sweep.report.wording import method_title, noun_of

_LIBRARIES = ("NumPy", "SciPy", "numba", "Biopython")
_SCORING = {
    "protein": "BLOSUM62, gap costs 11 and 1",
    "dna": "match 2, mismatch -3, gap costs 5 and 2, both strands",
}
_CONTENTS = {
    "clusters.tsv": "each item's cluster at every level",
    "cluster_summary.tsv": "each cluster's size, support and name",
    "levels.tsv": "the levels, and their scores against any labels",
    "summary.tsv": "the methods compared",
    "agreement.tsv": "the agreement between methods",
    "counts.tsv": "the members of each cluster in each pooled file",
    "sources.nwk": "the tree of the pooled files",
    "top_features.tsv": "the features that set each cluster apart",
    "flags.tsv": "items that deserve a second look",
    "recommended.nwk": "the tree, with support",
    "recommended_plain.nwk": "the tree with names that need no quotes (the column “tip”), for R",
    "fasta/": "the sequences of each cluster of the {level} level",
    "plots/": "figures",
    "trees/": "every method's tree",
    "itol/": "colour strips for iTOL",
    "model/": "what dendrolab assign and dendrolab export read",
}


class Link(NamedTuple):
    path: str
    contents: str


def linked_files(files: Sequence[str], headline: str) -> list[Link]:
    """The files and folders beside the page, the most used first."""
    tops = dict.fromkeys("".join(name.partition("/")[:2]) for name in files)
    ordered = dict.fromkeys([*(name for name in _CONTENTS if name in tops), *tops])
    return [Link(name, _CONTENTS.get(name, "").format(level=headline)) for name in ordered]


def methods_paragraph(analysis: Analysis, levels: Mapping[str, Level]) -> str:
    answer, data = analysis.answer, analysis.dataset.data
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    metrics = ", ".join(dict.fromkeys(fit.method.space.replace("_", " ") for fit in analysis.fits))
    counts = ", ".join(f"{name} {len(level.clusters):,}" for name, level in levels.items())
    sentences = [
        f"{counted(len(data), noun_of(analysis))} were clustered with dendrolab "
        f"{version('dendrolab')} (Python {platform.python_version()}, {libraries}).",
        f"The sweep covered {counted(len(analysis.fits), 'method')} (dissimilarities: {metrics}), "
        f"and the groups come from “{method_title(answer.method)}”.",
        answer.reason,
        f"The {answer.headline_level} level is reported (groups at each level: {counts}).",
    ]
    if isinstance(data, Sequences):
        sentences.append(
            f"A group's identity and coverage are medians over up to {MEMBERS_ALIGNED} members, "
            f"each aligned with its representative (Smith-Waterman; {_SCORING[data.alphabet]})."
        )
    if analysis.settings:
        flags = " ".join(_flag(name, value) for name, value in analysis.settings.items())
        sentences.append(f"Settings were the defaults, with {flags}.")
    return " ".join(sentences)


def _flag(name: str, value: object) -> str:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    return " ".join(f"--{flag} {one}" for one in (value if isinstance(value, list) else [value]))
