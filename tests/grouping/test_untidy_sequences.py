"""Sequences as people have them: cut short, masked, tagged, circular or barely different."""

import numpy as np
import pytest

from dendrolab import find_groups
from dendrolab.validate.agreement import adjusted_rand, with_singletons

TAG = "MGSSHHHHHHSSGLVPRGSHM"


def clusters_of(residues):
    return find_groups(residues).clusters["cluster"].to_numpy()


def three_groups(simulator, length, between=0.12, within=0.02):
    roots = simulator.family(3, between, simulator.stranger(length))
    return [member for root in roots for member in simulator.family(8, within, root)]


def cut_short(row, random):
    start = random.integers(len(row) // 2)
    return row[start : start + len(row) // 2]


def masked(row, random):
    start = random.integers(len(row) - 150)
    return row[:start] + "N" * 150 + row[start + 150 :]


def opened_elsewhere(row, random):
    start = random.integers(len(row))
    return row[start:] + row[:start]


def other_strand(row, _):
    return row[::-1].translate(str.maketrans("ACGT", "TGCA"))


@pytest.mark.parametrize("damage", [cut_short, masked, opened_elsewhere, other_strand])
def test_what_half_of_the_genes_lack_forms_no_group(genes, damage):
    rows = three_groups(genes, 900)
    rows[::2] = [damage(row, genes.random) for row in rows[::2]]
    assert adjusted_rand(np.arange(24) // 8, clusters_of(rows)) == 1


def test_two_genes_of_a_genome_join_through_it(genes):
    rows = three_groups(genes, 1500)
    rows[0::4], rows[1::4] = [row[:500] for row in rows[0::4]], [row[900:] for row in rows[1::4]]
    assert adjusted_rand(np.arange(24) // 8, clusters_of(rows)) == 1


def test_pieces_are_flagged_and_short_proteins_are_not(proteins, tmp_path):
    rows = [
        *proteins.family(8, 0.1, proteins.stranger(400)),
        *proteins.family(6, 0.1, proteins.stranger(60)),
    ]
    named = {f"whole{number}": row for number, row in enumerate(rows)}
    named |= {f"piece{n}": rows[n][70 * n : 70 * n + 110] for n in range(5)}
    groups = find_groups(named)
    assert groups.clusters["cluster"].value_counts().tolist() == [13, 6]
    groups.save(tmp_path)
    flags = [line.split("\t") for line in (tmp_path / "flags.tsv").read_text().splitlines()]
    assert [row[1] for row in flags if row[0] == "fragments"] == [f"piece{n}" for n in range(5)]


@pytest.mark.parametrize("attach", [lambda row: TAG + row, lambda row: row + TAG[::-1]])
def test_a_shared_tag_joins_nothing(proteins, attach):
    rows = [m for _ in range(4) for m in proteins.family(6)] + [
        proteins.stranger() for _ in range(8)
    ]
    rows[::2] = map(attach, rows[::2])
    groups = find_groups(rows)
    found = with_singletons(groups.clusters["cluster"].to_numpy())
    assert adjusted_rand([*np.arange(24) // 6, *range(4, 12)], found) == 1
    assert any("16 sequences start or end in a tag" in note for note in groups.notes)


def test_a_conserved_start_is_no_tag(proteins):
    rows = [TAG + row for row in proteins.family(10)]
    assert not any("tag" in note for note in find_groups(rows).notes)


def test_peptides_of_nine_residues(proteins):
    rows = [m for _ in range(4) for m in proteins.family(6, 0.08, proteins.stranger(9))]
    assert adjusted_rand(np.arange(24) // 6, with_singletons(clusters_of(rows))) == 1


def test_alleles_of_one_gene_are_one_group_whatever_their_length(proteins):
    rows = proteins.family(36, 0.004, proteins.stranger(290))
    rows[:12] = [row[:180] + "PNKDDKY" + row[180:] for row in rows[:12]]
    rows[12:18] = [row[:100] + row[102:] for row in rows[12:18]]
    assert (clusters_of(rows) == 1).all()


def test_the_same_order_of_compositions_is_no_kinship(proteins):
    stretches = ["KE", "ILVF", "GSP", "NDQ", "AT", "RHYW"]
    choose = proteins.random.choice

    def patchy():
        return [
            "".join(choose(list(choose(stretches)) * 4 + proteins.letters, 20)) for _ in range(20)
        ]

    originals = [patchy() for _ in range(30)]
    rows = [m for windows in originals for m in proteins.family(2, 0.1, "".join(windows))]
    rows += ["".join(map(proteins.shuffle, windows)) for windows in originals]
    assert np.count_nonzero(clusters_of(rows)[60:]) <= 1


def test_the_share_of_false_links_is_stated_and_lone_sequences_are_no_group(proteins):
    groups = find_groups([*proteins.family(5), *proteins.family(4), proteins.stranger()[::-1]])
    assert any("the share of false links among them is 0." in note for note in groups.notes)
    assert groups.levels["k"].tolist() == [2, 2, 2]
    assert repr(groups).startswith("Of these 10 proteins, 9 fall into 2 groups")
