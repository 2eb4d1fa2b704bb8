"""Sequences and labels as a notebook holds them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from dendrolab.core.dataset import Labels
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError
from dendrolab.io.fasta import NamedSequence, split_header
from dendrolab.io.text import excerpt

HeldSequences = Sequences | Mapping[Any, Any] | Iterable[Any]
"""Sequences by name (a dict or a Series), Biopython records, or strings."""


def is_sequence(value: object) -> bool:
    from Bio.Seq import MutableSeq, Seq
    from Bio.SeqRecord import SeqRecord

    return isinstance(value, str | bytes | Seq | MutableSeq | SeqRecord)


def held_sequences(source: Any) -> Iterator[NamedSequence]:
    """A key names its sequence, or else a record's identifier does, or else its number from 1."""
    from Bio.SeqRecord import SeqRecord

    if isinstance(source, Sequences):
        source = dict(zip(source.ids, source.residues, strict=True))
    if isinstance(source, SeqRecord):
        source = [source]
    keyed = hasattr(source, "items")
    for number, (key, held) in enumerate(source.items() if keyed else enumerate(source, 1), 1):
        description = ""
        if isinstance(held, SeqRecord):
            description = _description(held)
            # Biopython's stand-in for a record that was given no identifier.
            key, held = key if keyed or held.id == "<unknown id>" else held.id, held.seq
        if not is_sequence(held):
            raise InputError(f"{excerpt(str(key))} is a {type(held).__name__}, not a sequence")
        letters = held.decode("latin-1") if isinstance(held, bytes) else str(held)
        yield NamedSequence(str(key), description, letters, number)


def _description(record: Any) -> str:
    """A record that was read from FASTA repeats its identifier here."""
    text = str(record.description).replace("<unknown description>", "")
    return split_header(text)[1] if text.split()[:1] == [record.id] else text


def held_labels(labels: Any, ids: Sequence[str]) -> Labels:
    """From a dict or Series by identifier, a DataFrame of levels, or a label per item in order."""
    import pandas as pd

    if not hasattr(labels, "items"):
        labels = list(labels)
        if len(labels) != len(ids):
            raise InputError(f"{len(labels):,} labels were given for {len(ids):,} items")
        labels = dict(zip(ids, labels, strict=True))
    if not isinstance(labels, pd.DataFrame):
        column = pd.Series(labels)
        labels = column.to_frame(column.name or "label")
    if pd.api.types.is_integer_dtype(labels.index) and _means_order(labels.index.tolist(), ids):
        labels = labels.set_axis(list(ids))
    if labels.index.has_duplicates:
        raise InputError(f"{labels.index[labels.index.duplicated()][0]!r} is labelled twice")
    return {
        str(level): {
            str(name): str(label) for name, label in column.dropna().items() if label != ""
        }
        for level, column in labels.convert_dtypes().items()
    }


def _means_order(numbers: list[int], ids: Sequence[str]) -> bool:
    """Whether these are a frame's row numbers, one for each item, rather than the items' names."""
    names = set(map(str, numbers))
    if len(numbers) != len(ids) or names == set(ids):
        return False
    is_unnamed = tuple(ids) == numbered_ids(len(ids))
    return is_unnamed or names.isdisjoint(ids)
