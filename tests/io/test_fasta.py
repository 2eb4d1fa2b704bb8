import gzip

import pytest
from Bio import SeqIO
from hypothesis import given
from hypothesis import strategies as st

from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError, TooLargeError
from dendrolab.io import fasta, text
from dendrolab.io.fasta import fasta_text, read_fasta
from dendrolab.sweep.readers.inputs import read_input
from support import REPOSITORY

CLEAN = ">007 first one\nMKTAYIAKQR\nQISFVKSHF\n>Müller\nMKVLEEPF\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace(">", "> ").replace("\n", " \n\n"),
        CLEAN.replace("MKTAYIAKQR", "mktayiakqr").rstrip(),
        "; a comment\n# another\n" + CLEAN.replace("SHF", "SHF*").replace("LEE", "L--E.E"),
        CLEAN.replace("MKTAYIAKQR\nQ", "   1 MKTAY IAKQR 10\n  11 Q"),
        gzip.compress(CLEAN.encode()),
        CLEAN.encode("cp1252"),
        CLEAN.encode("utf-16"),
        "@007 first one\nMKTAYIAKQRQISFVKSHF\n+\n@IIIIIIII\n+IIIIIIIII\n"
        "@Müller\nMKVLEEPF\n+\nIIIIIIII",
    ],
)
def test_files_as_people_save_them(write, content):
    sequences = read_input(write(content))
    assert sequences.ids == ("007", "Müller")
    assert sequences.residues == ("MKTAYIAKQRQISFVKSHF", "MKVLEEPF")
    assert sequences.descriptions == ("first one", "")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "the file is empty"),
        ("MKTAYIAKQR\n", "line 1: not FASTA"),
        (">a\nMKF\n", "'a' is the only item"),
        (">a\n>b\nMKF\n", "line 1: 'a' has no sequence"),
        (">a\nMKF\n>\nMKF\n", "line 3: the identifier is missing"),
        (">a\nMKF\n>b\nMKF>c\nMKF\n", "line 3: the sequence of 'b' contains '>'"),
        (">a\nMKF\nseq2\nMKF\n>b\nMKF\n", "contains '2'"),
        (">a\nMKßF\n>b\nMKF\n", "contains 'ß'"),
        (f">a\n{'ACGT' * 50}\n>b\nMKEF\n", "'b' contains 'E', which is not a nucleotide"),
        ("@a\nACGT\n+\nIII\n", "FASTQ record '@a' is damaged"),
        (bytes(range(256)), "not a text file"),
        (gzip.compress(CLEAN.encode())[:-12], "gzip data are damaged"),
    ],
)
def test_bad_input_gets_one_line(write, content, message):
    with pytest.raises(InputError, match=f"^[^\n]*bad.faa[^\n]*{message}[^\n]*$"):
        read_input(write(content, "bad.faa"))


@pytest.mark.parametrize(
    ("letters", "alphabet", "residues"),
    [
        ("acguACGU", "dna", "ACGTACGT"),
        ("ACGTRYKMNACGT", "dna", "ACGTRYKMNACGT"),
        ("MKTAYSARVW", "protein", "MKTAYSARVW"),
        ("GAGAGSGAEF", "protein", "GAGAGSGAEF"),
    ],
)
def test_alphabet_is_recognised(write, letters, alphabet, residues):
    sequences = read_fasta(write(f">a\n{letters}\n"))
    assert (sequences.alphabet, sequences.residues) == (alphabet, (residues,))


def test_alphabet_can_be_given(write):
    assert read_input(write(">a\nACGU\n>b\nACGT\n"), kind="protein").residues == ("ACGU", "ACGT")


def test_aligned_rows_keep_their_columns(write):
    assert read_fasta(write(">a\nMK-F*\n>b\nM.EFL\n")).aligned == ("MK-F-", "M-EFL")
    assert read_fasta(write(">a\nMKEF*\n>b\nM-EFL\n")).aligned == ("MKEF-", "M-EFL")
    assert read_fasta(write(">a\nMK-F\n>b\nMEFLL\n")).aligned == ()


def test_accessions_and_descriptions(write):
    path = write(
        ">sp|P02287|H2BE1_PSAMI Histone H2B.1\nMKF\n"
        ">A2Y4S9|reviewed|Cytochrome c|taxID:39946\nMKF\n>gnl|db|x_2\nMKF\n"
    )
    short = read_fasta(path, ids="accession")
    assert short.ids == ("P02287", "A2Y4S9", "gnl|db|x_2")
    assert short.descriptions == ("Histone H2B.1", "Cytochrome c taxID:39946", "")
    assert read_fasta(path).ids[:2] == ("sp|P02287|H2BE1_PSAMI", "A2Y4S9|reviewed|Cytochrome")


def test_first_stops_before_later_faults(write):
    assert read_fasta(write(CLEAN + ">007\n!!\n"), first=2).ids == ("007", "Müller")


@pytest.mark.parametrize(
    ("module", "limit"),
    [(fasta, "MAX_SEQUENCES"), (fasta, "MAX_SEQUENCE_LENGTH"), (text, "MAX_FILE_BYTES")],
)
def test_limits(write, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(TooLargeError):
        read_fasta(write(CLEAN))


def test_globins_equal_biopython():
    path = REPOSITORY / "data/globins/globins630.fa"
    sequences = read_fasta(path)
    expected = [(record.id, str(record.seq).upper()) for record in SeqIO.parse(path, "fasta")]
    assert list(zip(sequences.ids, sequences.residues, strict=True)) == expected


words = st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=12)


@given(st.dictionaries(words, st.text("ACDEFGHIKLMNPQRSTVWYUX", min_size=1), min_size=1))
def test_written_sequences_read_back(write, records):
    sequences = Sequences(tuple(records), tuple(records.values()))
    again = read_fasta(write(fasta_text(sequences)), alphabet="protein")
    assert (again.ids, again.residues) == (sequences.ids, sequences.residues)
