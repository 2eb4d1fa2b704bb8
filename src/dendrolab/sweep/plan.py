"""Which methods a sweep tries on a data set, and whether the job fits."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from statistics import median

from dendrolab.align.search.links import candidate_share
from dendrolab.cluster.registry import ALGORITHMS, DEFAULT_LINKAGES, LINKAGE_ALGORITHMS
from dendrolab.core.condensed import pair_count
from dendrolab.core.dataset import Data, kind_of
from dendrolab.core.features import Features
from dendrolab.core.limits import check_memory
from dendrolab.core.results import AS_GIVEN, NO_LINKAGE, Fit, Method, Space
from dendrolab.core.sequences import Sequences
from dendrolab.core.tree import check_k
from dendrolab.distance.registry import FEATURE_METRICS, SCORE_METRICS, SEQUENCE_METRICS
from dendrolab.embed.models import Model, find_model
from dendrolab.errors import InputError
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.table_plan import plan_table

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
_SETTINGS_OF_FEATURES = ("normalise", "log", "zscore", "top_features", "cluster", "preparation")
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
    """The methods by space. With `by_representatives`, only those are swept.

    With `by_parts`, only pairs that may be related are aligned, and each part is grouped alone.
    Of a table's spaces, those that suit it are `voting`, and the `usual` ones are swept in full.
    """

    methods: dict[str, tuple[Method, ...]]
    by_representatives: bool
    by_parts: bool = False
    voting: tuple[str, ...] = ()
    usual: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    model: Model | None = None

    @property
    def needs_scores(self) -> bool:
        return bool(self.model) or any(metric in SCORE_METRICS for metric in self.methods)

    def for_metrics(self, metrics: Iterable[str]) -> "Plan":
        """The same algorithms and linkages on other metrics."""
        usual = next(iter(self.methods.values()))
        methods = {name: tuple(replace(one, metric=name) for one in usual) for name in metrics}
        return replace(self, methods=methods)

    def only_votes(self, space: str) -> bool:
        return space in self.voting and space not in self.usual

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
    if isinstance(data, Features) and not settings.sparse:
        return _plan_for_table(data, is_large, settings)
    metrics = settings.metric or _default_metrics(data, is_large)
    algorithms = settings.algorithm or _default_algorithms(data, settings)
    methods = {
        metric: _methods(Space(AS_GIVEN, metric), algorithms, settings) for metric in metrics
    }
    if _goes_by_parts(data, metrics, algorithms, settings):
        return Plan(methods, by_representatives=False, by_parts=True)
    plan = Plan(methods, is_large and _has_representatives(data, metrics, settings))
    if settings.embed and kind_of(data) == "protein":
        plan = replace(plan, model=find_model(settings.model))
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
        and not settings.k
        and settings.height is None
        and not settings.embed
    )
    if settings.sparse and not is_possible:
        raise InputError(
            "--sparse is for proteins, with the built-in aligner, a metric of alignment scores and "
            "an algorithm that makes trees, and without --k, --height or --embed"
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


def _plan_for_table(features: Features, is_large: bool, settings: SweepSettings) -> Plan:
    table, methods = plan_table(features, settings), {}
    is_named = bool(settings.algorithm or settings.linkage or settings.height is not None)
    algorithms = settings.algorithm or _default_algorithms(features, settings)
    for space in table.spaces:
        tried = _methods(space, algorithms, settings) if is_named or space in table.usual else ()
        if space in table.voting and not is_named:
            tried += _methods(space, table.algorithms(space), settings, ("ward.D2",))
        methods[space.name] = tuple(dict.fromkeys(tried))
    plan = Plan(
        methods,
        # Items that k-means is to start from might not be in the sample.
        by_representatives=is_large and isinstance(settings.kmeans_start, str),
        voting=tuple(space.name for space in table.voting),
        usual=tuple(space.name for space in table.usual),
        notes=table.notes,
    )
    if not plan.by_representatives:
        _check_fits(len(features), plan)
    return plan


def _has_representatives(data: Data, metrics: tuple[str, ...], settings: SweepSettings) -> bool:
    is_aligned = settings.aligner == "builtin" and set(metrics) <= set(SCORE_METRICS)
    return isinstance(data, Sequences) and is_aligned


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
    for k in settings.k:
        check_k(k, len(data))


def _default_metrics(data: Data, is_large: bool) -> tuple[str, ...]:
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
    space: Space,
    algorithms: tuple[str, ...],
    settings: SweepSettings,
    linkages: tuple[str, ...] = DEFAULT_LINKAGES,
) -> tuple[Method, ...]:
    return tuple(
        Method(space.metric, algorithm, linkage, space.preparation)
        for algorithm in algorithms
        for linkage in (
            settings.linkage or linkages if algorithm in LINKAGE_ALGORITHMS else [NO_LINKAGE]
        )
    )


def _check_fits(items: int, plan: Plan) -> None:
    metrics = len(plan.methods) + 2 * bool(plan.model)
    per_pair = _SCORE_BYTES * plan.needs_scores + _METRIC_BYTES * metrics + _TREE_BYTES
    check_memory(
        f"comparing all pairs of {items:,} items",
        per_pair * pair_count(items),
        "use --first N, fewer metrics or a larger machine",
    )
