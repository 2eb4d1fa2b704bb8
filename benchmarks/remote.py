"""What `--embed` adds to the default sweep: F against labels that neither sees.

The constants were chosen on scop95_507 and a third of scop40's superfamilies. The draws are from
the other superfamilies.
"""

import zlib
from dataclasses import replace

import numpy as np

from benchmarks.accuracy import DRAWS, some_classes
from benchmarks.labelled import aligned, answer_of, f_of, load, read, swept
from dendrolab.core.steps import Steps
from dendrolab.embed.distances import measure_with_model
from dendrolab.embed.models import find_model
from dendrolab.sweep.sources import in_canonical_order
from dendrolab.validate.fit import fit_methods

SETS = ("scop95_507", "scop95_511", "globins", "kinase_domains", "abc")
SEED = 31415


class Remembering(Steps):
    """Draws share sequences, whose vectors are made once."""

    def __init__(self):
        self.kept = {}

    def recall(self, name):
        return self.kept.get(name)

    def keep(self, name, value):
        self.kept[name] = value


def scored(sequences, labels, steps):
    """For each level of labels, F without the model and with it."""
    fits, spaces, scores = swept(aligned(sequences))
    how = {"seed": 0, "threads": None, "progress": lambda done, total: None}
    added, _ = measure_with_model(sequences, scores.kinship, find_model(), steps, **how)
    usual, more = [fit.method for fit in fits if fit.method.metric == "evidence"], []
    for name, d in added.items():
        methods = [replace(method, metric=name) for method in usual]
        more += fit_methods(d, methods, references=2, max_k=2, give_up=True)
    answers = {
        "": answer_of(fits, spaces, scores),
        ", --embed": answer_of(fits + more, spaces | added, scores),
    }
    rows = {level: {} for level in labels}
    for suffix, answer in answers.items():
        headline, *levels = (
            f_of(one, labels) for one in (answer.headline, *answer.levels.values())
        )
        for level, row in rows.items():
            row[f"Headline{suffix}"] = headline[level]
            row[f"Best level{suffix}"] = max(one[level] for one in levels)
    return rows


def drawn_row(count, smallest, most, steps):
    scop, random, rows = read("scop40"), np.random.default_rng(SEED), []
    names = scop.labels["superfamily"]
    kept = [item for item, name in enumerate(scop.data.ids) if zlib.crc32(names[name].encode()) % 3]
    data = scop.data.take(kept)
    truth = np.unique([names[name] for name in data.ids], return_inverse=True)[1]
    for _ in range(DRAWS):
        items = some_classes(truth, random, count=count, smallest=smallest, most=most)
        rows += scored(in_canonical_order(data.take(items.tolist())), {"sf": names}, steps).values()
    means = {key: np.mean([row[key] for row in rows]) for key in rows[0]}
    return {"Set": f"scop40: {count} of up to {most}", "Labels": "superfamily", **means}


def set_rows(name, steps):
    for level, row in scored(*load(name), steps).items():
        yield {"Set": name, "Labels": level, **row}


def measure():
    steps = Remembering()
    yield drawn_row(6, 20, 40, steps)
    yield drawn_row(30, 5, 10, steps)
    for name in SETS:
        yield from set_rows(name, steps)
