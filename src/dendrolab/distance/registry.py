"""Every metric, by what it is computed from. A new one is a function and an entry here."""

from dataclasses import dataclass

from dendrolab.core.registry import Entry


@dataclass(frozen=True)
class Metric(Entry):
    dna_only: bool = False


SCORE_METRICS = {
    "study": Metric("distance.scores:study", "score over the largest score"),
    "self": Metric("distance.scores:self_normalised", "score over the self scores"),
    "profile": Metric("distance.scores:profile", "shared relatives"),
    "evidence": Metric("distance.scores:evidence", "bits above chance in the shared part"),
}
"""Each turns `Scores` into `Measured`."""

SEQUENCE_METRICS = {
    "edit": Metric("distance.edit:edit", "cost of a global alignment", ("mismatch", "gap")),
    "edit-normalised": Metric(
        "distance.edit:edit_normalised", "that cost per residue", ("mismatch", "gap")
    ),
    "kmer": Metric("distance.kmers:kmer_distance", "shared DNA words", ("kmer",), dna_only=True),
    "hamming": Metric("distance.columns:hamming", "aligned columns that differ"),
    "p-distance": Metric("distance.columns:p_distance", "their share"),
}
"""Each turns `Sequences` and a `Comparison` into `Measured`."""

FEATURE_METRICS = {
    "euclidean": Metric("distance.features:EUCLIDEAN", "straight line"),
    "manhattan": Metric("distance.features:MANHATTAN", "sum of differences"),
    "cosine": Metric("distance.features:COSINE", "angle"),
    "pearson": Metric("distance.features:PEARSON", "correlation"),
    "spearman": Metric("distance.features:SPEARMAN", "correlation of ranks"),
    "hamming": Metric("distance.features:HAMMING", "share of features that differ"),
    "braycurtis": Metric("distance.features:BRAY_CURTIS", "share of the amounts not in common"),
    "jaccard": Metric("distance.features:JACCARD", "share of the features present not in common"),
    "aitchison": Metric("distance.features:AITCHISON", "straight line between log ratios"),
}
"""Each is a `FeatureMetric`."""

PREPARATION_STEPS = {
    "normalised": Entry("distance.preparation:equal_totals", "equal totals"),
    "root": Entry("distance.preparation:roots", "square roots"),
    "log": Entry("distance.preparation:logs", "logarithms"),
    "centred": Entry("distance.preparation:centred", "each feature around 0"),
    "zscore": Entry("distance.preparation:standardised", "each feature on one scale"),
}
"""Each changes `Features`, learning from some rows. A preparation is steps joined by hyphens."""
