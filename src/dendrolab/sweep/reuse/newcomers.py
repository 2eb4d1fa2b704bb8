"""Reading new items, as the result's own were read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from dendrolab.core.dataset import Data, kind_of
from dendrolab.core.features import Features
from dendrolab.core.identifiers import name_chosen
from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError
from dendrolab.sweep.readers.inputs import read_input
from dendrolab.sweep.readers.objects import read_object
from dendrolab.sweep.reuse.reference import Facts
from dendrolab.sweep.settings import SweepSettings

_READING: tuple[str, ...] = ("kind", "ids", "cluster")
_WORDS = {
    "protein": "proteins",
    "dna": "DNA",
    "features": "a table of measurements",
    "hits": "a table of hits",
    "distances": "distances",
}


def read_newcomers(new: Any, facts: Facts) -> Sequences | Features:
    """From a path or from memory. A table gets the result's features, in their order."""
    if facts.kind in ("hits", "distances"):
        raise InputError(
            f"{facts.name} was made from {_WORDS[facts.kind]}, so there is nothing to compare new "
            "items with; run it on the sequences or the measurements"
        )
    new = list(new) if isinstance(new, Iterator) else new
    data = _read_table(new, facts) if facts.kind == "features" else _read(new, facts.settings)
    if kind_of(data) != facts.kind or not isinstance(data, Sequences | Features):
        held, given = _WORDS[facts.kind], _WORDS[kind_of(data)]
        raise InputError(f"{facts.name} holds {held}, but the new items are {given}")
    return _with_columns_of(data, facts) if isinstance(data, Features) else data


def _read(new: Any, settings: Mapping[str, Any]) -> Data:
    options = {name: settings[name] for name in _READING if name in settings}
    if isinstance(new, str | PathLike):
        return read_input(new, **options, alone=True)
    return read_object(new, SweepSettings.from_options({"inputs": "data", **options}))


def _read_table(new: Any, facts: Facts) -> Data:
    """Whichever way round has the result's features, the run's own way first."""
    for axis in dict.fromkeys([facts.settings.get("cluster", "rows"), "rows", "columns"]):
        with suppress(InputError):
            table = _read(new, {"kind": "features", "cluster": axis})
            if isinstance(table, Features) and 2 * len(
                set(table.columns) & set(facts.columns)
            ) >= len(set(facts.columns)):
                return table
    # This shows what the input is instead, or what is wrong with it.
    return _read(new, {"cluster": facts.settings.get("cluster")})


def _with_columns_of(new: Features, facts: Facts) -> Features:
    place_of = {key: place for place, key in enumerate(_counted(new.columns))}
    places = np.array([place_of.get(key, -1) for key in _counted(facts.columns)])
    lacking = places < 0
    names = name_chosen(facts.columns, lacking)
    if lacking.mean() > 0.5:
        raise InputError(f"the new table lacks most of the features of {facts.name}: {names}")
    values = np.where(lacking, np.nan, new.values[:, places])
    # The reader's first note says which way the table was clustered.
    notes = list(new.notes[1:])
    if lacking.any():
        notes.append(f"Features that the new table lacks were taken as missing values: {names}.")
    return replace(new, columns=tuple(facts.columns), values=values, notes=tuple(notes))


def _counted(names: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Features of one name are matched in their order."""
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name, seen[name]
