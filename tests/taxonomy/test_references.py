"""Reading references in each form."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dendrolab.errors import InputError
from dendrolab.taxonomy.readers.lineages import RANK_LABELS, RANKS, Written, labelled_names
from dendrolab.taxonomy.readers.placeholders import without_placeholders
from dendrolab.taxonomy.readers.references import ReferenceSource, read_reference
from support import public_data

NAMES = ("Fungi", "Asco", "Pezizo", "Pezizales", "", "Tuber", "Tuber borchii")
PLAIN = "Fungi;Asco;Pezizo;Pezizales;Incertae sedis;Tuber;Tuber borchii"
QIIME = "k__Fungi; p__Asco; c__Pezizo; o__Pezizales; f__; g__Tuber; s__Tuber borchii"
SINTAX = "tax=d:Fungi,p:Asco,c:Pezizo,o:Pezizales,f:unidentified,g:Tuber,s:Tuber borchii"


@pytest.fixture
def read(tmp_path):
    def read_text(fasta, table=None, ranks=""):
        (tmp_path / "r.fa").write_text(fasta)
        (tmp_path / "t.tsv").write_text(table or "")
        taxonomy = tmp_path / "t.tsv" if table else None
        return read_reference(ReferenceSource(tmp_path / "r.fa", taxonomy, ranks))

    return read_text


@pytest.mark.parametrize(
    ("header", "table"),
    [
        (f"x;{SINTAX};", None),
        (f" x;size=3;{SINTAX};seqs=2;", None),
        (f"x some words;{SINTAX}", None),
        (f"Tuber_borchii|x|SH1.10FU|refs|{QIIME}", None),
        (f"x {QIIME}", None),
        (f"x;{QIIME.replace('; ', ';')}", None),
        (QIIME, None),
        (f"x {QIIME} [location=5..1504] [ssu_len=1500]", None),
        ("x", f"x\t{PLAIN.replace(';', '(98);')}(100);\n"),
        (f"x\tRoot;{PLAIN}", None),
        (f"x {PLAIN};", None),
        (PLAIN, None),
        ("x\tRoot;Fungi;Asco;Sub;Pezizo;Sub;Pezizales;X_Incertae sedis;Tuber;Tuber borchii", None),
        ("x words", f"x\t{QIIME}\n"),
        ("x", f"Feature ID\tTaxon\tConfidence\ny\tk__Other\t1\nx\t{QIIME}\t1\n"),
        ("x", f"x\t{PLAIN};\n"),
        ("x", f"Taxon\tFeature ID\n{QIIME}\tx\n"),
    ],
)
def test_every_form_gives_the_same_lineage(header, table, read):
    reference = read(f">{header}\nACGT\n", table)
    assert reference.lineages == (NAMES,)
    assert reference.ranks[1:] == ("phylum", "class", "order", "family", "genus", "species")


def test_a_file_as_people_save_it(tmp_path):
    text = f"\ufeff> x;{SINTAX}\r\nacgu\r\n\r\nAC-G.N\r\n"
    (tmp_path / "r.gz").write_bytes(gzip.compress(text.encode()))
    reference = read_reference(ReferenceSource(tmp_path / "r.gz"))
    assert (reference.lineages, reference.residues) == ((NAMES,), ("ACGTACGN",))


def test_missing_ranks_stay_in_their_columns(read):
    reference = read(">x;tax=d:A,g:B;\nACGT\n>y;tax=d:A,p:C;\nACGT\n")
    assert reference.ranks == ("domain", "phylum", "genus")
    assert reference.lineages == (("A", "", "B"), ("A", "C", ""))


def test_listed_ranks_name_an_unlabelled_lineage(read):
    reference = read(">x A;B;C\nACGT\n>y A;D\nACGT\n", ranks="family, tribe, genus")
    assert (reference.ranks, reference.lineages) == (("family", "genus"), (("A", "C"), ("A", "")))


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("bad", "no lineage"),
        ("bad;tax=;", "not one rank and name"),
        ("bad;tax=d:Fungi,Asco,g:Tuber;", "'Asco' is not one rank and name"),
        ("bad;tax=d:Fungi p:Asco;", "not one rank and name"),
        ("bad;tax=d:Fungi;p:Asco;", "';' breaks its lineage"),
        ("bad;tax=d:Fungi,x:Asco;", "'x' is not a rank"),
        ("bad;tax=g:Tuber,p:Asco;", "out of order"),
        ("bad;tax=p:Asco,p:Basidio;", "repeated"),
        ("bad k__Fungi;Asco", "'Asco' is not one rank and name"),
        (f"bad **{QIIME}", "is not one rank and name"),
        ("bad A;B;C;D;E;F;G;H", "cannot be told"),
        ("bad A;B;C;D;E;F", "not as deep as the first"),
    ],
)
def test_a_malformed_lineage_is_refused_with_its_record(header, cause, read):
    with pytest.raises(InputError, match=f"line 3, record 'bad': .*{cause}"):
        read(f">good {PLAIN}\nACGT\n>{header}\nACGT\n")


@pytest.mark.parametrize(
    ("fasta", "table", "cause"),
    [
        (">x\nACGT\n>y\nACGT\n", f"x\t{QIIME}\n", "'y': it has no lineage in"),
        (">x\nACGT\n", f"x\t{QIIME}\nx\tk__Other\n", "duplicate identifier 'x'"),
        (f">x;{SINTAX}\n", None, "'x': it has no sequence"),
        (f">x;{SINTAX}\nMKLE\n", None, "not a nucleotide; only DNA and RNA"),
        (f">x;{SINTAX}\n{'A' * 32_001}\n", None, "limit for a marker gene is 32,000"),
    ],
    ids=["unlisted", "listed twice", "empty", "protein", "too long"],
)
def test_other_faults_are_named(fasta, table, cause, read):
    with pytest.raises(InputError, match=cause):
        read(fasta, table)


@pytest.mark.parametrize(
    "label",
    [
        *["Fungi_phy_Incertae_sedis", "Pezizales.fam.incertae.sedis", "Tuber_sp", "Tuber sp."],
        *["uncultured bacterium", "unidentified", "Bacteria_unclassified", "Ambiguous_taxa", "NA"],
        *["human_gut", "bacterium enrichment", "Lachnospiraceae_bacterium", "Tuber_sp.:mito"],
    ],
)
def test_placeholders_are_not_taxa(label):
    assert without_placeholders(["Top", label]) == ("Top", "")


def test_odd_names_are_taxa():
    names = ("Tuber_sp_19", "Spirochaeta", "Crisp", "Aspergillus_spinosus", "coli", "hgcI_clade")
    names += ("enterica subsp. arizonae", "Bacillaceae", "Bacillus_X", "Mycobacterium")
    assert without_placeholders(names) == names


def by_rank(reference):
    return [
        {rank: name for rank, name in zip(reference.ranks, lineage, strict=True) if name}
        for lineage in reference.lineages
    ]


def records(*headers):
    return "".join(f">{header}\nACGU\n" for header in headers)


PR2 = "Eukaryota;TSAR;Alveolata;Ciliophora;Litostomatea;Litostomatea_X;Litostomatea_XX;Didinium;D_a"
PR2_NAMES = {"domain": "Eukaryota", "supergroup": "TSAR", "division": "Alveolata"}
PR2_NAMES |= {"class": "Litostomatea", "genus": "Didinium", "species": "D_a"}
PR2_LABELS = ("d", "sgr", "dv", "dvs", "c", "o", "f", "g", "s")


@pytest.mark.parametrize(
    ("header", "table"),
    [
        (f"{PR2};", None),
        (f"A1.1.9_U|18S_rRNA|nucleus||{PR2.replace(';', '|')}", None),
        ("A1.1.9_U", f"A1.1.9_U\t{PR2};"),
        ("A1.1.9_U", "A1.1.9_U\t" + "; ".join(map("{}__{}".format, PR2_LABELS, PR2.split(";")))),
    ],
)
def test_pr2_keeps_its_own_ranks(header, table, read):
    assert by_rank(read(records(header), table)) == [PR2_NAMES | {"subdivision": "Ciliophora"}]


def test_pr2_with_eight_ranks(read):
    old = PR2.replace("Ciliophora;", "")
    utax = ",".join(map("{}:{}".format, "kdpcofgs", old.split(";")))
    assert by_rank(read(records(f"{old};", f"x;tax={utax}"))) == [PR2_NAMES] * 2


def test_unite_keeps_its_species_hypotheses(read):
    reference = read(records("x"), f"Feature ID\tTaxon\nx\t{QIIME};sh__SH1.10FU\n")
    assert by_rank(reference)[0]["species_hypothesis"] == "SH1.10FU"
    assert reference.lineages[0][:-1] == NAMES


BACILLUS = "Bacteria;Firmicutes;Bacilli;Bacillales;Bacillaceae;Bacillus"
TO_GENUS = ("domain", "phylum", "class", "order", "family", "genus")
BACILLUS_NAMES = dict(zip(TO_GENUS, BACILLUS.split(";"), strict=True))


def test_dada2_lineages_may_stop_early(read):
    reference = read(records("Bacteria;Parcubacteria;", f"{BACILLUS};", "Archaea;"))
    expected = [{"domain": "Bacteria", "phylum": "Parcubacteria"}, BACILLUS_NAMES]
    assert by_rank(reference) == [*expected, {"domain": "Archaea"}]


def test_the_ending_of_families_shows_where_the_ranks_are(read):
    with_kingdom = BACILLUS.replace("Bacteria;", "Bacteria;Bacillati;")
    assert by_rank(read(records(f"x {with_kingdom}"))) == [
        BACILLUS_NAMES | {"kingdom": "Bacillati"}
    ]
    for unusual in ([f"{BACILLUS[9:]};B_a"], [BACILLUS, with_kingdom]):
        with pytest.raises(InputError, match="--ranks"):
            read(records(*(f"x {lineage}" for lineage in unusual)))


YEAST = "Eukaryota;Amorphea;Fungi;Dikarya;Ascomycota;Saccharomycetes;Saccharomycetidae;Pichia"
SILVA = records(
    f"A1.1.1500 {BACILLUS};Oryza sativa",
    "A2.1.1500 Bacteria;Cyanobacteria;Cyanobacteriia;Chloroplast;Zea mays",
    f"A3.1.1800 {YEAST};Pichia alba",
    f"A4.1.1800 {YEAST};uncultured fungus",
    "A5.1.1800 Eukaryota;Archaeplastida;Magnoliophyta;Zea mays",
)


@pytest.mark.parametrize("ranks", ["", ",".join(TO_GENUS)])
def test_silvas_organism_is_no_rank_and_its_clades_are_none_either(ranks, read):
    plastid = ("Bacteria", "Cyanobacteria", "Cyanobacteriia", "Chloroplast")
    yeast = {"domain": "Eukaryota", "kingdom": "Fungi", "phylum": "Ascomycota"}
    assert by_rank(read(SILVA, ranks=ranks)) == [
        BACILLUS_NAMES,
        dict(zip(TO_GENUS, plastid, strict=False)),
        *[yeast | {"class": "Saccharomycetes", "genus": "Pichia"}] * 2,
        {"domain": "Eukaryota"},
    ]


def test_silvas_own_table_gives_every_rank(read):
    ranks = {
        "": "domain",
        "Archaeplastida;": "major_clade",
        "Archaeplastida;Magnoliophyta;": "class",
    }
    table = "".join(f"Eukaryota;{path}\t7\t{rank}\t\t138\n" for path, rank in ranks.items())
    assert by_rank(read(SILVA, table))[-1] == {"domain": "Eukaryota", "class": "Magnoliophyta"}


@given(st.dictionaries(st.sampled_from(RANKS), st.text("Abé09().-'", min_size=1), min_size=1))
def test_labelled_lineages_read_back(names):
    fields = [(RANK_LABELS[rank], names[rank]) for rank in RANKS if rank in names]
    assert labelled_names(Written("tax=" + ",".join(map(":".join, fields)) + ";")) == names
    assert labelled_names(Written("; ".join(map("__".join, fields)))) == names


def test_warcup_reads_alike_in_rdp_and_sintax_form():
    rdp, sintax = (
        read_reference(ReferenceSource(public_data(f"taxonomy/warcup2_its.{form}.fasta.gz")))
        for form in ("rdp_format.first200", "sintax")
    )
    joined = tuple(tuple(name.replace(" ", "_") for name in line) for line in rdp.lineages)
    assert (rdp.ranks, joined) == (sintax.ranks, sintax.lineages[:200])
    assert rdp.residues == sintax.residues[:200]


def test_unite_in_its_own_form():
    path = public_data("taxonomy/unite10_its_500.general.fasta.gz")
    reference = read_reference(ReferenceSource(path))
    assert len(reference) == 500
    assert reference.lineages[0][-2:] == ("Abrothallus", "Abrothallus_subhalei")
