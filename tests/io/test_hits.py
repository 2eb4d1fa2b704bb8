import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dendrolab.core import limits
from dendrolab.core.hits import Hits
from dendrolab.errors import InputError, TooLargeError
from dendrolab.io import columns
from dendrolab.io.hits import hit_lines, read_hits
from dendrolab.sweep.readers.inputs import read_input
from support import public_data

ROWS = [("a", "a", 90), ("a", "c", 20), ("a", "b", 40), ("b", "b", 80), ("b", "a", 50)]
STANDARD = "{}\t{}\t97.5\t70\t0\t0\t1\t70\t1\t70\t1e-30\t{}"


def table(form="{}\t{}\t{}", rows=ROWS):
    return "".join(form.format(*row) + "\n" for row in rows)


@pytest.mark.parametrize("arrow_from", [0, 2**20])
@pytest.mark.parametrize(
    "content",
    [
        table(),
        table("{} {} {}"),
        "query,subject,similarity\n" + table("{},{},{}"),
        "from;to;weight\n" + table("{};{};{},0"),
        table(STANDARD),
        table(STANDARD + "\t70\t70"),
        "# BLASTP\n# Fields: subject id, query id, bit score, evalue\n"
        + table("{1}\t{0}\t{2}\t0\n# 1 hits found"),
        "query\ttarget\traw\tbits\tevalue\n" + table("{}\t{}\t7\t{}\t0.1"),
        "qseqid\tsseqid\tbitscore\n" + table(),
    ],
)
def test_layouts(write, monkeypatch, content, arrow_from):
    monkeypatch.setattr(columns, "ARROW_FROM_BYTES", arrow_from)
    scores = read_input(write(content))
    assert scores.ids == ("a", "b", "c")
    assert scores.values.tolist() == [50, 20, 0]
    assert scores.self_scores.tolist() == [90, 80, 0]


@pytest.mark.parametrize(("way", "score"), [("max", 50), ("upp", 40), ("mean", 45)])
def test_ways_and_one_way_hits(write, way, score):
    scores = read_input(write(table(rows=[*ROWS, ("c", "b", 7)])), way=way)
    assert scores.values.tolist() == [score, 20, 7]
    assert f"way {way}" in scores.notes[0]


def test_numbers_as_identifiers(write):
    assert read_input(write("1\t1\t90\n1\t007\t40\n007\t007\t80\n")).ids == ("1", "007")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("query\tsubject\tevalue\n" + table(), "'evalue' is not a score"),
        ("a\tb\t1e-30\na\tc\t0.5\nb\tc\t2\n", "look like E-values or distances"),
        ("a\ta\t0\na\tb\t1e-50\nb\tb\t0\n", "look like E-values or distances"),
        ("a\tb\t0.02\na\tc\t0.5\nb\tc\t0.51\n", "may be distances"),
        (
            table(rows=[(f"s{a}", f"s{b}", a - b) for a in range(12) for b in range(a)]),
            "may be dis",
        ),
        ("# Fields: query id, subject id, evalue, bit score\na\tb\n", "not FASTA"),
        (table() + "b\tc\t-4\n", "line 6: a hit needs"),
        (table() + "b\tc\tNA\n", "line 6: a hit needs"),
        (table() + "b\tc\n", "line 6: the row 'b' has 2 fields"),
        ("query\tsubject\tpident\tevalue\n" + table("{}\t{}\t{}\t1"), "which of the 4 columns"),
        (table("{}\t{}\t{}\t0.1"), "which of the 4 columns"),
        ("gene,sample,n\ng1,s1,4\ng1,s2,5\ng2,s1,6\n", "no subject is also a query"),
    ],
)
def test_refusals(write, content, message):
    with pytest.raises(InputError, match=message):
        read_input(write(content))


def test_too_many_items_are_refused_before_the_matrix(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MATRIX_ITEMS", 2)
    with pytest.raises(TooLargeError, match="3 items are past the limit"):
        read_hits(write(table()))


def test_an_unusual_hit_limit_is_flagged_but_whole_families_are_not(write):
    cut = [(f"s{a}", f"s{b}", 50) for a in range(20) for b in range(7)]
    assert "exactly 7 subjects" in read_hits(write(table(rows=cut))).notes[0]
    whole = [(f"s{a}", f"s{b}", 50) for a in range(21) for b in range(21) if a // 7 == b // 7]
    assert read_hits(write(table(rows=whole))).notes == ()


def test_blast_7_equals_its_three_columns():
    whole = read_input(public_data("study/hits/H1_seqs_blastp.out"))
    three = read_input(public_data("study/hits/H1_seqs_aling.tsv"))
    assert whole.ids == three.ids
    np.testing.assert_array_equal(whole.values, three.values)


items = st.integers(0, 4)


@given(st.lists(st.tuples(items, items, st.integers(1, 99)), min_size=1))
def test_written_hits_give_each_pair_its_best_row(write, rows):
    ids = ("NA", "=x", 'q"', "007", "a b")
    rows = [*rows, *((item, item, 120) for item in range(5))]
    queries, subjects, values = np.array(rows).T
    found = Hits(ids, queries, subjects, values).by_query()
    scores = read_input(write(b"".join(hit_lines(ids, found))))
    assert scores.ids == ids
    assert scores.values.tolist() == [
        max((value for *pair, value in rows if set(pair) == {a, b}), default=0)
        for a in range(5)
        for b in range(a + 1, 5)
    ]


def test_small_scores_need_a_name_or_the_kind(write):
    rows = table(rows=[("a", "b", 0.9), ("a", "c", 0.1), ("b", "c", 0.2)])
    for content, kind in (("one\tother\tsimilarity\n" + rows, None), (rows, "hits")):
        assert read_input(write(content), kind=kind).values.tolist() == [0.9, 0.1, 0.2]
