"""The steps of a sweep."""

from dendrolab.align.blastp import blastp_hits
from dendrolab.align.tiles import align_tile as _align_tile
from dendrolab.core.hits import Way
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.distance.features import feature_dissimilarity
from dendrolab.distance.preparation import prepare_features
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.distance.sequences import sequence_dissimilarity
from dendrolab.grouping import representatives
from dendrolab.grouping.extension import extend_answer
from dendrolab.grouping.recommend import recommend as _recommend
from dendrolab.parallel import Progress
from dendrolab.sweep.report.files import analysis_files
from dendrolab.sweep.sources import read_source
from dendrolab.tasks.decorators import cached_task, plain_task
from dendrolab.validate.fit import fit_methods

read = plain_task(read_source)
prepare = plain_task(prepare_features)
# The flow caches the assembled alignment, which also serves a changed set of sequences.
align_tile = plain_task(_align_tile)
from_scores = cached_task(score_dissimilarity)
from_sequences = cached_task(sequence_dissimilarity)
from_features = cached_task(feature_dissimilarity)
fit = cached_task(fit_methods)
recommend = cached_task(_recommend)
choose_sequences = cached_task(representatives.choose_representatives)
choose_rows = cached_task(representatives.choose_rows)
extend = cached_task(extend_answer)
draw = cached_task(analysis_files)


@cached_task
def blastp(
    sequences: Sequences, way: Way, *, threads: int | None, progress: Progress | None
) -> Scores:
    return blastp_hits(sequences, threads=threads, progress=progress).scores(way)
