"""Lists of distances and identities, and the quirks of search programs' tables."""

import subprocess
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from dendrolab import find_groups
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.errors import InputError
from dendrolab.io.hits import read_hits
from dendrolab.sweep.readers.inputs import read_input
from support import program

NAMES = [f"{group}_{member}" for group in "ABC" for member in range(5)]
RANDOM = np.random.default_rng(0)
DIFFERENCES = np.repeat(RANDOM.random((3, 1000)) < 0.08, 5, axis=0) ^ (
    RANDOM.random((15, 1000)) < 0.008
)
SNPS = squareform(pdist(DIFFERENCES, "cityblock")).astype(int)
ALL_PAIRS = list(product(range(15), repeat=2))
TRIANGLE = list(combinations(range(15), 2))
MASH = "{q}\t{s}\t{share}\t1e-30\t456/1000"
FASTANI = "{q}\t{s}\t{percent}\t1444\t1500"
BLAST = "{}\t{}\t0.9\t70\t0\t0\t1\t70\t1\t70\t1.0E-30\t{}\n"


def listed(row, pairs=ALL_PAIRS):
    def line(a, b):
        snps = SNPS[a, b]
        values = {"share": snps / 1000, "percent": 100 - snps / 10, "alike": 1 - snps / 1000}
        return row.format(q=NAMES[a], s=NAMES[b], snps=snps, **values) + "\n"

    return "".join(line(*pair) for pair in pairs)


def in_order(distances):
    assert isinstance(distances, Dissimilarity)
    return distances.take(map(distances.ids.index, NAMES)).values


def assert_three_groups(source, **options):
    clusters = find_groups(source, **options).clusters["cluster"]
    found = sorted(sorted(members.index) for _, members in clusters.groupby(clusters))
    assert found == [NAMES[:5], NAMES[5:10], NAMES[10:]]


@pytest.mark.parametrize("kind", [None, "distances", "hits"])
@pytest.mark.parametrize(
    "content",
    [
        listed(MASH),
        listed(MASH, TRIANGLE),
        listed(FASTANI),
        listed("{q},{s},{share}"),
        "sample1\tsample2\tSNP distance\n" + listed("{q}\t{s}\t{share}", TRIANGLE),
        "query,target,fident\n" + listed("{q},{s},{alike}", TRIANGLE),
        "Ref_file\tQuery_file\tANI\tAlign_fraction_ref\tAlign_fraction_query\tRef_name\tQuery_name\n"
        + listed("{q}\t{s}\t{percent}\t90.1\t88.2\tcontig 1\tcontig 2", TRIANGLE),
        listed("{q}\t{s}\t{percent}\t250\t3\t0\t1\t250\t1\t250\t-1\t0", TRIANGLE),
        listed("{q}\t{s}\t{percent}\t250\t3\t0\t1\t250\t1\t250\t*\t*", TRIANGLE),
    ],
    ids=range(9),
)
def test_what_a_list_says_of_itself_holds_whatever_the_kind(write, content, kind):
    assert in_order(read_input(write(content), kind=kind)) == pytest.approx(squareform(SNPS) / 1000)


@pytest.mark.parametrize("pairs", [ALL_PAIRS, TRIANGLE])
def test_bare_percentages_are_identities(write, pairs):
    distances = read_input(write(listed("{q}\t{s}\t{percent}", pairs)))
    assert in_order(distances) == pytest.approx(squareform(SNPS) / 1000)


@pytest.mark.parametrize(("value", "kind"), [("{snps}", "distances"), ("{alike}", "hits")])
def test_the_kind_that_a_message_advises_gives_the_groups(write, value, kind):
    path = write(listed("{q}\t{s}\t" + value, TRIANGLE))
    with pytest.raises(InputError, match=f"may be distances.*--kind {kind} if"):
        read_input(path)
    assert_three_groups(path, kind=kind)


def test_a_few_counts_of_snps_are_not_taken_for_scores(write):
    with pytest.raises(InputError, match="may be distances"):
        read_input(write("a\tb\t12\na\tc\t340\nb\tc\t338\n"))


def test_a_list_cut_at_a_threshold_keeps_its_groups_in_a_frame_too(write):
    path = write(listed(MASH, [pair for pair in ALL_PAIRS if SNPS[pair] < 50]))
    assert "75 of 105 pairs have no value" in read_input(path).notes[-1]
    assert_three_groups(pd.read_csv(path, sep="\t", header=None))


def test_identical_items_stay_at_0_beside_an_unequal_direction(write):
    assert read_input(write("a a 0\na b 0\nb a 2\n"), way="upp").values.tolist() == [0]


@pytest.mark.parametrize(
    ("content", "kind", "message"),
    [
        (listed(MASH, ALL_PAIRS[:15]), None, "1 items were compared with 15"),
        (listed(FASTANI, product(range(7), range(7, 15))), "hits", "compare all against all"),
        (listed(FASTANI, [(0, 0), (1, 1)]), None, "no pair of different items"),
        (BLAST.format("a", "b", 50) + BLAST.format("b", "a", 50), "distances", "are scores"),
        (listed(MASH).replace("0.0", "#DIV/0!", 1), None, "line 1: '#DIV/0!' is not a number"),
    ],
    ids=range(5),
)
def test_refusals(write, content, kind, message):
    with pytest.raises(InputError, match=message):
        read_input(write(content), kind=kind)


def test_distances_are_never_read_as_scores(write):
    with pytest.raises(InputError, match="distances"):
        read_hits(write(listed(MASH, TRIANGLE)))


def test_foldseeks_negative_bit_score_is_no_hit(write):
    rows = [("a", "a", 90), ("a", "b", 40), ("a", "c", -3), ("c", "c", 70)]
    scores = read_input(write("".join(BLAST.format(*row) for row in rows)))
    assert (scores.ids, scores.values.tolist()) == (("a", "c", "b"), [0, 40, 0])
    assert scores.notes[0] == "Negative bit scores (1) count as no hit."


def run(folder, name, arguments):
    subprocess.run([program(name), *arguments], cwd=folder, check=True, capture_output=True)
    return folder / "hits"


def test_vsearch_gives_groups_by_its_identities_and_keeps_a_stranger(write):
    bases = np.array(list("ACGT"))
    ancestor, stranger = np.random.default_rng(1).integers(4, size=(2, 1000))
    rows = zip([*NAMES, "stranger"], [*(ancestor + DIFFERENCES) % 4, stranger], strict=True)
    records = [f">{name}\n{''.join(bases[row])}\n" for name, row in rows]
    search = ["--allpairs_global", "in.fa", "--id", "0.7", "--blast6out", "hits", "--threads", "1"]
    folder = write("".join(records), "in.fa").parent
    distances = read_input(run(folder, "vsearch", [*search, "--output_no_hits"]))
    assert set(distances.ids) == {*NAMES, "stranger"}
    assert in_order(distances) == pytest.approx(squareform(SNPS) / 1000, abs=0.01)
    assert_three_groups(run(folder, "vsearch", search))


@pytest.mark.parametrize("fields", ["6", "6 qseqid sseqid bitscore"])
def test_subjects_that_blast_respells_are_the_queries(write, fields):
    ids = (
        *("gi|123|ref|NP_000001.1|", "lcl|foo", "gnl|db|x_2", "gnl|db|x_3", "pdb|1ABC|A", "2abc_B"),
        *("tr|A0A000|A0A000_X", "NP_000002.1", "P12345", "sp|Q27749.2|H2B", "pir||S12345", "plain"),
    )
    protein = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQ"
    folder = write("".join(f">{name}\n{protein}\n" for name in ids), "in.faa").parent
    making = ["-in", "in.faa", "-dbtype", "prot", "-parse_seqids", "-blastdb_version", "4"]
    run(folder, "makeblastdb", making)
    search = ["-query", "in.faa", "-db", "in.faa", "-outfmt", fields, "-out", "hits"]
    scores = read_input(run(folder, "blastp", search))
    assert scores.ids == ids
    assert scores.values.all() and scores.self_scores.all()


def test_names_that_merely_share_a_field_stay_apart(write):
    rows = [("eco|g1", "eco|g1", 90), ("eco|g1", "bsu|g1", 40), ("eco|g1", "g1", 30)]
    assert len(read_input(write("".join(BLAST.format(*row) for row in rows)))) == 3
