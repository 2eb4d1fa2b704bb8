"""Which preparations, metrics and algorithms a sweep tries on a table."""

from typing import NamedTuple

from dendrolab.core.features import Features
from dendrolab.core.results import AS_GIVEN, Space
from dendrolab.distance.contents import as_given, recognise
from dendrolab.sweep.settings import SweepSettings

# Each space holds all pairs, so a larger table gets only its first two.
_LARGE_TABLE = 5000
# k-means needs coordinates, which these metrics do not have.
_NOT_GEOMETRIC = ("braycurtis", "jaccard")


class TablePlan(NamedTuple):
    """The `voting` spaces suit the table. The `usual` ones get every algorithm, to compare with."""

    voting: tuple[Space, ...]
    usual: tuple[Space, ...]
    notes: tuple[str, ...] = ()

    @property
    def spaces(self) -> tuple[Space, ...]:
        return tuple(dict.fromkeys((*self.voting, *self.usual)))

    def algorithms(self, space: Space) -> tuple[str, ...]:
        """Those that vote."""
        return "hclust", "kmedoids" if space.metric in _NOT_GEOMETRIC else "kmeans", "spectral"


def plan_table(features: Features, settings: SweepSettings) -> TablePlan:
    """What the user names or has prepared is taken as it is; otherwise the table decides."""
    usual = as_given(features)
    words, voting = recognise(features)
    is_prepared = settings.normalise or settings.log or settings.zscore
    # Taking the table as told is right, but not in silence where depth or units would decide.
    is_raw = voting[0].preparation != AS_GIVEN and not (
        settings.normalise or settings.zscore or settings.preparation
    )
    caution = (f"The table holds {words}, and was prepared only as the options say.",) * is_raw
    if settings.preparation or settings.metric:
        metrics = settings.metric or [space.metric for space in usual]
        preparations = settings.preparation or (AS_GIVEN,)
        named = tuple(Space(name, metric) for name in preparations for metric in metrics)
        return TablePlan(named, named, caution)
    if settings.height is not None or not isinstance(settings.kmeans_start, str):
        # A height and starting points are meant in the table's own units.
        return TablePlan(usual[:1], usual, caution)
    if is_prepared:
        return TablePlan(usual[: len(voting)], usual, caution)
    if len(features) > _LARGE_TABLE:
        voting, usual = voting[:2], tuple(space for space in usual if space in voting[:2])
    names = ", ".join(space.name.replace("_", " ") for space in voting)
    note = f"The table was recognised as {words}, so these vote: {names}."
    return TablePlan(voting, usual, (note,))
