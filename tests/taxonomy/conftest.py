import numpy as np
import pytest
from simulated_markers import mutated

from dendrolab.taxonomy.calibrated import calibrate
from dendrolab.taxonomy.classifier import Classifier
from dendrolab.taxonomy.indexed import index_reference
from dendrolab.taxonomy.options import METHODS, Options
from dendrolab.taxonomy.reference import Reference

RANKS = ("phylum", "class", "order", "family", "genus", "species")


@pytest.fixture(scope="session")
def evolved():
    """A made-up reference: two taxa within each taxon, and four records of each of 64 species."""
    random = np.random.default_rng(0)
    records = [((), "".join(random.choice(list("ACGT"), 320)))]
    for rank, rate in zip(RANKS, (0.1, 0.08, 0.06, 0.05, 0.04, 0.03), strict=True):
        records = [
            ((*lineage, f"{rank.title()}{2 * number + child}"), mutated(sequence, rate, random))
            for number, (lineage, sequence) in enumerate(records)
            for child in range(2)
        ]
    copies = [(lineage, mutated(one, 0.004, random)) for lineage, one in records for _ in range(4)]
    return Reference(RANKS, *map(tuple, zip(*copies, strict=True)))


@pytest.fixture(scope="session")
def evolved_fasta(evolved, tmp_path_factory):
    path = tmp_path_factory.mktemp("reference") / "evolved.fasta"
    with path.open("w") as handle:
        for number, lineage in enumerate(evolved.lineages):
            fields = ",".join(f"{name[0].lower()}:{name}" for name in lineage)
            handle.write(f">r{number};tax={fields};\n{evolved.residues[number]}\n")
    return path


@pytest.fixture(scope="session")
def classifiers(evolved):
    """Each method, given three records of each species, and none of every eighth species."""
    kept = [number for number in range(len(evolved)) if number % 4 and number % 32 >= 4]
    indexed = index_reference(evolved.take(kept))
    calibration = calibrate(indexed, seed=0)
    return {method: Classifier(indexed, Options(method=method), calibration) for method in METHODS}
