"""`assign` with a tenth of each set held back, against a run of the whole set."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import public_data
from dendrolab import assign, find_groups, read_fasta
from dendrolab.core.results import LEVELS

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


def shares_right(placed, known, full, level):
    """Of the new ones with a known member in their cluster of the full run, the shares placed so.

    First by the full run's clusters of the known ones. Then by those of their own run, which may
    have divided a cluster: there only its largest part counts.
    """
    full, known = full.clusters[level], known.clusters[level]
    usual = known.groupby(full[known.index]).agg(lambda numbers: set(numbers.mode()))
    wanted = full[placed.index].map(usual.drop(0, errors="ignore")).dropna()
    alike = placed.nearest[wanted.index].map(full) == full[wanted.index]
    in_largest = [placed[level][name] in numbers for name, numbers in wanted.items()]
    return f"{alike.mean():.1%} ({np.mean(in_largest):.1%})"


def run_and_save(sequences, folder):
    groups = find_groups(sequences)
    groups.save(folder)
    return groups


def measure():
    mycoplasma = proteins(*sorted(public_data("proteomes/mycoplasma").glob("*.faa.gz")))
    hyddb, globins = proteins(public_data("proteins/hyddb.faa.gz")), proteins(GLOBINS)
    # Real proteins of families that the set lacks.
    sets = {
        "globins": (globins, mycoplasma),
        "hyddb": (hyddb, proteins(public_data("proteins/kinase_domains.faa.gz")) | globins),
        "mycoplasma": (mycoplasma, globins),
    }
    with tempfile.TemporaryDirectory() as folder:  # Loads the kernels.
        run_and_save(some(globins, 50), folder).assign(globins | some(mycoplasma, 50))
    for name, (sequences, unrelated) in sets.items():
        new = some(sequences, len(sequences) // 10)
        rest = {key: row for key, row in sequences.items() if key not in new}
        with tempfile.TemporaryDirectory() as folder:
            full, whole_cost = timed(run_and_save, sequences, Path(folder, "full"))
            known = run_and_save(rest, Path(folder, "rest"))
            placed, cost = timed(assign, new, Path(folder, "rest"))
        reversed_ones = {key: row[::-1] for key, row in some(sequences, STRANGERS).items()}
        yield {
            "set": name,
            **{level: shares_right(placed, known, full, level) for level in LEVELS},
            "unrelated refused": (known.assign(some(unrelated, STRANGERS)).cluster == 0).mean(),
            "reversed refused": (known.assign(reversed_ones).cluster == 0).mean(),
            "share of a run's computing": cost / whole_cost,
        }
