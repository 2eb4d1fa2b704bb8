"""Faults that users of other tools meet, through the real programs where they matter."""

import subprocess

import numpy as np
import pytest

from dendrolab.align.all_pairs import score_all
from dendrolab.align.blastp import blastp_hits
from dendrolab.distance.registry import SCORE_METRICS
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.errors import InputError
from dendrolab.io.fasta import read_fasta
from dendrolab.sweep.readers.inputs import read_dataset, read_input
from support import program

S = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVKALPDAQFEVV"


def fasta(records):
    return "".join(f">{name}\n{letters}\n" for name, letters in records.items())


def run(name, arguments, folder):
    command = [program(name), *arguments.split()]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "hits"


@pytest.fixture(params=["builtin", "blastp"])
def align(request):
    if request.param == "builtin":
        return score_all
    program("blastp")
    return lambda sequences: blastp_hits(sequences).scores()


def test_pitfall_01_no_hit_limit(write):
    scores = score_all(read_fasta(write(fasta({f"s{number}": S for number in range(600)}))))
    assert scores.self_scores.all()
    assert not score_dissimilarity(scores, "study").values.any()


@pytest.mark.slow
def test_pitfall_01_no_hit_limit_in_blastp(write):
    """One query with 510 relatives shows the limit, in far less time than 600 copies."""
    program("blastp")
    letters = np.random.default_rng(0).choice(list("ACDEFGHIKLMNPQRSTVWY"), (510, 18))
    parts = {f"s{number}": "".join(row) for number, row in enumerate(letters)}
    hits = blastp_hits(read_fasta(write(fasta({"whole": "".join(parts.values()), **parts}))))
    assert np.count_nonzero(hits.queries == 0) == 511


def test_pitfall_01_a_cut_table_is_flagged(write):
    folder = write(fasta({f"s{number}": S for number in range(40)}), "in.faa").parent
    run("diamond", "makedb --in in.faa -d db", folder)
    hits = run("diamond", "blastp -q in.faa -d db -o hits -p 1", folder)
    assert "40 queries stop at exactly 25 subjects" in read_input(hits).notes[0]


@pytest.mark.parametrize("limit", [25, 300, 500])
def test_pitfall_01_each_default_limit_is_known(write, limit):
    rows = (f"s{query}\ts{subject}\t142\n" for query in (1, 600) for subject in range(limit))
    assert f"exactly {limit} subjects" in read_input(write("".join(rows))).notes[0]


def test_pitfall_02_the_best_hsp_counts(write):
    folder = write(fasta({"a": S, "b": S + "PPPPGGGGPPPP" + S[:40]}), "in.faa").parent
    hits = run("blastp", "-query in.faa -subject in.faa -outfmt 6 -out hits", folder)
    rows = hits.read_text().splitlines(keepends=True)
    assert sum(row.startswith("a\tb") for row in rows) == 2
    for order in (rows, rows[::-1]):
        assert read_input(write("".join(order))).values.tolist() == [141]


NO_SELF_HITS = {"a": S, "x": "X" * 20, "tiny": "MK", "q": "Q" * 40}


def test_pitfall_03_no_self_hit(write, align):
    scores = align(read_fasta(write(fasta(NO_SELF_HITS))))
    assert scores.ids == ("a", "x", "tiny", "q")
    for metric in SCORE_METRICS:
        with np.errstate(all="raise"):
            distances = score_dissimilarity(scores, metric).values
        assert distances[0] == distances.max() == 1
        assert distances.min() > 0


def test_pitfall_03_blast_7_names_the_queries_without_hits(write):
    folder = write(fasta(NO_SELF_HITS), "in.faa").parent
    run("makeblastdb", "-in in.faa -dbtype prot", folder)
    scores = read_input(run("blastp", "-query in.faa -db in.faa -outfmt 7 -out hits", folder))
    assert set(scores.ids) == set(NO_SELF_HITS)
    assert scores.notes[-1] == "No self hit was reported for x, tiny."


def test_pitfall_04_asymmetric_matrices(write):
    noisy = read_input(write(",a,b,c\na,0,1.2,1.3\nb,1.2,0,2.2000000001\nc,1.3,2.2,0\n"))
    assert noisy.values == pytest.approx([1.2, 1.3, 2.2])
    assert noisy.notes == ()
    for way, expected in (("max", 0.9), ("mean", 0.55), ("upp", 0.2)):
        unequal = read_input(write(",a,b\na,0,0.2\nb,0.9,0\n"), way=way)
        assert unequal.values == pytest.approx([expected])
        assert f"way {way}" in unequal.notes[0]


def test_pitfall_05_identifiers_stay_the_users(write, align):
    ids = ("sp|Q8I6R7|ACN2_ACAGO", "gnl|extdb|pgaptmp_000002")
    scores = align(read_fasta(write(fasta(dict.fromkeys(ids, S)))))
    assert scores.ids == ids
    assert scores.values[0] > 130


def test_pitfall_05_labels_still_match_what_mmseqs_wrote(write):
    folder = write(fasta({"sp|Q8I6R7|ACN2_ACAGO": S, "b": S[:60]}), "in.faa").parent
    hits = run("mmseqs", "easy-search in.faa in.faa hits tmp --threads 1 -k 5", folder)
    dataset = read_dataset(hits, labels=write("sp|Q8I6R7|ACN2_ACAGO\tA\nb\tB\n"))
    assert dataset.labels == {"label": {"Q8I6R7": "A", "b": "B"}}
    assert dataset.data.values[0] > 100


def test_pitfall_06_long_and_duplicate_identifiers(write, align):
    long = "Anaerophaga_thermohalophila_DSM_12881.ATH1_RS0118475"
    assert align(read_fasta(write(fasta({long: S, "b": S})))).ids == (long, "b")
    with pytest.raises(InputError, match="duplicate identifier 'a' on lines 1 and 3"):
        read_fasta(write(fasta({"a one": S, "a two": S[:50]})))


@pytest.mark.parametrize(
    ("mark", "kept"), [(".", ""), (" ", ""), ("-", ""), ("*", "X"), ("U", "U")]
)
def test_pitfall_07_marks_in_sequences(write, align, mark, kept):
    sequences = read_fasta(write(fasta({"a": S + "*", "b": S[:30] + mark + S[30:]})))
    assert sequences.residues == (S, S[:30] + kept + S[30:])
    assert [note[-2] for note in sequences.notes] == ["a", "b"][: 1 + (mark in ".-*")]
    assert align(sequences).values[0] > 130
