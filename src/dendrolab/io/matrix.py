"""Square matrices of distances or scores."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import numpy as np

from dendrolab.core.arrays import Floats, Mask
from dendrolab.core.condensed import row_offsets, rows_of
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.hits import Way
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.limits import check_matrix_fits
from dendrolab.core.scores import Scores
from dendrolab.errors import InputError
from dendrolab.io.columns import check_row_names, read_columns
from dendrolab.io.numbers import is_number
from dendrolab.io.tables import Table, cell_text, number_text, tsv_rows
from dendrolab.io.text import FilePath, excerpt

ROUNDING = 1e-6
"""Differences up to this share of the largest value count as rounding noise."""

_RULES = {"max": "the larger", "upp": "the upper triangle's", "mean": "the mean"}
_SAMPLED_ITEMS = 200
_CLEAR_TREND = 0.3
# Programs that measure average nucleotide identity report nothing below this percentage.
_LEAST_ANI = 70


def names_match(table: Table) -> bool:
    """Whether the first rows are named after columns, as in a labelled square matrix."""
    columns = set(map(_loose, table.header[1:]))
    rows = [_loose(cells[0]) for _, cells in table.sample]
    return bool(rows) and columns.issuperset(rows) and not _is_unlabelled(table)


def _is_unlabelled(table: Table) -> bool:
    return all(map(is_number, table.header))


def _loose(name: str) -> str:
    """R turns the column `1-a` into `X1.a` and leaves the row's name alone."""
    return re.sub(r"^x(?=[\d._])", "", re.sub(r"\W", ".", name.lower()))


def read_square(table: Table) -> tuple[tuple[str, ...], Floats]:
    """The identifiers and the values, with the columns in the order of the rows."""
    check_matrix_fits(table.path, table.width - 1, squares=2.5)
    if _is_unlabelled(table):
        square = read_columns(table.without_header(), text=(), numbers=range(table.width)).values
        ids = numbered_ids(len(square))
    else:
        columns = read_columns(table, text=[0], numbers=range(1, table.width), ragged=True)
        ids, square = columns.texts(0), columns.values
        check_row_names(table, 0, ids)
    if len(ids) != square.shape[1]:
        raise InputError(
            f"{table.path}: a matrix must be square, but this has {len(ids):,} rows and "
            f"{square.shape[1]:,} columns; if it holds measurements, give --kind features"
        )
    for key in (str, _loose):
        places = {key(name): place for place, name in enumerate(table.header[1:])}
        order = [places.get(key(name), -1) for name in ids]
        if sorted(order) == list(range(len(ids))):
            return ids, square if order == sorted(order) else square[:, order]
    return ids, square


def resembles_matrix(features: Features) -> bool:
    """Whether a table's two axes share most names, or its values are square and symmetric."""
    values = features.values
    shared = set(features.ids).intersection(features.columns)
    if 2 * sum(not name.isdigit() for name in shared) > min(values.shape):
        return True
    if values.shape[0] != values.shape[1] or (len(values) < 4 and np.ptp(values.diagonal())):
        return False
    noise = ROUNDING * np.nanmax(np.abs(values), initial=0)
    one_triangle = not (np.triu(values).any() and np.tril(values).any())
    return one_triangle or not (np.abs(values - values.T) > noise).any()


def from_square(
    path: FilePath,
    ids: tuple[str, ...],
    square: Floats,
    *,
    kind: Literal["distances", "hits"] | None = None,
    way: Way = "max",
) -> Dissimilarity | Scores:
    """Distances, or scores if `kind` is "hits". Without `kind`, doubtful values are refused."""
    if len(ids) < 2:
        raise InputError(f"{path}: at least two items are needed")
    if kind != "hits" and _holds_identities(square, by_range=kind is None):
        return from_listed(path, ids, square, identities=True, way=way)
    values, notes = _joined_triangles(square, way)
    diagonal = np.nan_to_num(square.diagonal())
    if kind == "hits":
        values = np.nan_to_num(values, posinf=np.inf)
    _check_values(path, ids, values)
    if kind == "hits":
        return Scores(ids, values, diagonal if diagonal.any() else None, notes=tuple(notes))

    hollow = np.abs(diagonal).max() <= ROUNDING * values.max()
    sample = _sample(values, len(ids))
    trend = _distance_trend(sample)
    # Some scripts write 1 - 0 on the diagonal of distances; only clear evidence overrules it.
    clear = trend > _CLEAR_TREND and len(ids) >= 20 and np.ptp(diagonal) == 0
    if kind is None and not (trend > -_CLEAR_TREND if hollow else clear):
        cause = "the values look like similarities" if hollow else "the diagonal is not 0"
        raise InputError(
            f"{path}: {cause}, so this may not be a distance matrix; give --kind hits if larger "
            "means more alike, or --kind distances if it means further apart"
        )
    if not hollow:
        notes.append("The values were read as distances, and the non-zero diagonal was ignored.")
    if _has_false_zeros(sample):
        notes.append(
            f"{np.count_nonzero(values == 0):,} pairs are at distance 0, some of them items that "
            "differ widely. If 0 stands for no hit, cluster the hit table or sequences instead."
        )
    return Dissimilarity(ids, values, tuple(notes))


def _holds_identities(square: Floats, *, by_range: bool) -> bool:
    """Percentages, as a diagonal of 100 shows or, where there is none, the range of an ANI."""
    if np.fmax.reduce(square, axis=None) > 100 or (square < 0).any():
        return False
    own = square.diagonal()[~np.isnan(square.diagonal())]
    if own.size or not by_range:
        return bool(own.size and (own == 100).all())
    step = len(square) // _SAMPLED_ITEMS + 1
    sample = np.nan_to_num(np.fmax(square[::step, ::step], square[::step, ::step].T))
    sample = np.maximum(sample, _LEAST_ANI * (1 - np.eye(len(sample))))
    return resembles_ani(square) and _distance_trend(sample) < _CLEAR_TREND


def resembles_ani(values: Floats) -> bool:
    """Whether these are all high percentages, but for the 0 or NaN of a pair not reported."""
    listed = values[values > 0]
    return bool((listed % 1).any() and listed.min() >= _LEAST_ANI and listed.max() <= 100)


def from_listed(
    path: FilePath, ids: tuple[str, ...], square: Floats, *, identities: bool, way: Way
) -> Dissimilarity:
    """Distances from a program that leaves out (as NaN) the pairs too far apart to report."""
    if len(ids) < 2:
        raise InputError(f"{path}: at least two items are needed")
    if identities:
        square = np.where(square == 0, np.nan, square)
    values, notes = _joined_triangles(square, way, zeros_are_blank=False)
    if identities:
        highest = np.fmax.reduce(square, axis=None)
        if highest > 100:
            raise InputError(f"{path}: an identity of {highest:g} is more than 100%")
        values = 1 - values / (100 if highest > 1 else 1)
        notes.insert(0, "The values were read as identities; a distance is the share that differs.")
    else:
        notes.insert(0, "The values were read as distances.")
    unlisted = np.isnan(values)
    if unlisted.all():
        raise InputError(f"{path}: no pair of different items has a value")
    if unlisted.any():
        notes.append(_fill_unlisted(values, unlisted))
    return Dissimilarity(ids, values, tuple(notes))


def _fill_unlisted(values: Floats, unlisted: Mask) -> str:
    """Such a pair is at least as far apart as any listed, and unrelated if nothing links it."""
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial.distance import squareform

    furthest = float(np.fmax.reduce(values, initial=0))
    unrelated = 1 if furthest <= 1 else 2 * furthest
    _, parts = connected_components(squareform(~unlisted), directed=False)
    values[unlisted] = furthest
    for item, row in enumerate(rows_of(values, len(parts))):
        row[parts[item + 1 :] != parts[item]] = unrelated
    return (
        f"{np.count_nonzero(unlisted):,} of {values.size:,} pairs have no value. They were put at "
        f"the largest distance given, {furthest:.3g}, or at {unrelated:.3g} if no chain of pairs "
        "links them."
    )


def _joined_triangles(
    square: Floats, way: Way, *, zeros_are_blank: bool = True
) -> tuple[Floats, list[str]]:
    rows = range(len(square))
    upper = np.concatenate([square[row, row + 1 :] for row in rows])
    lower = np.concatenate([square[row + 1 :, row] for row in rows])
    # A triangle that is left out may be blank or all zeros.
    for one, other in ((upper, lower), (lower, upper)):
        np.copyto(one, other, where=np.isnan(one) | (zeros_are_blank and not one.any()))
    noise = ROUNDING * np.fmax.reduce(upper, initial=0)
    with np.errstate(invalid="ignore"):
        unequal = np.count_nonzero(np.abs(upper - lower) > noise)
    notes = []
    if unequal:
        notes.append(
            f"The matrix is not symmetric in {unequal:,} of {upper.size:,} pairs; each takes "
            f"{_RULES[way]} of its two values (way {way})."
        )
    if way != "upp":
        upper = np.maximum(upper, lower, out=upper) if way == "max" else (upper + lower) / 2
    upper[(upper < 0) & (upper >= -noise)] = 0
    return upper, notes


def _check_values(path: FilePath, ids: Sequence[str], values: Floats) -> None:
    usable = (values >= 0) & (values < np.inf)
    if usable.all():
        return
    position = int(np.argmin(usable))
    offsets = row_offsets(len(ids))
    first = int(np.argmax(position - offsets < len(ids)))
    second = position - offsets[first]
    found = "missing" if np.isnan(values[position]) else f"{values[position]:g}"
    raise InputError(
        f"{path}: the value for {excerpt(ids[first])} and {excerpt(ids[second])} is {found}; a "
        "matrix needs a number of 0 or more for each pair (for measurements, give --kind features)"
    )


def may_be_distances(scores: Scores, *, listed: Floats) -> bool:
    """Whether the `listed` values, with no self scores to go by, could as well be distances."""
    values = scores.values
    if scores.self_scores is not None:
        return False
    # A search lists no pair that scores next to nothing, and seldom every pair.
    is_complete = bool(values.all())
    trend = _distance_trend(_sample(values, len(scores))) if is_complete else -1
    return bool(listed.min() <= 1 or trend > -_CLEAR_TREND)


def _sample(values: Floats, items: int) -> Floats:
    """The square matrix of evenly spaced items, with a diagonal of 0."""
    chosen = np.arange(0, items, items // _SAMPLED_ITEMS + 1)
    low, high = np.minimum.outer(chosen, chosen), np.maximum.outer(chosen, chosen)
    return np.where(low == high, 0, values[row_offsets(items)[low] + high])


def _distance_trend(square: Floats) -> float:
    """Near 1 for distances and near -1 for similarities; 0 when there is too little to tell.

    Two items are alike when their values against all the others are. This is the correlation of
    each pair's own value with how much the two differ against the others.
    """
    square = square / (square.max() or 1)
    norms = (square**2).sum(axis=1)
    apart = norms[:, None] + norms - 2 * square @ square.T - 2 * square**2
    pairs = np.triu_indices(len(square), 1)
    own, apart = square[pairs], np.sqrt(np.maximum(apart[pairs], 0))
    if len(square) < 10 or not np.ptp(own) or not np.ptp(apart):
        return 0.0
    return float(np.corrcoef(own, apart)[0, 1])


def _has_false_zeros(square: Floats) -> bool:
    """Items at distance 0 should be equally far from every other item."""
    return any(np.abs(square[row == 0] - row).max() > square.max() / 2 for row in square)


def square_rows(values: Floats, diagonal: Floats) -> Iterator[Floats]:
    """The rows of the square form of condensed values, one at a time."""
    items = len(diagonal)
    starts = row_offsets(items)
    for item, start in enumerate(starts):
        later = values[start + item + 1 : start + items]
        yield np.concatenate([values[starts[:item] + item], diagonal[item : item + 1], later])


def matrix_lines(ids: Sequence[str], rows: Iterable[Floats]) -> Iterator[bytes]:
    """A labelled square matrix, tab-separated, with every digit of each value."""
    yield tsv_rows([["query", *ids]])
    for name, row in zip(ids, rows, strict=True):
        yield ("\t".join([cell_text(name), *map(number_text, row.tolist())]) + "\n").encode()
