"""Whether `calibrated` is right as often as it says, and spares a phylum that the reference lacks.

Each reference is tested whole, and cut to the part that surveys sequence: ITS2, from the primer
gITS7 on, or V4, between 515F and 806R. Records without the primers' sites are then left out.
"""

import re
from dataclasses import replace

import numpy as np

from benchmarks.harness import public_data
from dendrolab.taxonomy.crossval import pool, run_trials
from dendrolab.taxonomy.options import Options
from dendrolab.taxonomy.readers.references import ReferenceSource, read_reference
from dendrolab.taxonomy.reference import BROAD_RANKS
from dendrolab.taxonomy.splits import random_folds, removal_folds, training_part

ITS2 = "ITS2", "GTGA[AG]TCATCGA[AG]TCTTTG(.{100,})"
V4 = "V4", "GTG[CT]CAGC[AC]GCCGCGGTAA(.{200,300})ATTAGA[AT]ACCC..GTAGTCC"
REFERENCES = {
    "Warcup": (["warcup2_its.sintax.fasta.gz"], [ITS2]),
    "UNITE 10": (["unite10_its_5000.sintax.fasta.gz"], [ITS2]),
    "UNITE 7 ITS1": (["unite7_its1.qiime.fasta.gz", "unite7_its1.qiime.taxonomy.tsv.gz"], []),
    "RDP": (["rdp16_16s.sintax.fasta.gz"], [V4]),
}
FEWEST_CALLS = 100
FEWEST_REMOVED = 50


def references():
    for name, (files, parts) in REFERENCES.items():
        whole = read_reference(ReferenceSource(*(public_data(f"taxonomy/{f}") for f in files)))
        yield name, whole
        for part, pattern in parts:
            found = [re.search(pattern, residues) for residues in whole.residues]
            cut = replace(whole, residues=tuple(one and one[1] for one in found))
            yield f"{name}, {part}", cut.take(at for at, one in enumerate(found) if one)


def tested(reference, splits):
    def trial(records):
        training, truth = training_part(reference, records), reference.take(records)
        return run_trials(training, truth, {"full": truth.residues}, Options())["full"]

    return pool(map(trial, splits))


def in_ten_folds(name, reference):
    trial = tested(reference, random_folds(len(reference), folds=10, replacement=False, seed=0))
    bands = trial.by_confidence.reshape(-1, 3)
    calls, stated, right = bands[bands[:, 0] >= FEWEST_CALLS].T
    gaps = abs(stated - right) / calls
    return {
        "Reference": name,
        "Bands": len(gaps),
        "Within 0.05": int((gaps <= 0.05).sum()),
        # What a perfect forecaster would reach, given the bands' sizes.
        "Expected": expected_within(calls, stated / calls),
        "Mean gap": gaps.mean(),
        "Widest": gaps.max(),
        "Its calls": int(calls[gaps.argmax()]),
    }


def expected_within(calls, chances):
    draws = np.random.default_rng(0).binomial(calls.astype(int), chances, (1000, len(calls)))
    return (abs(draws / calls - chances) <= 0.05).sum(axis=1).mean()


def without_each_broad_taxon(name, reference):
    for rank in (rank for rank in reference.ranks if rank in BROAD_RANKS):
        named = {}
        for records in removal_folds(reference, rank, folds=len(reference), seed=0):
            if len(records) >= FEWEST_REMOVED:
                taxon = reference.lineages[records[0]][reference.ranks.index(rank)]
                measured = tested(reference, [records]).by_rank()[rank]
                named[taxon] = measured["overclassification_rate"], len(records)
        if named:
            rates, sizes = zip(*named.values(), strict=True)
            worst = max(named, key=named.get)
            yield {
                "Reference": name,
                "Removed in turn": f"{rank} ({len(named)})",
                "Queries": sum(sizes),
                "Named (%)": 100 * np.average(rates, weights=sizes),
                "Over 2%": sum(rate > 0.02 for rate in rates),
                "Worst": f"{worst}, {named[worst][0]:.1%} of {named[worst][1]:,}",
            }


def measure():
    every = dict(references())
    for name, reference in every.items():
        yield in_ten_folds(name, reference)
    for name, reference in every.items():
        yield from without_each_broad_taxon(name, reference)
