"""A result's groups as files for other programs."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dendrolab.align.multiple import align_group, consensus_of, profile_text
from dendrolab.core.arrays import Ints
from dendrolab.core.partition import UNASSIGNED
from dendrolab.core.record import Files
from dendrolab.core.results import LEVELS
from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError, unknown_choice
from dendrolab.io.fasta import fasta_text
from dendrolab.io.tables import tsv_rows
from dendrolab.parallel import parallel_map
from dendrolab.report.strips import spread
from dendrolab.storage.folders import ResultsFolder, Subject
from dendrolab.sweep.reuse import residues
from dendrolab.sweep.reuse.network import network_text
from dendrolab.sweep.reuse.reference import Reference
from dendrolab.sweep.reuse.settings import ExportSettings

_MOST_OTHERS = 50


@dataclass(frozen=True)
class Exported:
    level: str
    folder: Path
    files: Files
    notes: list[str]

    def __str__(self) -> str:
        names = sorted(self.files)
        what = ", ".join(names) if len(names) <= 3 else f"{len(names):,} files"
        where = self.folder / Path(names[0]).parent if len(names) > 3 else self.folder
        return f"Wrote {what} to {where}"


def export_groups(reference: Reference, settings: ExportSettings) -> Exported:
    """Write the files. Exports of other formats, levels or clusters in that folder stay."""
    facts, out = reference.facts, settings.out or settings.result / "export"
    level = settings.level or facts.headline
    if level not in facts.levels:
        raise unknown_choice("level", level, facts.levels)
    clusters = reference.clusters(level)
    if settings.cluster is not None and settings.cluster not in clusters:
        raise InputError(
            f"the {level} level has no cluster {settings.cluster}; cluster_summary.tsv lists them"
        )
    stem = level if settings.cluster is None else _stem(level, settings.cluster)
    folder = ResultsFolder(out, Subject(f"export {settings.format} {stem}", facts.name))
    if settings.format == "network":
        chosen = clusters >= 0 if settings.cluster is None else clusters == settings.cluster
        text = network_text(reference, level, np.flatnonzero(chosen), settings.threads)
        files = {f"{stem}.graphml": text}
    else:
        files = _Groups(reference, level, settings).files(stem)
    return Exported(level, out, files, folder.publish(files))


def _stem(level: str, number: int) -> str:
    return f"{level}_unassigned" if number == UNASSIGNED else f"{level}_cluster_{number}"


class _Groups:
    """The chosen groups of sequences of one level."""

    def __init__(self, reference: Reference, level: str, settings: ExportSettings) -> None:
        sequences = reference.sequences
        if sequences is None:
            raise InputError(
                f"{settings.format} needs sequences, and {reference.facts.name} was made from "
                f"{reference.facts.kind}; it can be exported as a network"
            )
        self._sequences, self._facts, self._settings = sequences, reference.facts, settings
        self._level, self._clusters = level, reference.clusters(level)
        self._levels = [reference.clusters(name) for name in reversed(LEVELS)]
        wanted = np.unique(self._clusters).tolist()
        wanted = wanted if settings.cluster is None else [settings.cluster]
        self._numbers = [n for n in wanted if n != UNASSIGNED or settings.format == "fasta"]
        if not self._numbers:
            raise InputError("sequences in no group cannot be aligned; export them as fasta")

    def files(self, stem: str) -> Files:
        numbers, threads = self._numbers, self._settings.threads
        if self._settings.format == "hmm":
            return {f"{stem}.hmm": b"".join(parallel_map(self._profile, numbers, threads=threads))}
        inside = f"{stem}/" if self._settings.cluster is None else ""
        stems = [_stem(self._level, number) for number in numbers]
        if self._settings.format == "fasta":
            texts = (fasta_text(self._sequences.take(self._members(n))) for n in numbers)
            return {f"{inside}{name}.fasta": text for name, text in zip(stems, texts, strict=True)}
        alignments, consensuses, telling = zip(
            *parallel_map(self._alignment, numbers, threads=threads), strict=True
        )
        rows = [["cluster", *residues.COLUMNS], *(row for rows in telling for row in rows)]
        return {
            **{f"{inside}{name}.afa": text for name, text in zip(stems, alignments, strict=True)},
            f"{inside}{stem}_consensus.fasta": b"".join(consensuses),
            f"{inside}{stem}_residues.tsv": tsv_rows(rows),
        }

    def _members(self, number: int) -> Ints:
        return np.flatnonzero(self._clusters == number)

    def _aligned(self, number: int) -> tuple[Sequences, int]:
        group = self._sequences.take(self._members(number))
        representative = group.ids.index(self._facts.levels[self._level].representatives[number])
        return align_group(group, representative), representative

    def _title(self, number: int) -> tuple[str, str]:
        name = re.sub(r"[^A-Za-z0-9.-]+", "_", f"{self._facts.name}_{_stem(self._level, number)}")
        return name, " ".join(self._facts.levels[self._level].names.get(number, "").split())

    def _profile(self, number: int) -> bytes:
        return profile_text(self._aligned(number)[0], *self._title(number))

    def _alignment(self, number: int) -> tuple[bytes, bytes, list[list[object]]]:
        group, representative = self._aligned(number)
        consensus, (name, description) = consensus_of(group), self._title(number)
        telling = residues.telling_residues(group, representative, consensus, self._others(number))
        return (
            fasta_text(replace(group, residues=group.aligned)),
            fasta_text(Sequences((name,), (consensus.text,), group.alphabet, (description,))),
            [[number, *row] for row in telling],
        )

    def _others(self, number: int) -> Sequences:
        """Some of the rest of the smallest larger group that holds this one, or of the set."""
        first, is_other = self._members(number)[0], self._clusters != number
        parents = [at == at[first] for at in self._levels if at[first] != UNASSIGNED]
        kin = (parent & is_other for parent in parents)
        others = np.flatnonzero(next((some for some in kin if some.sum() > 1), is_other))
        return self._sequences.take(others[spread(len(others), _MOST_OTHERS)])
