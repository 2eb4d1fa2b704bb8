"""Each format, written out from its specification, is read as the same FASTA is."""

import pytest

from dendrolab.errors import InputError
from dendrolab.sweep.readers.inputs import read_input

FASTA = ">one\nACGTACGTAC-TAC\n>two\nACGTTCGTACGTAA\n"
ALIGNMENTS = {
    "clustal": "CLUSTAL O(1.2.4) multiple sequence alignment\n\n\n"
    "one   ACGTACGTAC\t10\ntwo   ACGTTCGTAC\t10\n      **** *****\n\n"
    "one   -TAC\t13\ntwo   GTAA\t14\n       ** \n",
    "stockholm": "# STOCKHOLM 1.0\n#=GF ID x\n\none ACGUACGUAC\ntwo ACGUUCGUAC\n"
    "#=GC SS_cons <<<....>>>\n\none .UAC\ntwo gUAA\n#=GC SS_cons ....\n//\n",
    "nexus": "#nexus\n[a comment]\nBEGIN DATA;\nDIMENSIONS NTAX=2 NCHAR=14;\n"
    "FORMAT DATATYPE=DNA GAP=- MATCHCHAR=. INTERLEAVE;\nMATRIX\n"
    "one ACGTACGTAC\n'two' ....T.....\n\none -TAC\n'two' G..A\n;\nEND;\n",
    "relaxed": "2 14\none ACGTACGTAC-TAC\ntwo ACGTTCGTACGTAA\n",
    "interleaved": " 2 14 I\none       ACGTA CGTAC\ntwo       ACGTT CGTAC\n\n-TAC\nGTAA\n",
    "sequential": " 2 14\none       ACGTACGTAC\n-TAC\ntwo       ACGTTCGTAC\nGTAA\n",
}


def genbank(name, letters):
    return (
        f"LOCUS       {name:<16}{len(letters):>12} bp    DNA     linear   BCT 01-JAN-2020\n"
        f"DEFINITION  A gene.\nACCESSION   {name}\nVERSION     {name}.1\n"
        f"FEATURES             Location/Qualifiers\nORIGIN\n        1 {letters}\n//\n"
    )


def embl(name, letters):
    return (
        f"ID   {name}; SV 1; linear; genomic DNA; STD; PRO; {len(letters)} BP.\nXX\n"
        f"AC   {name};\nXX\nDE   A gene\nXX\nSQ   Sequence {len(letters)} BP;\n"
        f"     {letters:<66}{len(letters):>9}\n//\n"
    )


def uniprot(name, letters):
    return (
        f"ID   X_HUMAN                 Reviewed;         {len(letters)} AA.\nAC   {name}.1;\n"
        f"DE   A gene\nSQ   SEQUENCE   {len(letters)} AA;  900 MW;  0123456789ABCDEF CRC64;\n"
        f"     {letters.upper()}\n//\n"
    )


@pytest.mark.parametrize("form", ALIGNMENTS)
def test_alignments(write, form):
    expected = vars(read_input(write(FASTA)))
    assert vars(read_input(write(ALIGNMENTS[form]))) == expected
    from_windows = ("\n" + ALIGNMENTS[form]).replace("\n", "\r\n").encode("utf-16")
    assert vars(read_input(write(from_windows, "named.fa.gz"))) == expected


def test_phylip_names_of_ten_letters_may_hold_spaces_and_touch_the_sequence(write):
    sequences = read_input(write("2 4\nE. coli   ACGT\nAbcdefghijACGA\n"))
    assert (sequences.ids, sequences.residues) == (("E._coli", "Abcdefghij"), ("ACGT", "ACGA"))


@pytest.mark.parametrize("record", [genbank, embl, uniprot])
def test_database_records(write, record):
    sequences = read_input(write(record("AB01", "acgtacgt") + record("AB02", "acgtt")))
    assert vars(sequences) == vars(
        read_input(write(">AB01.1 A gene\nACGTACGT\n>AB02.1 A gene\nACGTT\n"))
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (genbank("AB01", "acgt") * 2, "'AB01.1' on records 1 and 2"),
        (genbank("AB01", "acgt").replace("ORIGIN\n        1 acgt", "CONTIG      x"), "no letters"),
        (ALIGNMENTS["relaxed"].replace("14", "15"), "not a readable PHYLIP.*15 letters"),
        (ALIGNMENTS["nexus"][:-30], "NEXUS file"),
        ("#NEXUS\nbegin trees;\ntree t = (a,b);\nend;\n", "holds no whole sequence"),
    ],
)
def test_refusals(write, content, message):
    with pytest.raises(InputError, match=message):
        read_input(write(content))


@pytest.mark.parametrize(
    "content", [*ALIGNMENTS.values(), *(form("A", "acgt") for form in (genbank, embl, uniprot))]
)
def test_a_file_cut_anywhere_is_read_or_refused_in_one_line(write, content):
    for end in range(0, len(content), 3):
        try:
            assert len(read_input(write(content[:end]))) == 2
        except InputError as error:
            assert "input.txt" in str(error)
            assert "\n" not in str(error)
