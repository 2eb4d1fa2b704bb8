"""One data set made of many files of sequences, such as a proteome for each genome."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from dendrolab.core.dataset import Dataset, Labels, kind_of
from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError, name_some
from dendrolab.io.labels import match_labels, read_labels


def pool_datasets(name: str, members: Sequence[Dataset], labels: Path | None = None) -> Dataset:
    """An item keeps its identifier unless two members have it; then it is `member|identifier`.

    `labels` are for the whole pool, under those identifiers, in place of the members' own.
    """
    members = sorted(members, key=lambda member: member.name)
    parts = [_sequences_of(member, like=members[0]) for member in members]
    uses = Counter(chain(*(part.ids for part in parts)))
    sources: dict[str, str] = {}
    known: Labels = {}
    for member, part in zip(members, parts, strict=True):
        renamed = {old: f"{member.name}|{old}" if uses[old] > 1 else old for old in part.ids}
        if taken := sorted(sources.keys() & renamed.values()):
            raise InputError(f"{member.source}: another file has the identifier {name_some(taken)}")
        sources |= dict.fromkeys(renamed.values(), member.name)
        for column, label_of in member.labels.items():
            known.setdefault(column, {}).update((renamed[old], x) for old, x in label_of.items())

    notes = [f"{one.name}: {note}" for one in members for note in one.data.notes]
    if repeated := [repr(old) for old, count in uses.items() if count > 1]:
        notes.append(
            f"Identifiers that several files have are written as file|identifier: "
            f"{name_some(repeated, 3)}."
        )
    if labels:
        known, on_labels = match_labels(read_labels(labels, sources), list(sources), labels)
        notes += on_labels
    if len(sources) < 2:
        raise InputError(f"{members[0].source}: there is one sequence; at least two are needed")
    data = replace(_joined(tuple(sources), parts), notes=tuple(notes))
    digests = "".join(f"{member.digest}  {member.name}\n" for member in members)
    digest = hashlib.sha256(digests.encode()).hexdigest()
    files = name_some(Path(member.source).name for member in members)
    return Dataset(name, data, files, digest, known, sources)


def _sequences_of(member: Dataset, *, like: Dataset) -> Sequences:
    kind = kind_of(member.data)
    if not isinstance(member.data, Sequences):
        raise InputError(f"{member.source}: only sequences can be pooled, and this is {kind} input")
    if kind != kind_of(like.data):
        raise InputError(
            f"{member.source} holds {kind} sequences, but {like.source} holds "
            f"{kind_of(like.data)}; pool one kind, or give --kind if one was misread"
        )
    return member.data


def _joined(ids: tuple[str, ...], parts: Sequence[Sequences]) -> Sequences:
    descriptions = tuple(chain(*(part.descriptions or [""] * len(part) for part in parts)))
    aligned = tuple(chain(*(part.aligned for part in parts)))
    is_alignment = len(aligned) == len(ids) and len(set(map(len, aligned))) == 1
    return Sequences(
        ids,
        tuple(chain(*(part.residues for part in parts))),
        parts[0].alphabet,
        descriptions if any(descriptions) else (),
        aligned if is_alignment else (),
    )
