"""The tasks of a sweep. Every step that `sweep.analysis` runs has one here."""

from dendrolab.align import blastp, tiles
from dendrolab.align.search import links, seeds
from dendrolab.distance import features, kinship, preparation, scores, sequences
from dendrolab.embed import vectors
from dendrolab.grouping import by_guide, by_identity, by_parts, extension, parts, representatives
from dendrolab.grouping import recommend as recommendation
from dendrolab.sweep import analysis, sources
from dendrolab.sweep.report import files
from dendrolab.tasks.decorators import cached_task, plain_task
from dendrolab.validate import fit

read_source = plain_task(sources.read_source)
# Cached whole, and step by step.
analyse = cached_task(analysis.analyse)
prepare_features = plain_task(preparation.prepare_features)
# The analysis keeps the assembled alignment, which also serves a changed set of sequences.
align_tile = plain_task(tiles.align_tile)
blastp_scores = cached_task(blastp.blastp_scores)
# Vectors are kept one by one, for any later set that holds the same sequence.
embed = plain_task(vectors.embed)
with_kinship = cached_task(kinship.with_kinship)
score_dissimilarity = cached_task(scores.score_dissimilarity)
sequence_dissimilarity = cached_task(sequences.sequence_dissimilarity)
feature_dissimilarity = cached_task(features.feature_dissimilarity)
fit_methods = cached_task(fit.fit_methods)
recommend = cached_task(recommendation.recommend)
choose_representatives = cached_task(representatives.choose_representatives)
# Links are kept as the alignment is. What follows from them is cached with the whole analysis.
scan_seeds = plain_task(seeds.scan_seeds)
align_pairs = plain_task(links.align_pairs)
divide_into_parts = plain_task(parts.divide_into_parts)
score_batch = plain_task(parts.score_batch)
hold_contest = plain_task(by_parts.hold_contest)
group_batches = plain_task(by_parts.group_batches)
join_batches = plain_task(by_parts.join_batches)
choose_rows = cached_task(representatives.choose_rows)
guided_answer = cached_task(by_guide.guided_answer)
extend_answer = cached_task(extension.extend_answer)
leaders_at = cached_task(by_identity.leaders_at)
analysis_files = cached_task(files.analysis_files)
