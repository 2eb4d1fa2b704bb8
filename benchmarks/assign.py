"""`assign` with a tenth of each set held back, against a run of the whole set."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import public_data
from dendrolab import assign, find_groups, read_fasta

GLOBINS = Path(__file__).parent.parent / "data/globins/globins630.fa"
STRANGERS = 500


def proteins(*paths):
    read = [read_fasta(path) for path in paths]
    return {name: row for one in read for name, row in zip(one.ids, one.residues, strict=True)}


def some(sequences, count):
    names = np.random.default_rng(1).permutation(list(sequences))[:count].tolist()
    return {name: sequences[name] for name in names}


def timed(job, *arguments):
    """The result, and the processor time that it took."""
    start = time.process_time()
    return job(*arguments), time.process_time() - start


def share_right(placed, known, full):
    """Of those with a known relative in the full run: in the cluster that most of those are in."""
    usual = (
        known.groupby(full[known.index])
        .agg(lambda numbers: set(numbers.mode()))
        .drop(0, errors="ignore")
    )
    wanted = full[placed.index].map(usual).dropna()
    return float(np.mean([placed[name] in numbers for name, numbers in wanted.items()]))


def measure():
    mycoplasma = proteins(*sorted(public_data("proteomes/mycoplasma").glob("*.faa.gz")))
    hyddb, globins = proteins(public_data("proteins/hyddb.faa.gz")), proteins(GLOBINS)
    # Real proteins of families that the set lacks.
    sets = {
        "globins": (globins, mycoplasma),
        "hyddb": (hyddb, proteins(public_data("proteins/kinase_domains.faa.gz")) | globins),
        "mycoplasma": (mycoplasma, globins),
    }
    find_groups(some(globins, 50)).assign(some(mycoplasma, 50))  # Loads the kernels.
    for name, (sequences, unrelated) in sets.items():
        new = some(sequences, len(sequences) // 10)
        full, whole_cost = timed(find_groups, sequences)
        known = find_groups({key: row for key, row in sequences.items() if key not in new})
        with tempfile.TemporaryDirectory() as folder:
            known.save(folder)
            placed, cost = timed(assign, new, folder)
        reversed_ones = {key: row[::-1] for key, row in some(sequences, STRANGERS).items()}
        yield {
            "set": name,
            **{
                level: share_right(placed[level], known.clusters[level], full.clusters[level])
                for level in ("coarse", "medium", "fine")
            },
            "unrelated refused": (known.assign(some(unrelated, STRANGERS)).cluster == 0).mean(),
            "reversed refused": (known.assign(reversed_ones).cluster == 0).mean(),
            "share of a run's computing": cost / whole_cost,
        }
