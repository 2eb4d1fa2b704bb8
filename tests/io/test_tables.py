import csv
import io
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from dendrolab.errors import InputError
from dendrolab.io import columns
from dendrolab.io.tables import cell_text, read_table, tsv
from dendrolab.sweep.readers.inputs import read_input
from dendrolab.sweep.readers.objects import read_object
from dendrolab.sweep.settings import SweepSettings

CLEAN = "gene,s1,s 2\nNA,1.5,2000\n007,-0.125,4\n1e5,3,0.5\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(params=["rows", "arrow"], autouse=True, scope="module")
def either_engine(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "arrow":
            patch.setattr(columns, "ARROW_FROM_BYTES", 0)
        yield


def check(features):
    assert features.ids == ("NA", "007", "1e5")
    assert features.columns == ("s1", "s 2")
    assert features.values.tolist() == [[1.5, 2000], [-0.125, 4], [3, 0.5]]


@pytest.mark.parametrize("name", ["table.txt", "table.gz"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("gene,", ""),
        CLEAN.replace("gene", "#OTU ID"),
        CLEAN.replace("gene,", "").replace("s 2", '"s 2"').replace(",", " "),
        CLEAN.replace("2000", '"2,000"'),
        CLEAN + "# checked,,\n",
        CLEAN + "Total,4.375,2004.5\n",
        CLEAN + "__no_feature,90000,80000\n__ambiguous,700,600\n",
        CLEAN.replace("\n", "\nN_unmapped,90000,80000\n", 1),
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "Expression,,\n,,\n\n# made today\n" + CLEAN + ",,\n# the end\n",
        "Expression, 2024\n" + CLEAN,
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS.replace("2000", "2.000,0"),
        SEMICOLONS.replace(";", "\t"),
        '"","s1","s 2"\n"NA","1,5",2000\n"007","-0,125",4\n"1e5",3,"0,5"\n',
        'gene,name,s1,s 2\nNA,"a, b\nc",1.5,2000\n007,5" x,-0.125,4\n1e5,,3,0.5\n',
        "s1,s 2,note,gene\n1.5,2000,x,NA\n-0.125,4,y,007\n3,0.5,z,1e5\n",
        "s1,gene,s 2\n1.5,NA,2000\n-0.125,007,4\n3,1e5,0.5\n",
    ],
)
def test_tables_as_people_save_them(write, content, name):
    check(read_input(write(content, name)))


def test_workbook(tmp_path):
    book = Workbook()
    book.active.append(["The data are on the next sheet."])
    sheet = book.create_sheet()
    rows = [["Title"], [], ["gene", "s1", "s 2"], ["NA", 1.5, 2000], ["007", -0.125, 4]]
    for row in [*rows, ["1e5", 3, 0.5]]:
        sheet.append([None, *row])
    book.save(tmp_path / "table.xlsx")
    check(read_input(tmp_path / "table.xlsx"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("-0.125", "high"), "line 3: 'high' is not a number"),
        (CLEAN.replace("-0.125", "1_0"), "line 3: '1_0' is not a number"),
        (CLEAN.replace("-0.125,4", "1"), "line 3: the row '007' has 2 fields"),
        (CLEAN.replace("-0.125", "1,2"), "line 3: the row '007' has 4 fields"),
        (CLEAN.replace("1e5", "NA").replace("007", "NA"), "identifier 'NA' on lines 2 and 3"),
        (CLEAN.replace("007", '"007'), "line 3: a quote is never closed"),
        ("id\tx\ty\na\t1,234\t2\nb\t3\t4\n", "line 2: '1,234' could have a decimal mark or"),
        (SEMICOLONS.replace("2000", "2.000"), "line 2: '2.000' could have a decimal mark or"),
        ("a,1.5,2\nb,3,4\nc,5,6\n", "numbers where column names are expected"),
        ("a,x,1.5,2\nb,y,3,4\nc,z,5,6\n", "numbers where column names are expected"),
        ("Dear colleague\nhere are the data\nregards\n", "not FASTA"),
        (b"PK\x03\x04 and no more", "not a readable .xlsx"),
    ],
)
def test_doubtful_tables_are_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        read_input(write(content))


def test_missing_values_are_never_zero(write):
    values = read_input(write("id,x,y,z\na,,NA,0\nb,n/a,1,NaN\n")).values
    np.testing.assert_array_equal(values, [[math.nan, math.nan, 0], [math.nan, 1, math.nan]])


def test_axis_is_stated_and_follows_the_labels(write):
    path = write(CLEAN)
    assert "3 rows were clustered" in read_input(path).notes[0]
    for features in (read_input(path, cluster="columns"), read_input(path, labelled={"s1"})):
        assert features.ids == ("s1", "s 2")
        assert features.values.tolist() == [[1.5, -0.125, 3], [2000, 4, 0.5]]
        assert "2 columns were clustered" in features.notes[0]


def test_only_the_clustered_axis_needs_distinct_names(write):
    assert len(read_input(write(CLEAN.replace("1e5", "NA")), cluster="columns")) == 2
    with pytest.raises(InputError, match="header has duplicate identifiers: 's1'"):
        read_input(write(CLEAN.replace("s 2", "s1")), cluster="columns")


def test_measurements_are_not_taken_for_names_nor_coordinates_for_samples(write):
    unnamed = read_input(write("x,y,species\n5.1,3,a\n4.9,2,a\n6.3,1,b\n"))
    assert (unnamed.ids, unnamed.columns) == (("1", "2", "3"), ("x", "y"))
    counts = "Geneid,Chr,Start,End,Strand,Length,a,b\ng1,1,5,9,+,4,7,8\ng2,2,3,8,-,5,0,1\n"
    assert read_input(write(counts)).values.tolist() == [[7, 8], [0, 1]]


@pytest.mark.parametrize(
    "annotations",
    [
        "chromosome,start_position,end_position,gene_length",
        "Chromosome/scaffold name,Gene start (bp),Gene end (bp),Gene % GC content",
        "seqnames,start,end,width",
        "chrom,txStart,txEnd,Length",
    ],
)
def test_places_on_a_genome_are_no_samples(write, annotations):
    rows = ["g1,12,59795006,59835083,40077,7,8", "g2,7,82661569,82708090,46521,0,1"]
    path = write("\n".join([f"id,{annotations},a,b", *rows]))
    for features in (
        read_input(path, cluster="columns"),
        read_object(pd.read_csv(path), SweepSettings(inputs=[path], cluster="columns")),
    ):
        assert (features.ids, features.values.tolist()) == (("a", "b"), [[7, 0], [8, 1]])
        assert annotations.replace(",", ", ") in features.notes[1]


def test_a_length_is_a_measurement_except_of_a_gene(write):
    rows = ",length,width,mass\na,5,2,9\nb,7,3,1\n"
    assert read_input(write("shell" + rows)).columns == ("length", "width", "mass")
    assert read_input(write("Geneid" + rows)).columns == ("mass",)


def test_repeated_row_names_are_numbered(write):
    path = write("gene,a,b\n1-Mar,1,2\nTP53,3,9\n1-Mar,5,6\n")
    assert read_input(path).ids == read_input(path, cluster="columns").columns
    assert read_input(path).ids == ("1-Mar", "TP53", "1-Mar.1")
    assert read_input(path).notes[1] == "Repeated row names were numbered (.1, .2): 1-Mar."


def test_infinite_values_are_missing_even_where_they_lead_a_column(write):
    features = read_input(write("gene,a,b\ng1,-Inf,2\ng2,-inf,Inf\ng3,5,6\n"))
    np.testing.assert_array_equal(features.values, [[math.nan, 2], [math.nan, math.nan], [5, 6]])
    assert "Infinite values (3)" in features.notes[1]


GCT_1_2 = "#1.2\n3\t2\nName\tDescription\ts1\ts 2\n"
GCT_1_3 = "#1.3\n3\t2\t1\t2\nid\tdose\ts1\ts 2\nhours\tna\t6\t24\nsex\tna\tF\tM\n"
GCT_ROWS = "NA\t71\t1.5\t2000\n007\t5\t-0.125\t4\n1e5\t12\t3\t0.5\n"
GEO = (
    '!Series_title\t"A 5" disk"\n'
    + '!Series_summary\t"One, two; three"\n' * 60
    + '\n!Sample_title\t"x"\t"y"\n!Sample_taxid_ch1\t"9606"\t"9606"\n!series_matrix_table_begin\n'
    + '"ID_REF"\t"s1"\t"s 2"\n"NA"\t1.5\t2000\n"007"\t-0.125\t4\n"1e5"\t3\t0.5\n'
    + "!series_matrix_table_end\n"
)


@pytest.mark.parametrize(
    "content",
    [
        GCT_1_2 + GCT_ROWS,
        GCT_1_3 + GCT_ROWS,
        "# Exported today\n" + GCT_1_3 + GCT_ROWS,
        (GCT_1_3 + GCT_ROWS).replace("\t", ",").replace("\n", ",,\r\n"),
        "#1.3\n3\t2\t0\t0\n" + CLEAN.replace(",", "\t"),
        GEO,
        GEO.replace("_end", "_end\t\t"),
    ],
)
def test_the_metadata_of_gct_and_geo_are_no_data(write, content):
    check(read_input(write(content)))


def test_a_gct_file_that_is_cut_short_is_refused(write):
    with pytest.raises(InputError, match=r"line 2: 3 rows by 2 .* but there are 2 by 2"):
        read_input(write(GCT_1_3 + GCT_ROWS.partition("1e5")[0]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["Müller", "é", "5 µM", "37°C \N{EN DASH} 2€"])
def test_excels_encodings(write, encoding, name):
    content = f"id\tx\ty\r\na\t1\t2\r\n{name}\t3\t7\r\n".encode(encoding)
    assert read_input(write(content)).ids == ("a", name)


def test_values_can_be_kept_sparse(write):
    table = read_table(write("id,x,y\na,0,2\nb,0,0\nc,3,0\n"))
    values = columns.read_columns(table, text=[0], numbers=[1, 2], sparse=True).values
    assert (values.nnz, values.toarray().tolist()) == (2, [[0, 2], [0, 0], [3, 0]])


def test_a_long_table_equals_pandas(tmp_path):
    values = np.random.default_rng(0).normal(size=(700, 30)) * 1e-3
    pd.DataFrame(values).add_prefix("s").to_csv(tmp_path / "table.csv")
    np.testing.assert_array_equal(read_input(tmp_path / "table.csv").values, values)


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", " =1", "\t=1"])
def test_text_cannot_become_a_formula(text):
    assert cell_text(text).lstrip('"').startswith("'")


@pytest.mark.parametrize("value", ["NA", "007", "1e5", "-", "-3", "a=b", "it's", -1.5e-9, -4])
def test_ordinary_values_are_written_as_they_are(value):
    assert cell_text(value) == str(value)


def test_rows_and_columns_give_the_same_table():
    expected = b"a\tb\n1\t\nNA\tx\n"
    assert tsv([{"a": 1}, {"a": math.nan, "b": "x"}]) == expected
    assert tsv({"a": [1, math.nan], "b": [None, "x"]}) == expected


names = st.text("ab1é =+-@'\"#,;\t\n", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.dictionaries(names, st.floats(allow_infinity=False), min_size=2))
def test_written_tables_read_back(write, rows):
    content = tsv({"id": list(rows), "x": list(rows.values()), "y": range(len(rows))})
    assert read_table(write(content)).columns()[0] == list(rows)
    features = read_input(write(content), kind="features")
    assert features.ids == tuple(rows)
    np.testing.assert_array_equal(features.values[:, 0], list(rows.values()))
    assert len(list(csv.reader(io.StringIO(content.decode()), "excel-tab"))) == len(rows) + 1


@given(st.lists(st.text('ab01 .,;\t"#>@-\n', max_size=14), max_size=6))
def test_any_text_is_read_or_refused_in_one_line(write, lines):
    try:
        assert len(read_input(write("\n".join(lines)))) >= 2
    except InputError as error:
        assert "input.txt" in str(error)
        assert "\n" not in str(error)
