"""How right the groups of sequences are, against labels that the method never sees.

Every method gets the same exact bit scores. MCL is `mcl` on -log10 E-values (at most 200) of 3 or
more, at the inflation that fits each level of labels best.
"""

import tempfile
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import run
from benchmarks.labelled import aligned, answer_of, f_of, headline_f, load, swept
from dendrolab.core.partition import Partition
from dendrolab.core.sequences import Sequences
from dendrolab.grouping.by_guide import guided_answer
from dendrolab.sweep.sources import in_canonical_order
from dendrolab.validate.agreement import agreement_with_labels

SETS = (
    *("scop95_507", "scop95_511", "kinase_domains", "abc", "globins", "sfld_amidohydrolases"),
    *("dengue200", "mycoplasma", "hyddb"),
)
GUIDED = {"kinase_domains": "group", "mycoplasma": "orthogroup"}
INFLATIONS = (1.2, 1.4, 2, 3, 5)
DRAWS = 10
# No constant was chosen on the draws that this seed gives. Develop on another.
HELD_OUT_SEED = 27182


def mcl(scores):
    """A partition for each inflation."""
    first, second = np.triu_indices(len(scores), 1)
    weights = scores.values
    if scores.lengths is not None:
        searched = np.maximum(scores.lengths[first], scores.lengths[second]) * scores.lengths.sum()
        weights = weights * np.log10(2) - np.log10(searched)
    edges = np.column_stack((first, second, np.minimum(weights, 200)))[weights >= 3]
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "edges"), edges, fmt="%d\t%d\t%.2f")
        for inflation in INFLATIONS:
            lines = run("mcl", "edges", "--abc", "-I", inflation, "-te", 2, "-o", "-", cwd=folder)
            clusters = np.zeros(len(scores), dtype=np.int64)
            for number, line in enumerate(lines.splitlines(), 1):
                clusters[list(map(int, line.split()))] = number
            yield Partition(scores.ids, clusters)


def labelled_rows(name, scores, labels, answer):
    markov = [agreement_with_labels(partition, labels) for partition in mcl(scores)]
    for level, label_of in labels.items():
        yield {
            "Set": name,
            "Labels": f"{level} ({len(set(label_of.values())):,})",
            "Headline": f_of(answer.headline, labels)[level],
            "Best level": max(f_of(one, labels)[level] for one in answer.levels.values()),
            "MCL": max(one[f"f.{level}"] for one in markov),
        }


def purity_of_groups(answer, labels):
    """For each headline group of five or more: whether its support is 0.9, and it 80% one class."""
    fits, partition = f_of(answer.headline, labels), answer.headline.partition
    label_of, ids = labels[max(fits, key=fits.get)], np.array(partition.ids)
    for number, support in answer.headline.cluster_support.items():
        classes = Counter(
            label_of[one] for one in ids[partition.clusters == number] if one in label_of
        )
        if classes.total() >= 5:
            yield support >= 0.9, max(classes.values()) >= 0.8 * classes.total()


def guided_row(name, sweep, labels, answer):
    level, random, fs = GUIDED[name], np.random.default_rng(HELD_OUT_SEED), []
    label_of = labels[level]
    for _ in range(5):
        guide = {
            one: label_of[one]
            for one in random.choice(sorted(label_of), len(label_of) // 10, False)
        }
        guided = guided_answer(answer, *sweep[:2], guide, min_size=1, seed=0, threads=None)
        rest = {one: label for one, label in label_of.items() if one not in guide}
        fs.append(headline_f(guided, {level: rest}))
    return {"Set": name, "Guided, mean of five": np.mean(fs), "Worst": min(fs)}


def cut_to_two_thirds(row, _mask, random):
    start = random.integers(len(row) // 3 + 1)
    return row[start : start + 2 * len(row) // 3]


def masked_in_a_run(row, mask, random):
    count = len(row) // 10
    start = random.integers(len(row) - count + 1)
    return row[:start] + mask * count + row[start + count :]


def masked_at_random(row, mask, random):
    return "".join(np.where(random.random(len(row)) < 0.1, mask, list(row)))


def damaged_row(name, sequences, labels, answer):
    """The headline's F when a random half of the sequences is damaged."""
    row, mask = (
        {"Set": name, "whole": headline_f(answer, labels)},
        "XN"[sequences.alphabet == "dna"],
    )
    for damage in (cut_to_two_thirds, masked_in_a_run, masked_at_random):
        random = np.random.default_rng(HELD_OUT_SEED)
        residues = [
            damage(one, mask, random) if random.random() < 0.5 else one
            for one in sequences.residues
        ]
        damaged = in_canonical_order(replace(sequences, residues=residues, aligned=()))
        row[damage.__name__.replace("_", " ")] = headline_f(
            answer_of(*swept(aligned(damaged))), labels
        )
    return row


def shuffled_row(sequences):
    random = np.random.default_rng(HELD_OUT_SEED)
    copies = {
        f"shuffled{item}": "".join(
            "".join(random.permutation(list(sequences.residues[item][start : start + 20])))
            for start in range(0, len(sequences.residues[item]), 20)
        )
        for item in random.choice(len(sequences), 500, replace=False)
    }
    both = in_canonical_order(
        Sequences([*sequences.ids, *copies], [*sequences.residues, *copies.values()])
    )
    clusters = answer_of(*swept(aligned(both))).levels["coarse"].partition.clusters
    joined = np.count_nonzero(clusters[np.isin(both.ids, list(copies))])
    return {"Copies shuffled in windows of 20": len(copies), "In a family": joined}


def drawn_row(title, name, level, draw):
    """The mean over seeded subsets."""
    (data, labels), random, rows = load(name), np.random.default_rng(HELD_OUT_SEED), []
    truth = np.unique([labels[level][one] for one in data.ids], return_inverse=True)[1]
    for _ in range(DRAWS):
        answer = answer_of(*swept(aligned(data.take(np.sort(draw(truth, random)).tolist()))))
        fs = [
            headline_f(replace(answer, headline=one), {level: labels[level]})
            for one in (answer.headline, *answer.levels.values())
        ]
        rows.append((fs[0], max(fs)))
    headline, best = np.mean(rows, axis=0)
    return {"Draw": title, "Headline": headline, "Best level": best}


def some_classes(truth, random, *, count, smallest, most):
    chosen = random.choice(np.flatnonzero(np.bincount(truth) >= smallest), count, replace=False)
    return np.concatenate([random.permutation(np.flatnonzero(truth == c))[:most] for c in chosen])


def some_items(truth, random):
    return random.choice(len(truth), 400, replace=False)


def drawn_rows():
    for name, level, count, smallest, most in (
        ("scop40", "superfamily", 6, 20, 40),
        ("scop40", "superfamily", 30, 5, 10),
        ("hyddb", "subgroup", 4, 6, 6),
        ("16S", "family", 6, 15, 15),
        ("16S", "genus", 12, 5, 8),
        ("ITS", "family", 6, 15, 15),
        ("ITS", "genus", 12, 5, 8),
    ):
        draw = partial(some_classes, count=count, smallest=smallest, most=most)
        yield drawn_row(f"{name}, {level}: {count} classes of up to {most}", name, level, draw)
    for name, level in (("hyddb", "group"), ("pfam50k", "family")):
        yield drawn_row(f"400 of {name}, {level}", name, level, some_items)


def measure():
    purity, guided, damaged = Counter(), [], []
    for name in SETS:
        data, labels = load(name)
        sweep = swept(aligned(data))
        answer = answer_of(*sweep)
        yield from labelled_rows(name, sweep[-1], labels, answer)
        purity.update(purity_of_groups(answer, labels))
        if name in GUIDED:
            guided.append(guided_row(name, sweep, labels, answer))
        if isinstance(data, Sequences):
            damaged.append(partial(damaged_row, name, data, labels, answer))
    for title, is_firm in (("0.9 or more", True), ("under 0.9", False)):
        yield {"Support": title, "Pure": purity[is_firm, True], "Mixed": purity[is_firm, False]}
    yield from guided
    yield from drawn_rows()
    yield shuffled_row(load("mycoplasma")[0])
    yield from (row() for row in damaged)
