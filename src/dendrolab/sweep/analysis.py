"""One data set's way through the sweep: align, measure, cluster, recommend."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from dendrolab.align.blastp import blastp_scores
from dendrolab.align.incremental import plan_alignment
from dendrolab.align.tiles import align_tile
from dendrolab.core.dataset import Data, Dataset
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.results import Analysis, Answer, Fit
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.core.steps import Steps, gather
from dendrolab.distance.features import feature_dissimilarity
from dendrolab.distance.kinship import with_kinship
from dendrolab.distance.preparation import apply_preparation, prepare_features
from dendrolab.distance.registry import SCORE_METRICS
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.distance.sequences import sequence_dissimilarity
from dendrolab.embed.distances import measure_with_model
from dendrolab.grouping.by_guide import guided_answer
from dendrolab.grouping.by_identity import leaders_at, with_identity
from dendrolab.grouping.by_parts import hold_contest
from dendrolab.grouping.extension import extend_answer
from dendrolab.grouping.parts import divide_into_parts, score_batch
from dendrolab.grouping.recommend import recommend
from dendrolab.grouping.representatives import choose_representatives, choose_rows
from dendrolab.sweep.hints import suggest_embedding
from dendrolab.sweep.plan import Plan, plan_sweep
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.sparse import find_links, group_parts
from dendrolab.sweep.unused import unused_settings
from dendrolab.validate.agreement import agreement_matrix
from dendrolab.validate.fit import fit_methods

# The gap curves of a space that only votes are seldom read.
_FEW_REFERENCES = 10


class _Swept(NamedTuple):
    fits: tuple[Fit, ...]
    dissimilarities: dict[str, Dissimilarity]
    scores: Scores | None


def analyse(dataset: Dataset, settings: SweepSettings, steps: Steps) -> Analysis:
    """What `dendrolab run` and `find_groups` both do. Labels are only passed on."""
    unprepared = dataset.data if isinstance(dataset.data, Features) else None
    if isinstance(dataset.data, Features):
        prepared = steps.run(
            prepare_features,
            dataset.data,
            normalise=settings.normalise,
            log=settings.log,
            zscore=settings.zscore,
            top_features=settings.top_features,
        )
        dataset = replace(dataset, data=prepared)
    data = dataset.data
    plan = plan_sweep(data, settings)
    if plan.by_parts:
        analysis = _analyse_parts(dataset, plan, settings, steps)
    elif plan.by_representatives:
        analysis = _analyse_representatives(dataset, plan, settings, steps)
    else:
        scores = data if isinstance(data, Scores) else None
        if isinstance(data, Sequences) and plan.needs_scores:
            scores = _score(dataset.name, data, settings, steps)
        analysis = _analyse_all(dataset, scores, plan, settings, steps)
    if settings.identity and isinstance(data, Sequences):
        leaders = steps.run(leaders_at, data, settings.identity)
        answer = with_identity(
            analysis.answer, leaders, settings.identity, min_size=settings.min_size
        )
        analysis = replace(analysis, answer=answer)
    if dataset.guide and (plan.by_parts or plan.by_representatives):
        analysis = replace(analysis, answer=_guide(dataset, analysis.answer, None, settings, steps))
    notes = (*analysis.notes, *unused_settings(analysis, settings))
    notes += suggest_embedding(analysis, settings)
    return replace(analysis, notes=notes, settings=settings.stated(), unprepared=unprepared)


def _analyse_representatives(
    dataset: Dataset, plan: Plan, settings: SweepSettings, steps: Steps
) -> Analysis:
    data = dataset.data
    with steps.progress(f"{dataset.name}: choosing representatives") as advance:
        if isinstance(data, Features):
            first, *_ = next(iter(plan.methods.values()))
            table = apply_preparation(data, first.preparation)
            cover = steps.run(choose_rows, table, first.metric, seed=settings.seed)
        else:
            assert isinstance(data, Sequences)
            cover = steps.run(
                choose_representatives,
                data,
                seed=settings.seed,
                threads=settings.threads,
                progress=advance,
            )
    chosen = replace(dataset, data=data.take(cover.chosen.tolist()))
    # A cluster's size is known only once the other items are placed.
    part = _analyse_all(chosen, cover.scores, plan, settings.with_options({"min_size": 1}), steps)
    answer = steps.run(extend_answer, part.answer, cover, min_size=settings.min_size)
    return replace(part, dataset=dataset, answer=answer, notes=(*cover.notes, *part.notes))


def _analyse_parts(dataset: Dataset, plan: Plan, settings: SweepSettings, steps: Steps) -> Analysis:
    """The methods compete on a sample of the parts, and the winners group every part."""
    name, sequences = dataset.name, dataset.data
    assert isinstance(sequences, Sequences)
    links = find_links(name, sequences, settings, steps)
    with steps.progress(f"{name}: dividing into parts"):
        parts = steps.run(
            divide_into_parts, sequences, links, seed=settings.seed, threads=settings.threads
        )
        sample = parts.sample(settings.seed)
        scores = steps.run(score_batch, sample, threads=settings.threads)
    swept = _sweep(replace(dataset, data=sample.sequences), scores, plan, settings, steps)
    contest = steps.run(hold_contest, *swept, threads=settings.threads)
    answer = group_parts(name, parts, contest, settings, steps)
    notes = (
        "Only sequences that share a short pattern, and their relatives, were aligned with each "
        "other. Remote relatives may be left apart; --exact aligns every pair.",
        f"The methods were compared on {len(sample.items):,} of the sequences.",
        *(parts.cover.notes if parts.cover else ()),
    )
    return _analysis(dataset, swept, answer, plan, notes)


def _analyse_all(
    dataset: Dataset, scores: Scores | None, plan: Plan, settings: SweepSettings, steps: Steps
) -> Analysis:
    fits, dissimilarities, scores = swept = _sweep(dataset, scores, plan, settings, steps)
    with steps.progress(f"{dataset.name}: finding groups and their support"):
        answer = steps.run(
            recommend,
            fits,
            dissimilarities,
            scores=scores,
            features=dataset.data if isinstance(dataset.data, Features) else None,
            voting=plan.voting,
            k=settings.k,
            height=settings.height,
            min_size=settings.min_size,
            seed=settings.seed,
            threads=settings.threads,
        )
    if dataset.guide and not plan.by_representatives:
        answer = _guide(dataset, answer, swept, settings, steps)
    measured = (scores, scores.kinship if scores else None, *dissimilarities.values())
    notes = [note for step in measured if step for note in step.notes]
    return _analysis(dataset, swept, answer, plan, notes)


def _guide(
    dataset: Dataset, answer: Answer, swept: _Swept | None, settings: SweepSettings, steps: Steps
) -> Answer:
    """Without `swept`, whose trees must cover every item, only the levels are weighed."""
    fits, dissimilarities, _ = swept or ((), {}, None)
    return steps.run(
        guided_answer,
        answer,
        fits,
        dissimilarities,
        dataset.guide,
        min_size=settings.min_size,
        seed=settings.seed,
        threads=settings.threads,
    )


def _sweep(
    dataset: Dataset, scores: Scores | None, plan: Plan, settings: SweepSettings, steps: Steps
) -> _Swept:
    data = dataset.data
    features = data if isinstance(data, Features) else None
    if scores is not None:
        with steps.progress(f"{dataset.name}: measuring chance"):
            scores = steps.run(with_kinship, scores, threads=settings.threads)
    dissimilarities = {}
    with steps.progress(f"{dataset.name}: measuring distances") as advance:
        for space, (method, *_) in plan.methods.items():
            prepared = apply_preparation(features, method.preparation) if features else data
            dissimilarities[space] = _measure(prepared, scores, method.metric, settings, steps)
            advance(len(dissimilarities), len(plan.methods))
    fits = _fit(dataset.name, dissimilarities, features, plan, settings, steps)
    if plan.model:
        assert isinstance(data, Sequences) and scores and scores.kinship
        with steps.progress(f"{dataset.name}: running the language model") as advance:
            added, notes = measure_with_model(
                data,
                scores.kinship,
                plan.model,
                steps,
                seed=settings.seed,
                threads=settings.threads,
                progress=advance,
            )
        fits += _fit(dataset.name, added, None, plan.for_metrics(added), settings, steps)
        return _Swept(fits, dissimilarities | added, replace(scores, notes=scores.notes + notes))
    return _Swept(fits, dissimilarities, scores)


def _analysis(
    dataset: Dataset, swept: _Swept, answer: Answer, plan: Plan, notes: Sequence[str]
) -> Analysis:
    return Analysis(
        dataset,
        swept.fits,
        answer,
        swept.dissimilarities[answer.method.space],
        agreement_matrix([fit.partition for fit in swept.fits]),
        notes=tuple(dict.fromkeys([*plan.notes, *notes, *plan.notes_on_missing(swept.fits)])),
    )


def _score(name: str, sequences: Sequences, settings: SweepSettings, steps: Steps) -> Scores:
    """Align the pairs that this data set's last alignment lacks."""
    with steps.progress(f"{name}: aligning") as advance:
        if settings.aligner == "blastp":
            return steps.run(
                blastp_scores, sequences, settings.way, threads=settings.threads, progress=advance
            )
        key = f"aligned pairs of {name}"
        plan = plan_alignment(sequences, steps.recall(key), steps.shares)
        pending = [
            steps.spread(align_tile, tile, threads=settings.threads, progress=advance)
            for tile in plan.tiles
        ]
        pairs = plan.assemble(gather(pending, advance))
        if plan.tiles:
            steps.keep(key, pairs)
    return pairs.scores(sequences)


def _measure(
    data: Data, scores: Scores | None, metric: str, settings: SweepSettings, steps: Steps
) -> Dissimilarity:
    if scores and metric in SCORE_METRICS:
        return steps.run(score_dissimilarity, scores, metric, threads=settings.threads)
    if isinstance(data, Features):
        return steps.run(feature_dissimilarity, data, metric, threads=settings.threads)
    if isinstance(data, Sequences):
        return steps.run(
            sequence_dissimilarity,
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
    steps: Steps,
) -> tuple[Fit, ...]:
    """A branch per space, whose methods share the gap statistic's reference trees."""
    branches = [
        steps.spread(
            fit_methods,
            dissimilarities[space],
            methods,
            features=features and apply_preparation(features, methods[0].preparation),
            references=_FEW_REFERENCES if plan.only_votes(space) else None,
            k=settings.k,
            height=settings.height,
            max_k=settings.max_k,
            seed=settings.seed,
            start=settings.kmeans_start,
            max_iterations=settings.max_iterations,
            give_up=not settings.algorithm,
            threads=settings.threads,
        )
        for space, methods in plan.methods.items()
    ]
    with steps.progress(f"{name}: building trees") as advance:
        return tuple(fit for branch in gather(branches, advance) for fit in branch)
