"""What `run` says of inputs that it does not take."""

import pytest

from dendrolab.errors import InputError
from dendrolab.sweep.readers.inputs import read_dataset


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('!Series_title\t"x"\n"ID_REF"\t"GSM1"\t"GSM2"\n', "GEO series matrix holds no values"),
        ("(a:1,(b:1,c:1):1);\n", "looks like a Newick"),
    ],
)
def test_a_format_with_nothing_to_cluster_is_named(tmp_path, text, named):
    (tmp_path / "file").write_text(text)
    with pytest.raises(InputError, match=named):
        read_dataset(tmp_path / "file")


@pytest.mark.parametrize("corner", ["LOCUS  ", "ID   ", "(name)"])
def test_a_table_is_not_taken_for_such_a_format(tmp_path, corner):
    (tmp_path / "file").write_text(f"{corner} x y\na 1 2\nb 3 5\nc 2 9\n")
    assert read_dataset(tmp_path / "file").data.ids == ("a", "b", "c")


def test_a_folder_is_answered_with_a_pattern(tmp_path):
    with pytest.raises(InputError, match=r"give a pattern: '.*/\*'"):
        read_dataset(tmp_path)


@pytest.mark.parametrize("start", [0, 1])
def test_row_numbers_and_gene_ids_are_neither_names_nor_values_nor_labels(write, start):
    def numbered(header, *rows):
        body = "".join(f"{number},{row}\n" for number, row in enumerate(rows, start))
        return write(f",{header}\n{body}", f"{header}.csv")

    dataset = read_dataset(
        numbered("symbol,entrez_id,a,b", "TP53,7157,1,2", "MYC,4609,7,3", "RB1,5925,3,0"),
        labels=numbered("symbol,role", "MYC,oncogene", "RB1,suppressor"),
    )
    assert (dataset.data.ids, dataset.data.columns) == (("TP53", "MYC", "RB1"), ("a", "b"))
    assert dataset.labels == {"role": {"MYC": "oncogene", "RB1": "suppressor"}}
