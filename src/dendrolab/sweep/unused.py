"""Settings that were given but that nothing in a sweep reads."""

from dendrolab.cluster.registry import ALGORITHMS
from dendrolab.core.dataset import kind_of
from dendrolab.core.results import Analysis
from dendrolab.distance.registry import FEATURE_METRICS, SCORE_METRICS, SEQUENCE_METRICS
from dendrolab.sweep.settings import SweepSettings

_ENTRIES = (
    *SCORE_METRICS.items(),
    *SEQUENCE_METRICS.items(),
    *FEATURE_METRICS.items(),
    *ALGORITHMS.items(),
)
_READ_BY = {
    option: tuple(name for name, reader in _ENTRIES if option in reader.options)
    for _, entry in _ENTRIES
    for option in entry.options
} | {
    "ids": ("protein", "dna", "hits"),
    "identity": ("protein", "dna"),
    "aligner": ("protein",),
    "embed": ("protein",),
    "way": ("hits", "distances", "blastp"),
}


def unused_settings(analysis: Analysis, settings: SweepSettings) -> list[str]:
    """A note for each. They are no error, since another input of the command may need them."""
    used = {kind_of(analysis.dataset.data), settings.aligner}.union(
        *((fit.method.metric, fit.method.algorithm) for fit in analysis.fits)
    )
    changed = settings.model_dump(exclude_defaults=True)
    return [
        f"--{name.replace('_', '-')} had no effect: it is only for {', '.join(readers)}."
        for name, readers in _READ_BY.items()
        if name in changed and used.isdisjoint(readers)
    ]
