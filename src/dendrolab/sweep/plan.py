"""Which methods a sweep tries on a data set, and whether the job fits."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from statistics import median

from dendrolab.align.search.links import candidate_share
from dendrolab.cluster.registry import ALGORITHMS, DEFAULT_LINKAGES, LINKAGE_ALGORITHMS
from dendrolab.core.condensed import pair_count
from dendrolab.core.dataset import Data, kind_of
from dendrolab.core.features import Features
from dendrolab.core.limits import check_memory
from dendrolab.core.results import Fit, Method
from dendrolab.core.sequences import Sequences
from dendrolab.core.tree import check_k
from dendrolab.distance.registry import FEATURE_METRICS, SCORE_METRICS, SEQUENCE_METRICS
from dendrolab.errors import InputError
from dendrolab.sweep.settings import SweepSettings

GIVEN = "given"
"""The metric of a distance matrix that is the input itself."""

EXACT_UP_TO = 20_000

_METRICS = {
    "protein": (*SCORE_METRICS, *(name for name, m in SEQUENCE_METRICS.items() if not m.dna_only)),
    "dna": (*SCORE_METRICS, *SEQUENCE_METRICS),
    "hits": tuple(SCORE_METRICS),
    "distances": (GIVEN,),
    "features": tuple(FEATURE_METRICS),
}
_SETTINGS_OF_FEATURES = ("normalise", "log", "zscore", "top_features", "cluster")
# Aligning DNA costs the square of its length; past these sizes k-mers are the default.
_MOST_BASES_TO_ALIGN, _LONGEST_DNA_TO_ALIGN = 5_000_000, 50_000
# Sequences longer than genes and amplicons hold k-mers enough, so they give way sooner.
_GENOME_LENGTH, _MOST_GENOME_BASES_TO_ALIGN = 5_000, 200_000
# Costs are counted in alignment cells, of which a core does some 10^11 a second.
_CELLS_TO_SWEEP_A_PAIR, _AFFORDABLE_CELLS = 1.5e5, 1.5e13
# A pair that is aligned on its own costs about ten in a block, and 60 bytes while it is sorted.
_MOST_RELATED, _MOST_LINKS = 1 / 20, 2e8
# Bytes a pair: scores and their working copies, each metric, and two trees under way.
_SCORE_BYTES, _METRIC_BYTES, _TREE_BYTES = 18, 4, 16


@dataclass(frozen=True)
class Plan:
    """The methods by metric. With `by_representatives`, only those are swept.

    With `by_parts`, only pairs that may be related are aligned, and each part is grouped alone.
    """

    methods: dict[str, tuple[Method, ...]]
    by_representatives: bool
    by_parts: bool = False

    @property
    def needs_scores(self) -> bool:
        return any(metric in SCORE_METRICS for metric in self.methods)

    def notes_on_missing(self, fits: Iterable[Fit]) -> list[str]:
        fitted = {fit.method for fit in fits}
        return [
            f"{method.name} was left out, as it would take cubic time on these distances; "
            f"--algorithm {method.algorithm} builds it regardless."
            for method in chain(*self.methods.values())
            if method not in fitted
        ]


def plan_sweep(data: Data, settings: SweepSettings) -> Plan:
    """Raises InputError for settings that do not suit the data, before any long work."""
    _check_settings(data, settings)
    is_large = len(data) > EXACT_UP_TO and not settings.exact
    metrics = settings.metric or _default_metrics(data, is_large)
    algorithms = settings.algorithm or _default_algorithms(data, settings)
    methods = {metric: _methods(metric, algorithms, settings) for metric in metrics}
    if _goes_by_parts(data, metrics, algorithms, settings):
        return Plan(methods, by_representatives=False, by_parts=True)
    plan = Plan(methods, is_large and _has_representatives(data, metrics, settings))
    if not plan.by_representatives:
        _check_fits(len(data), plan)
    return plan


def _goes_by_parts(
    data: Data, metrics: tuple[str, ...], algorithms: tuple[str, ...], settings: SweepSettings
) -> bool:
    is_possible = (
        kind_of(data) == "protein"
        and _has_representatives(data, metrics, settings)
        and any(ALGORITHMS[name].makes_tree for name in algorithms)
        # No tree relates one part to another, so there is none to cut.
        and settings.k is None
        and settings.height is None
    )
    if settings.sparse and not is_possible:
        raise InputError(
            "--sparse is for proteins, with the built-in aligner, a metric of alignment scores and "
            "an algorithm that makes trees, and without --k or --height"
        )
    if settings.exact or not is_possible:
        return False
    assert isinstance(data, Sequences)
    return settings.sparse or _is_worth_searching(data)


def _is_worth_searching(proteins: Sequences) -> bool:
    """All pairs show the most remote relatives, so they are aligned while that is affordable."""
    different = set(proteins.residues)
    cost = sum(map(len, different)) ** 2 / 2 + _CELLS_TO_SWEEP_A_PAIR * pair_count(len(proteins))
    if cost <= _AFFORDABLE_CELLS:
        return False
    share = candidate_share(proteins)
    return share < _MOST_RELATED and share * pair_count(len(different)) < _MOST_LINKS


def _has_representatives(data: Data, metrics: tuple[str, ...], settings: SweepSettings) -> bool:
    if isinstance(data, Sequences):
        return settings.aligner == "builtin" and set(metrics) <= set(SCORE_METRICS)
    # Items that k-means is to start from might not be in the sample.
    return isinstance(data, Features) and isinstance(settings.kmeans_start, str)


def _check_settings(data: Data, settings: SweepSettings) -> None:
    kind = kind_of(data)
    for metric in settings.metric:
        if metric not in _METRICS[kind]:
            choices = ", ".join(_METRICS[kind])
            raise InputError(f"no metric {metric!r} for {kind} input; choose from {choices}")
    if kind != "features":
        for name in _SETTINGS_OF_FEATURES:
            if getattr(settings, name):
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} is for feature tables, and this is {kind} input")
        for entry in (ALGORITHMS[name] for name in settings.algorithm):
            if entry.needs_features:
                raise InputError(
                    f"{entry.wording} needs a feature table; for {kind} input use kmedoids"
                )
    if settings.aligner == "blastp" and kind == "dna":
        raise InputError("blastp aligns proteins, and this is dna input")
    if settings.k is not None:
        check_k(settings.k, len(data))


def _default_metrics(data: Data, is_large: bool) -> tuple[str, ...]:
    if isinstance(data, Features):
        # Correlation over one or two features is undefined or always perfect.
        return ("euclidean", "pearson") if _suits_correlation(data) else ("euclidean",)
    if not isinstance(data, Sequences) or data.alphabet == "protein":
        return (GIVEN,) if kind_of(data) == "distances" else tuple(SCORE_METRICS)
    if _is_slow_to_align(data, is_large):
        return ("kmer",)
    if is_large:
        return tuple(SCORE_METRICS)
    is_alignment = any("-" in row for row in data.aligned)
    return ("profile", "evidence", "kmer", "p-distance" if is_alignment else "edit")


def _is_slow_to_align(dna: Sequences, is_large: bool) -> bool:
    lengths = [len(residues) for residues in dna.residues]
    if max(lengths) > _LONGEST_DNA_TO_ALIGN:
        return True
    if median(lengths) > _GENOME_LENGTH:
        return sum(lengths) > _MOST_GENOME_BASES_TO_ALIGN
    # Of a very large set, not all pairs are aligned.
    return sum(lengths) > _MOST_BASES_TO_ALIGN and not is_large


def _suits_correlation(features: Features) -> bool:
    values = features.values
    return values.shape[1] > 2 and bool((values.min(axis=1) < values.max(axis=1)).all())


def _default_algorithms(data: Data, settings: SweepSettings) -> tuple[str, ...]:
    if settings.linkage:
        return LINKAGE_ALGORITHMS
    return tuple(
        name
        for name, entry in ALGORITHMS.items()
        if entry.is_default
        and (entry.makes_tree or settings.height is None)
        and (isinstance(data, Features) or not entry.needs_features)
    )


def _methods(
    metric: str, algorithms: tuple[str, ...], settings: SweepSettings
) -> tuple[Method, ...]:
    methods = []
    for algorithm in algorithms:
        if algorithm in LINKAGE_ALGORITHMS:
            linkages = settings.linkage or DEFAULT_LINKAGES
            methods += [Method(metric, algorithm, linkage) for linkage in linkages]
        else:
            methods.append(Method(metric, algorithm))
    return tuple(methods)


def _check_fits(items: int, plan: Plan) -> None:
    per_pair = _SCORE_BYTES * plan.needs_scores + _METRIC_BYTES * len(plan.methods) + _TREE_BYTES
    check_memory(
        f"comparing all pairs of {items:,} items",
        per_pair * pair_count(items),
        "use --first N, fewer metrics or a larger machine",
    )
