"""What else a user could try, given the answer."""

from dendrolab.core.dataset import kind_of
from dendrolab.core.results import Analysis
from dendrolab.sweep.settings import SweepSettings

_MANY, _LARGE_SHARE = 5, 0.1


def suggest_embedding(analysis: Analysis, settings: SweepSettings) -> tuple[str, ...]:
    data, alone = analysis.dataset.data, analysis.answer.levels["coarse"].partition.unassigned
    if settings.embed or kind_of(data) != "protein" or alone < max(_MANY, _LARGE_SHARE * len(data)):
        return ()
    return (
        f"Alignment put {alone:,} sequences in no family. --embed looks for more remote relatives "
        "with a protein language model.",
    )
