"""Any input of a sweep that is in memory, read by the rules for the same data in a file."""

from collections.abc import Collection, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_integer_dtype, is_numeric_dtype

from dendrolab.core.dataset import Data
from dendrolab.core.dissimilarity import as_dissimilarity
from dendrolab.core.identifiers import check_ids, numbered_ids
from dendrolab.core.scores import Scores
from dendrolab.errors import InputError
from dendrolab.io import matrix
from dendrolab.io.fasta import clean_records
from dendrolab.io.held import held_sequences, is_sequence
from dendrolab.io.tables import ID_HEADING
from dendrolab.sweep.readers.annotations import annotation_columns
from dendrolab.sweep.readers.features import features_of
from dendrolab.sweep.readers.inputs import read_input
from dendrolab.sweep.settings import SweepSettings

_ORIGIN = "the data"


def read_object(held: Any, settings: SweepSettings, labelled: Collection[str] = ()) -> Data:
    """The items in the order held. `labelled` identifiers pick a table's axis."""
    if isinstance(held, Data):
        return held
    if isinstance(held, Iterator):
        held = list(held)
    if hasattr(held, "obs_names"):  # AnnData
        held = held.to_df()
    elif hasattr(held, "toarray"):
        held = held.toarray()
    if isinstance(held, pd.DataFrame):
        return _from_frame(held, settings, labelled)
    if is_sequence(held) or not hasattr(held, "__iter__"):
        raise InputError(f"cannot find groups in one {type(held).__name__}; give several items")
    first = next((value for _, value in _entries(held)), None)
    if first is None:
        raise InputError("the data are empty")
    if is_sequence(first):
        return _from_sequences(held, settings)
    if isinstance(held, dict):
        return _from_frame(_frame_of(held), settings, labelled)
    return _from_array(held, settings)


def _entries(held: Any) -> Iterator[tuple[Any, Any]]:
    return iter(held.items() if hasattr(held, "items") else enumerate(held))


def _from_sequences(held: Any, settings: SweepSettings) -> Data:
    if settings.kind not in (None, "protein", "dna"):
        raise InputError(f"these are sequences, so kind cannot be {settings.kind!r}")
    records, ids = held_sequences(held), settings.ids or "full"
    return clean_records(records, _ORIGIN, alphabet=settings.kind, ids=ids, first=settings.first)


def _frame_of(rows: dict[Any, Any]) -> pd.DataFrame:
    try:
        return pd.DataFrame.from_dict(rows, orient="index")
    except (TypeError, ValueError) as error:
        raise InputError(f"a dict must hold sequences or rows of numbers: {error}") from None


def _from_array(held: Any, settings: SweepSettings) -> Data:
    try:
        values = np.asarray(held, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"the data are neither sequences nor numbers: {error}") from None
    if values.ndim == 1 and settings.kind != "features":
        if hasattr(held, "items"):
            raise InputError("a Series of numbers is one feature; give it as series.to_frame()")
        d = as_dissimilarity(values)
        return Scores(d.ids, d.values, None) if settings.kind == "hits" else d
    if values.ndim > 2:
        raise InputError(f"an array needs one or two dimensions, not {values.ndim}")
    frame = pd.DataFrame(values)
    frame.index += 1
    frame.columns += 1  # type: ignore[operator]
    return _from_frame(frame, settings, ())


def _from_frame(frame: pd.DataFrame, settings: SweepSettings, labelled: Collection[str]) -> Data:
    if frame.empty:
        raise InputError("the data are empty")
    frame = frame.infer_objects()
    if _is_hit_table(frame, settings):
        return _from_hit_table(frame, settings)
    frame = _indexed_by_id(frame)
    rows, headings = tuple(map(str, frame.index)), tuple(map(str, frame.columns))
    annotations = annotation_columns((str(frame.index.name or ""), *headings))
    measured = [
        is_numeric_dtype(dtype) and column not in annotations
        for column, dtype in enumerate(frame.dtypes, 1)
    ]
    if not any(measured):
        raise InputError(
            "the DataFrame has no column of numbers; for sequences, give their column as a Series"
        )
    _refuse_spoilt_numbers(frame)
    values = np.array(frame.loc[:, measured].to_numpy(np.float64, na_value=np.nan), order="C")
    kind = settings.kind
    if kind == "protein" or kind == "dna":
        raise InputError(f"these are numbers, so kind cannot be {kind!r}")
    # Rows and columns that are both merely numbered match by chance.
    same_names = all(measured) and sorted(rows) == sorted(headings)
    is_named = not is_integer_dtype(frame.columns)
    if kind != "features" and (kind or (same_names and (is_named or _is_symmetric(values)))):
        if values.shape[0] != values.shape[1]:
            raise InputError(f"a matrix must be square, but its shape is {values.shape}")
        check_ids(rows, len(rows))
        if same_names and rows != headings:
            values = values[:, pd.Index(headings).get_indexer(pd.Index(rows))]
        return matrix.from_square(_ORIGIN, rows, values, kind=kind, way=settings.way)
    names = np.array(headings, dtype=object)
    features = features_of(
        rows,
        tuple(names[measured]),
        values,
        names[~np.array(measured)],
        cluster=settings.cluster,
        labelled=labelled,
    )
    if kind is None and matrix.resembles_matrix(features):
        raise InputError(
            "this looks like a distance matrix whose rows and columns are not named alike; "
            "give kind='distances' or kind='features'"
        )
    return features


def _is_symmetric(square: Any) -> bool:
    return bool(np.allclose(square, square.T, rtol=matrix.ROUNDING, equal_nan=True))


def _indexed_by_id(frame: pd.DataFrame) -> pd.DataFrame:
    """As `read_csv` leaves a table, its identifiers are in the first column and not the index."""
    if frame.index.name is not None or not is_integer_dtype(frame.index):
        return frame
    heading, first = str(frame.columns[0]), frame.iloc[:, 0]
    is_headed = ID_HEADING.fullmatch(heading) or heading == "Unnamed: 0"
    is_names = not is_numeric_dtype(first) and first.is_unique
    if is_names or (is_headed and not is_float_dtype(first) and not is_bool_dtype(first)):
        return frame.iloc[:, 1:].set_axis(pd.Index(first))
    return frame


def _refuse_spoilt_numbers(frame: pd.DataFrame) -> None:
    """One stray word makes pandas hold a whole column as text, which must not vanish unseen."""
    for heading, column in frame.select_dtypes(["object", "string"]).items():
        present = column.dropna()
        is_number = pd.to_numeric(present, errors="coerce").notna()
        if is_number.sum() > len(present) / 2:
            example = (present if is_number.all() else present[~is_number]).iloc[0]
            raise InputError(
                f"the column {heading!r} holds numbers as text, such as {example!r}; "
                "convert it with pandas.to_numeric, or drop it"
            )


def _is_hit_table(frame: pd.DataFrame, settings: SweepSettings) -> bool:
    if frame.shape[1] < 3 or settings.kind not in (None, "hits", "distances"):
        return False
    queries, subjects = frame.iloc[:, 0], frame.iloc[:, 1]
    if is_numeric_dtype(queries) or is_numeric_dtype(subjects):
        return False
    return bool(settings.kind) or (not queries.is_unique and bool(queries.isin(subjects).any()))


def _from_hit_table(frame: pd.DataFrame, settings: SweepSettings) -> Data:
    """Which column is the score, and in what unit, is for the reader of files to tell."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "hits.tsv")
        frame.to_csv(path, sep="\t", index=False, header=not is_integer_dtype(frame.columns))
        try:
            return read_input(
                path, kind=settings.kind, ids=settings.ids or "full", way=settings.way
            )
        except InputError as error:
            raise InputError(str(error).replace(str(path), _ORIGIN)) from None


def known_numbers(held: Any, ids: tuple[str, ...]) -> list[int] | None:
    """The identifiers as integers, if that is how the user knows the items."""
    if isinstance(held, pd.DataFrame | pd.Series | dict):
        keys = [*held.keys(), *getattr(held, "index", ())]
        known = {str(key) for key in keys if pd.api.types.is_integer(key)}
    else:
        known = set(numbered_ids(len(ids)))
    return list(map(int, ids)) if known.issuperset(ids) else None
