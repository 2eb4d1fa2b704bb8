"""One input of a sweep."""

from dataclasses import dataclass, field
from typing import Literal

from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences

Data = Sequences | Scores | Dissimilarity | Features
Kind = Literal["protein", "dna", "hits", "distances", "features"]

Labels = dict[str, dict[str, str]]
"""Known classes: for each level (a column of the label file), the label of each labelled item."""


def kind_of(data: Data) -> Kind:
    if isinstance(data, Sequences):
        return data.alphabet
    if isinstance(data, Scores):
        return "hits"
    return "distances" if isinstance(data, Dissimilarity) else "features"


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """`digest` is the SHA-256 of the file `source`, or of a pool's list of such digests.

    In a pool, `sources` names the file that each item came from. `guide` holds the labels
    that are to steer the cut, unlike `labels`.
    """

    name: str
    data: Data
    source: str = ""
    digest: str = ""
    labels: Labels = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    guide: dict[str, str] = field(default_factory=dict)
