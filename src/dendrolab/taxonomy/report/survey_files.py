"""A survey's tables, in the forms that `dendrolab run`, phyloseq and QIIME 2 read."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain

from dendrolab.core.record import Files
from dendrolab.errors import name_some
from dendrolab.io.tables import tsv_rows
from dendrolab.taxonomy.assignments import TABLE, Assignment, table_header, table_row
from dendrolab.taxonomy.readers.lineages import RANK_LABELS
from dendrolab.taxonomy.readers.samples import Samples
from dendrolab.taxonomy.report.survey_page import survey_page
from dendrolab.taxonomy.survey import UNASSIGNED, NamedSamples

PAGE = "survey.html"
MOST_DENSE_COUNTS = 20_000_000


def survey_files(survey: NamedSamples) -> Files:
    samples, ranks = survey.samples, survey.ranks
    assigned = list(zip(samples.ids, survey.assignments, strict=True))
    records = map(">{}\n{}\n".format, samples.ids, samples.residues)
    files = {
        PAGE: survey_page(survey, survey_notes(survey)),
        TABLE: tsv_rows(chain([table_header(ranks)], (table_row(*pair) for pair in assigned))),
        "sequences.fasta": "".join(records).encode(),
        "lineages.tsv": tsv_rows([["id", *ranks], *([key, *one.names] for key, one in assigned)]),
        "taxonomy.tsv": tsv_rows(_qiime_rows(assigned, ranks)),
        "table.biom": _biom(survey),
    }
    if _fits_a_dense_table(samples):
        rows = zip(samples.ids, samples.counts.toarray(), strict=True)
        lines = ([key, *counts.tolist()] for key, counts in rows)
        files["counts.tsv"] = tsv_rows(chain([["id", *samples.names]], lines))
    for rank in ranks:
        abundance = survey.abundance(rank)
        for folder, values in (("abundance", abundance.counts), ("shares", abundance.shares)):
            by_sample = zip(samples.names, values.round(8).tolist(), strict=True)
            table = [["sample", *abundance.taxa], *([name, *row] for name, row in by_sample)]
            files[f"{folder}/{rank}.tsv"] = tsv_rows(table)
    return files


def survey_notes(survey: NamedSamples) -> list[str]:
    samples = survey.samples
    notes = list(samples.notes)
    totals = zip(samples.names, samples.counts.sum(axis=0), strict=True)
    if empty := [name for name, total in totals if not total]:
        notes.append(f"Samples with no reads: {name_some(empty)}.")
    if not _fits_a_dense_table(samples):
        notes.append(
            "counts.tsv would be too large, so only table.biom has each sequence's counts."
        )
    return notes


def _fits_a_dense_table(samples: Samples) -> bool:
    return len(samples.ids) * len(samples.names) <= MOST_DENSE_COUNTS


def _qiime_rows(
    assigned: list[tuple[str, Assignment]], ranks: tuple[str, ...]
) -> Iterator[list[object]]:
    """As in QIIME 2, a lineage ends with its last name, whose confidence is given."""
    yield ["Feature ID", "Taxon", "Confidence"]
    for key, one in assigned:
        depth = max((at + 1 for at, name in enumerate(one.names) if name), default=0)
        lineage = "; ".join(_labelled(one, ranks)[:depth])
        yield [key, lineage or UNASSIGNED, round(one.confidence[depth - 1], 3) if depth else 0.0]


def _labelled(assignment: Assignment, ranks: tuple[str, ...]) -> list[str]:
    names = zip(ranks, assignment.names, strict=True)
    return [f"{RANK_LABELS[rank]}__{name}" for rank, name in names]


def _biom(survey: NamedSamples) -> bytes:
    """Version 1.0 of the format, which is JSON."""
    samples, counts = survey.samples, survey.samples.counts.tocoo()
    table = {
        "id": None,
        "format": "Biological Observation Matrix 1.0.0",
        "format_url": "http://biom-format.org",
        "type": "OTU table",
        "generated_by": "dendrolab",
        "date": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S"),
        "rows": [
            {"id": key, "metadata": {"taxonomy": _labelled(one, survey.ranks)}}
            for key, one in zip(samples.ids, survey.assignments, strict=True)
        ],
        "columns": [{"id": name, "metadata": None} for name in samples.names],
        "matrix_type": "sparse",
        "matrix_element_type": "int" if counts.dtype.kind == "i" else "float",
        "shape": counts.shape,
        "data": list(zip(*(part.tolist() for part in (*counts.coords, counts.data)), strict=True)),
    }
    return json.dumps(table, separators=(",", ":")).encode()
