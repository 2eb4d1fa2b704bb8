import sys

import numpy as np
import pytest

from dendrolab import Sequences, read_fasta
from dendrolab.align.all_pairs import score_all
from dendrolab.align.blastp import blastp_hits
from dendrolab.align.programs import run_program
from dendrolab.errors import InputError, ProgramError
from support import program, public_data

S = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVKALPDAQFEVV"


def hits_of(**records):
    program("blastp")
    return blastp_hits(Sequences(tuple(records), tuple(records.values())))


def test_no_limit_cuts_the_hits():
    letters = np.random.default_rng(0).choice(list("ARNDCQEGHILKMFPSTWYV"), size=(520, 16))
    pieces = {f"piece{number}": "".join(row) for number, row in enumerate(letters)}
    hits = hits_of(whole="".join(pieces.values()), **pieces)
    assert np.count_nonzero(hits.queries == 0) == 521


def test_a_pair_with_several_hsps_has_one_row_with_the_best():
    hits = hits_of(a=S, b=S + "PPPPGGGGPPPP" + S[:40])
    assert hits.values[(hits.queries == 0) & (hits.subjects == 1)].tolist() == [141]


def test_sequences_with_no_hit_stay_and_are_named():
    scores = hits_of(empty="", a=S, x="X" * 20, tiny="MK").scores()
    assert scores.ids == ("empty", "a", "x", "tiny")
    assert (scores.self_scores > 0).tolist() == [False, True, False, False]
    assert "x, tiny" in scores.notes[-1]


def test_identifiers_stay_the_users():
    ids = ("sp|Q8I6R7|ACN2_ACAGO", "gnl|extdb|pgaptmp_000002", "Anaerophaga_" * 6, "é 1")
    hits = hits_of(**dict.fromkeys(ids, S))
    assert (hits.ids, len(hits.values)) == (ids, 16)


def test_both_aligners_read_selenocysteine_as_cysteine():
    records = {"u": S[:30] + "U" + S[30:], "c": S[:30] + "C" + S[30:]}
    builtin = score_all(Sequences(tuple(records), tuple(records.values())))
    for scores in (hits_of(**records).scores(), builtin):
        assert scores.values[0] == scores.self_scores[1]


def test_scores_equal_the_published_table():
    program("blastp")
    sequences = read_fasta(public_data("study/sequences/ABC.faa")).take(range(30))
    lines = public_data("study/hits/ABC_aling.tsv").read_text().splitlines()
    published = {(query, subject): float(bits) for query, subject, bits in map(str.split, lines)}
    hits = blastp_hits(sequences)
    assert len(hits.values) == 900
    pairs = zip(hits.queries, hits.subjects, strict=True)
    assert hits.values.tolist() == [published[hits.ids[a], hits.ids[b]] for a, b in pairs]


def test_nucleotides_are_refused():
    with pytest.raises(InputError, match="nucleotides"):
        blastp_hits(Sequences(("a", "b"), ("ACGT", "ACGT"), "dna"))


def test_a_missing_program_is_named_with_its_package(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ProgramError, match=r"makeblastdb is not installed.*ncbi-blast\+"):
        blastp_hits(Sequences(("a", "b"), (S, S)))


def test_a_failure_gives_status_and_message_on_one_line():
    with pytest.raises(ProgramError, match="status 1: no such database"):
        run_program(sys.executable, "-c", "raise SystemExit('no such\\ndatabase')")


def test_arguments_reach_the_program_as_they_are():
    assert run_program(sys.executable, "-c", "import sys; print(sys.argv[1])", "$a; b") == "$a; b\n"
