"""Files for other programs: FASTA per cluster, and annotations for iTOL."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from dendrolab.core.partition import UNASSIGNED
from dendrolab.core.record import Files
from dendrolab.core.sequences import Sequences
from dendrolab.io.fasta import fasta_text
from dendrolab.report.strips import Strip
from dendrolab.sweep.report.levels import Level

MOST_FASTA_FILES = 200
_BREAKS = re.compile(r"[\t\r\n]")


def fasta_files(sequences: Sequences, level: Level) -> Files:
    """A file per cluster, up to a limit, and one each for the rest and the representatives."""
    largest, rest = level.clusters[:MOST_FASTA_FILES], level.clusters[MOST_FASTA_FILES:]
    item_of = {name: item for item, name in enumerate(sequences.ids)}
    representatives = [item_of[cluster.representative] for cluster in level.clusters]
    parts = {f"cluster_{cluster.number}": sequences.take(cluster.members) for cluster in largest}
    parts["representatives"] = _with_clusters(sequences, level, representatives)
    parts["smaller_clusters"] = _with_clusters(
        sequences, level, [item for cluster in rest for item in cluster.members]
    )
    parts["unassigned"] = sequences.take(np.flatnonzero(level.partition.clusters == UNASSIGNED))
    return {f"fasta/{name}.fasta": fasta_text(part) for name, part in parts.items() if len(part)}


def _with_clusters(sequences: Sequences, level: Level, items: Sequence[int]) -> Sequences:
    """The chosen sequences, each with its cluster at the end of its header."""
    part = sequences.take(items)
    numbered = zip(part.descriptions or [""] * len(part), items, strict=True)
    clusters = level.partition.clusters
    return replace(
        part, descriptions=tuple(f"{text} cluster={clusters[i]}" for text, i in numbered)
    )


def itol_files(ids: Sequence[str], levels: Iterable[Strip], labels: Iterable[Strip]) -> Files:
    """A colour strip per level and per column of labels, to drop onto a tree in iTOL."""
    files = {f"itol/{strip.name}.txt": _colour_strip(ids, strip) for strip in levels}
    for number, strip in enumerate(labels, 1):
        name = re.sub(r"[^A-Za-z0-9]+", "_", strip.name)[:40]
        files[f"itol/labels_{number}_{name}.txt"] = _colour_strip(ids, strip)
    return files


def _colour_strip(ids: Sequence[str], strip: Strip) -> bytes:
    names, colours = zip(*strip.legend(), strict=True)
    rows = [
        ["DATASET_COLORSTRIP"],
        ["SEPARATOR TAB"],
        ["DATASET_LABEL", strip.name],
        ["COLOR", colours[0]],
        ["LEGEND_TITLE", strip.name],
        ["LEGEND_SHAPES", *["1"] * len(names)],
        ["LEGEND_COLORS", *colours],
        ["LEGEND_LABELS", *names],
        ["DATA"],
        *(
            [name, strip.colours[code], strip.classes[code]]
            for name, code in zip(ids, strip.codes.tolist(), strict=True)
        ),
    ]
    # iTOL knows no quoting, and its names must match the tree's exactly.
    lines = ("\t".join([_BREAKS.sub(" ", cell) for cell in row]) + "\n" for row in rows)
    return "".join(lines).encode()
