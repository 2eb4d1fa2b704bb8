"""How right the recommendation is, against labels that it never sees.

F is each true class's best F1 over the clusters, averaged by class size; an unassigned item is a
cluster of one. Only the two trees that the default sweep recommends from are built, which gives
the same answer sooner. Every method gets the same exact bit scores.

- The study's method is Ward's linkage on its dissimilarity, cut at the best silhouette for k <= 15.
- MCL is `mcl` at its default inflation of 2, on -log10 E-values (at most 200) of 3 or more.
- A cluster of three or more is right if its F1 with some class is at least 0.8, and wrong if it is
  under 0.5. The table gives the mean support of each kind, and their number.
"""

import gzip
import re
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import datasets as toy_data

from benchmarks.harness import public_data, run
from dendrolab.align.all_pairs import score_all
from dendrolab.core.features import Features
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.results import Method
from dendrolab.core.sequences import Sequences
from dendrolab.distance.features import feature_dissimilarity
from dendrolab.distance.preparation import prepare_features
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.grouping.extension import extend_answer
from dendrolab.grouping.recommend import recommend
from dendrolab.grouping.representatives import choose_representatives
from dendrolab.grouping.structure import shows_groups
from dendrolab.sweep.readers.inputs import read_dataset
from dendrolab.validate.agreement import adjusted_rand, f_measure, with_singletons
from dendrolab.validate.fit import fit_methods

RECOMMENDED = (Method("profile", "hclust", "average"), Method("evidence", "hclust", "ward.D2"))
STUDY = Method("study", "hclust", "ward.D2")
SETS = ("scop95_507", "scop95_511", "hyddb", "abc", "globins", "sfld_amidohydrolases", "scop40")
DRAWS = 10
# No threshold was chosen on the draws that this seed gives. Develop on another.
HELD_OUT_SEED = 31415


def load(name):
    """A set's data, and for each level of its labels a class number per item."""
    if name in ("abc", "globins"):
        dataset = read_dataset(name, catalogued=True)
    else:
        suffix = "similarities.tsv.gz" if name.startswith("sfld") else "faa.gz"
        folder = public_data("proteins")
        dataset = read_dataset(folder / f"{name}.{suffix}", labels=folder / f"{name}.labels.tsv")
    # The sweep sorts its items too, so that their order in the file does not matter.
    data = dataset.data.take(np.argsort(dataset.data.ids).tolist())
    return data, {level: classes(labels, data.ids) for level, labels in dataset.labels.items()}


def classes(labels, ids):
    return np.unique([labels[name] for name in ids], return_inverse=True)[1]


def fit(d, method, features=None):
    return fit_methods(d, [method], features=features, references=2)[0]


def answer_for(scores):
    ds = {method.metric: score_dissimilarity(scores, method.metric) for method in RECOMMENDED}
    return recommend([fit(ds[method.metric], method) for method in RECOMMENDED], ds, scores=scores)


def clusters_of(grouping):
    return with_singletons(grouping.partition.clusters)


def both_f(answer, truth):
    best = max(f_measure(truth, clusters_of(level)) for level in answer.levels.values())
    return {"Best level": best, "Headline": f_measure(truth, clusters_of(answer.headline))}


def mcl(scores):
    first, second = np.triu_indices(len(scores), 1)
    weights = scores.values
    if scores.lengths is not None:
        searched = np.maximum(scores.lengths[first], scores.lengths[second]) * scores.lengths.sum()
        weights = weights * np.log10(2) - np.log10(searched)
    edges = np.column_stack((first, second, np.minimum(weights, 200)))[weights >= 3]
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "edges"), edges, fmt="%d\t%d\t%.2f")
        lines = run("mcl", "edges", "--abc", "-te", 2, "-o", "-", cwd=folder).splitlines()
    clusters = np.zeros(len(scores), dtype=np.int64)
    for number, line in enumerate(lines, 1):
        clusters[list(map(int, line.split()))] = number
    return with_singletons(clusters)


def labelled_rows(name, scores, truths, answer):
    study = fit(score_dissimilarity(scores, STUDY.metric), STUDY).partition.clusters
    markov = mcl(scores)
    for level, truth in truths.items():
        yield {
            "Set": name,
            "Labels": f"{level} ({truth.max() + 1:,})",
            **both_f(answer, truth),
            "Study's method": f_measure(truth, study),
            "MCL": f_measure(truth, markov),
        }


def support_row(name, truths, answer):
    row = {"Set": name}
    for title, groupings in {"Headline": [answer.headline], "All": answer.levels.values()}.items():
        support, f1 = np.array([pair for one in groupings for pair in judge(one, truths)]).T
        for verdict, shares in {"right": support[f1 >= 0.8], "wrong": support[f1 < 0.5]}.items():
            text = f"{shares.mean():.2f} ({len(shares)})" if len(shares) else "-"
            row[f"{title}, {verdict}"] = text
    return row


def judge(grouping, truths):
    """Each cluster's support and F1, against the level of labels that the grouping fits best."""
    truth = max(truths, key=lambda truth: f_measure(truth, clusters_of(grouping)))
    for number, support in grouping.cluster_support.items():
        members = np.flatnonzero(grouping.partition.clusters == number)
        if len(members) >= 3:
            yield support, best_f1(truth, members)


def best_f1(truth, members):
    sizes = np.bincount(truth)
    return (2 * np.bincount(truth[members], minlength=len(sizes)) / (sizes + len(members))).max()


def drawn_row(title, data, truth, draw):
    """The mean over seeded subsets of scores or sequences."""
    random = np.random.default_rng(HELD_OUT_SEED)
    rows = []
    for _ in range(DRAWS):
        items = np.sort(draw(truth, random))
        part = data.take(items.tolist())
        scores = score_all(part) if isinstance(part, Sequences) else part
        rows.append(both_f(answer_for(scores), np.unique(truth[items], return_inverse=True)[1]))
    return {"Set": title, **{key: np.mean([row[key] for row in rows]) for key in rows[0]}}


def some_classes(truth, random, *, count, smallest, most=None):
    chosen = random.choice(np.flatnonzero(np.bincount(truth) >= smallest), count, replace=False)
    return np.concatenate([random.permutation(np.flatnonzero(truth == c))[:most] for c in chosen])


def some_items(truth, random):
    return random.choice(len(truth), 400, replace=False)


def marker_genes(name):
    """The reference sequences that have a family and a genus, and those labels."""
    text = gzip.decompress(public_data(f"taxonomy/{name}.sintax.fasta.gz").read_bytes()).decode()
    records = re.findall(r",f:([^,]+),g:([^,;\n]+).*\n([^>]+)", text)
    families, genera, bases = zip(*records, strict=True)
    residues = tuple(re.sub("[^ACGT]", "N", "".join(lines.upper().split())) for lines in bases)
    truths = {"family": families, "genus": genera}
    return Sequences(numbered_ids(len(residues)), residues, "dna"), {
        level: np.unique(names, return_inverse=True)[1] for level, names in truths.items()
    }


def drawn_rows(known):
    known = {**known, "16S": marker_genes("rdp16_16s"), "ITS": marker_genes("warcup2_its")}
    for name, level, count, smallest, most in (
        ("scop40", "superfamily", 6, 20, None),
        ("scop40", "superfamily", 30, 5, None),
        ("scop40", "superfamily", 4, 6, 6),
        ("hyddb", "subgroup", 4, 6, 6),
        ("16S", "family", 6, 15, 15),
        ("16S", "genus", 12, 5, 8),
        ("ITS", "family", 6, 15, 15),
        ("ITS", "genus", 12, 5, 8),
    ):
        title = f"{name}, {level}: {count} classes" + (f" of up to {most}" if most else "")
        draw = partial(some_classes, count=count, smallest=smallest, most=most)
        yield drawn_row(title, known[name][0], known[name][1][level], draw)
    for name, level in (("hyddb", "group"), ("hyddb", "subgroup"), ("pfam50k", "family")):
        scores, truths = known[name]
        yield drawn_row(f"400 of {name}, {level}", scores, truths[level], some_items)


def cloud_rows():
    """How often simulated tables are said to have groups; only the last kind has any."""
    random = np.random.default_rng(HELD_OUT_SEED)

    def two_groups(size):
        return random.normal(size=size) + np.outer(np.arange(size[0]) % 2, np.eye(size[1])[0] * 8)

    shapes = [(12, 2), (30, 5), (100, 3), (100, 30), (500, 10)] * 20
    for draw in (random.normal, random.uniform, random.exponential, random.lognormal, two_groups):
        found = [shows_groups(draw(size=shape), np.arange(shape[0]), seed=0) for shape in shapes]
        yield {"Tables": draw.__name__, "With groups": f"{sum(found)} of {len(found)}"}


def feature_rows():
    folder = public_data("expression/golub")
    golub = read_dataset(folder / "expression.tsv.gz", labels=folder / "samples.tsv")
    tables = {"Golub's samples": (golub.data, classes(golub.labels["label"], golub.data.ids))}
    for name, (values, truth) in {
        "iris": toy_data.load_iris(return_X_y=True),
        "wine, z-scored": toy_data.load_wine(return_X_y=True),
        "digits": toy_data.load_digits(return_X_y=True),
        "7 Gaussians": toy_data.make_blobs(700, 10, centers=7, cluster_std=3, random_state=0),
    }.items():
        table = Features(numbered_ids(len(values)), numbered_ids(values.shape[1]), values)
        tables[name] = prepare_features(table, zscore="z-scored" in name), truth
    for name, (table, truth) in tables.items():
        d = feature_dissimilarity(table, "euclidean")
        fits = [fit(d, Method("euclidean", "hclust", "ward.D2"), table)]
        yield {"Set": name, **both_f(recommend(fits, {"euclidean": d}, features=table), truth)}


def representatives_row(title, scores, truth):
    """The first round samples a seventh, as it does just above the limit of 20,000."""
    exact = answer_for(scores)
    cover = choose_representatives(scores.sequences, sample=len(scores) // 7)
    approximate = extend_answer(answer_for(cover.scores), cover)
    return {
        "Set": title,
        "Representatives": f"{len(cover.chosen):,} of {len(scores):,}",
        "Exact F": both_f(exact, truth)["Best level"],
        "Approximate F": both_f(approximate, truth)["Best level"],
        "Rand index of headlines": adjusted_rand(
            clusters_of(exact.headline), clusters_of(approximate.headline)
        ),
    }


def measure():
    known, support = {}, []
    for name in SETS:
        data, truths = load(name)
        scores = score_all(data) if isinstance(data, Sequences) else data
        known[name] = scores, truths
        answer = answer_for(scores)
        yield from labelled_rows(name, scores, truths, answer)
        support.append(support_row(name, truths.values(), answer))
    yield from support

    pfam, truths = load("pfam50k")
    part = np.arange(0, len(pfam), 8)
    known["pfam50k"] = score_all(pfam.take(part)), {"family": truths["family"][part]}
    yield from drawn_rows(known)
    yield from feature_rows()
    yield from cloud_rows()

    for name, level, step in (
        ("pfam50k", "family", 1),
        ("hyddb", "subgroup", 1),
        ("scop40", "superfamily", 4),
    ):
        scores, truths = known[name]
        part = np.arange(0, len(scores), step)
        yield representatives_row(f"{name}, {level}", scores.take(part), truths[level][part])
