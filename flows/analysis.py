"""One data set's way through the sweep: align, measure, cluster, recommend."""

from dataclasses import replace

from dendrolab.align.incremental import plan_alignment
from dendrolab.core.dataset import Data, Dataset
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.results import Analysis, Fit
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.distance.scores import SCORE_METRICS
from dendrolab.runtime.flow import context
from dendrolab.runtime.terminal import progress
from dendrolab.storage.fingerprint import cache_key
from dendrolab.sweep.plan import Plan, plan_sweep
from dendrolab.sweep.settings import SweepSettings
from dendrolab.tasks import sweep as tasks
from dendrolab.tasks.decorators import cached_task, gather
from dendrolab.validate.agreement import agreement_matrix

# Several tiles a worker keep all busy to the end, and make a lost worker cheap.
_TILES_PER_SLOT = 4


@cached_task
def analyse(dataset: Dataset, settings: SweepSettings) -> Analysis:
    """Cached whole, and step by step. The labels go no further than the returned data set."""
    if isinstance(dataset.data, Features):
        prepared = tasks.prepare(
            dataset.data,
            normalise=settings.normalise,
            log=settings.log,
            zscore=settings.zscore,
            top_features=settings.top_features,
        )
        dataset = replace(dataset, data=prepared)
    data = dataset.data
    plan = plan_sweep(data, settings)
    if plan.by_representatives:
        return _analyse_representatives(dataset, plan, settings)
    scores = data if isinstance(data, Scores) else None
    if isinstance(data, Sequences) and plan.needs_scores:
        scores = _score(dataset.name, data, settings)
    return _analyse_all(dataset, scores, plan, settings)


def _analyse_representatives(dataset: Dataset, plan: Plan, settings: SweepSettings) -> Analysis:
    data = dataset.data
    with progress(f"{dataset.name}: choosing representatives") as advance:
        if isinstance(data, Features):
            cover = tasks.choose_rows(data, next(iter(plan.methods)), seed=settings.seed)
        else:
            assert isinstance(data, Sequences)
            cover = tasks.choose_sequences(
                data, seed=settings.seed, threads=settings.threads, progress=advance
            )
    chosen = replace(dataset, data=data.take(cover.chosen.tolist()))
    # A cluster's size is known only once the other items are placed.
    part = _analyse_all(chosen, cover.scores, plan, settings.with_options({"min_size": 1}))
    answer = tasks.extend(part.answer, cover, min_size=settings.min_size)
    return replace(part, dataset=dataset, answer=answer, notes=(*cover.notes, *part.notes))


def _analyse_all(
    dataset: Dataset, scores: Scores | None, plan: Plan, settings: SweepSettings
) -> Analysis:
    data = dataset.data
    features = data if isinstance(data, Features) else None
    dissimilarities = {}
    with progress(f"{dataset.name}: measuring distances") as advance:
        for metric in plan.methods:
            dissimilarities[metric] = _measure(data, scores, metric, settings)
            advance(len(dissimilarities), len(plan.methods))
    fits = _fit(dataset.name, dissimilarities, features, plan, settings)
    with progress(f"{dataset.name}: finding groups and their support"):
        answer = tasks.recommend(
            fits,
            dissimilarities,
            scores=scores,
            features=features,
            k=settings.k,
            height=settings.height,
            min_size=settings.min_size,
            seed=settings.seed,
            threads=settings.threads,
        )
    notes = [note for step in (scores, *dissimilarities.values()) if step for note in step.notes]
    return Analysis(
        dataset,
        fits,
        answer,
        dissimilarities[answer.method.metric],
        agreement_matrix([fit.partition for fit in fits]),
        notes=tuple(dict.fromkeys([*notes, *plan.notes_on_missing(fits)])),
    )


def _score(name: str, sequences: Sequences, settings: SweepSettings) -> Scores:
    """Align the pairs that this data set's last alignment lacks."""
    cache, executor = context().cache, context().executor
    with progress(f"{name}: aligning") as advance:
        if settings.aligner == "blastp":
            return tasks.blastp(sequences, settings.way, threads=settings.threads, progress=advance)
        key = cache_key("aligned pairs", name)
        tiles = _TILES_PER_SLOT * executor.slots if executor.is_remote else 1
        plan = plan_alignment(sequences, cache.load(key), tiles)
        pending = [
            tasks.align_tile.spread(tile, threads=settings.threads, progress=advance)
            for tile in plan.tiles
        ]
        pairs = plan.assemble(gather(pending, advance))
        if plan.tiles:
            cache.save(key, pairs)
    return pairs.scores(sequences)


def _measure(
    data: Data, scores: Scores | None, metric: str, settings: SweepSettings
) -> Dissimilarity:
    if scores and metric in SCORE_METRICS:
        return tasks.from_scores(scores, metric, threads=settings.threads)
    if isinstance(data, Features):
        return tasks.from_features(data, metric, threads=settings.threads)
    if isinstance(data, Sequences):
        return tasks.from_sequences(
            data,
            metric,
            mismatch=settings.mismatch,
            gap=settings.gap,
            kmer=settings.kmer,
            threads=settings.threads,
        )
    assert isinstance(data, Dissimilarity)
    return data


def _fit(
    name: str,
    dissimilarities: dict[str, Dissimilarity],
    features: Features | None,
    plan: Plan,
    settings: SweepSettings,
) -> tuple[Fit, ...]:
    """A branch per metric, whose methods share the gap statistic's reference trees."""
    branches = [
        tasks.fit.spread(
            dissimilarities[metric],
            methods,
            features=features,
            k=settings.k,
            height=settings.height,
            max_k=settings.max_k,
            seed=settings.seed,
            start=settings.kmeans_start,
            max_iterations=settings.max_iterations,
            give_up=not settings.algorithm,
            threads=settings.threads,
        )
        for metric, methods in plan.methods.items()
    ]
    with progress(f"{name}: building trees") as advance:
        return tuple(fit for branch in gather(branches, advance) for fit in branch)
