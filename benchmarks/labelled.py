"""Sequences with known classes, and the default sweep's answer for them.

F is each true class's best F1 over the clusters, averaged by class size; an unassigned item is a
cluster of one, and an unlabelled one is not scored.
"""

import gzip
import re
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.harness import public_data
from dendrolab.align.all_pairs import score_all
from dendrolab.core.dataset import Dataset
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.sequences import Sequences
from dendrolab.distance.kinship import with_kinship
from dendrolab.distance.registry import SCORE_METRICS
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.distance.sequences import sequence_dissimilarity
from dendrolab.grouping.recommend import recommend
from dendrolab.sweep.plan import plan_sweep
from dendrolab.sweep.readers.inputs import read_dataset
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.sources import in_canonical_order
from dendrolab.validate.agreement import agreement_with_labels
from dendrolab.validate.fit import fit_methods

FILES = {"dengue200": "dna/{}.fna.gz", "sfld_amidohydrolases": "proteins/{}.similarities.tsv.gz"}
MARKERS = {"16S": "rdp16_16s", "ITS": "warcup2_its"}


@cache
def load(name):
    """The data in the sweep's order, and the labels by level."""
    dataset = read(name)
    labels = {level: one for level, one in dataset.labels.items() if level != "extent"}
    return in_canonical_order(dataset.data), labels


def read(name):
    if name in ("abc", "globins"):
        return read_dataset(name, catalogued=True)
    if name in MARKERS:
        return marker_genes(MARKERS[name])
    if name == "mycoplasma":
        with tempfile.TemporaryDirectory() as folder:
            files, pooled = (
                sorted(public_data("proteomes/mycoplasma").iterdir()),
                Path(folder, "all.gz"),
            )
            pooled.write_bytes(b"".join(path.read_bytes() for path in files))
            return read_dataset(pooled, labels=public_data("proteomes/mycoplasma.labels.tsv"))
    path = public_data(FILES.get(name, "proteins/{}.faa.gz").format(name))
    return read_dataset(path, labels=path.with_name(f"{name}.labels.tsv"))


def marker_genes(name):
    """The reference sequences that have a family and a genus, and those labels."""
    text = gzip.decompress(public_data(f"taxonomy/{name}.sintax.fasta.gz").read_bytes()).decode()
    families, genera, bases = zip(
        *re.findall(r",f:([^,]+),g:([^,;\n]+).*\n([^>]+)", text), strict=True
    )
    ids = numbered_ids(len(bases))
    residues = [re.sub("[^ACGT]", "N", "".join(lines.upper().split())) for lines in bases]
    labels = {"family": families, "genus": genera}
    labels = {level: dict(zip(ids, names, strict=True)) for level, names in labels.items()}
    return Dataset(name, Sequences(ids, residues, "dna"), labels=labels)


def aligned(data):
    return score_all(data) if isinstance(data, Sequences) else data


def swept(scores):
    """The default sweep, with a rough gap statistic, which the answer does not read."""
    scores = with_kinship(replace(scores, kinship=None))
    plan = plan_sweep(scores.sequences or scores, SweepSettings(inputs="any", exact=True))
    spaces = {
        name: score_dissimilarity(scores, name)
        if name in SCORE_METRICS
        else sequence_dissimilarity(scores.sequences, name)
        for name in plan.methods
    }
    fits = [
        fit
        for name, methods in plan.methods.items()
        for fit in fit_methods(spaces[name], methods, references=2, max_k=2, give_up=True)
    ]
    return fits, spaces, scores


def answer_of(fits, spaces, scores):
    return recommend(fits, spaces, scores=scores)


def f_of(grouping, labels):
    """F for each level of labels."""
    scores = agreement_with_labels(grouping.partition, labels)
    return {level: scores[f"f.{level}"] for level in labels}


def headline_f(answer, labels):
    """Against the level of labels that the headline fits best."""
    return max(f_of(answer.headline, labels).values())
