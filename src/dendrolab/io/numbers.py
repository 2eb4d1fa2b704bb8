"""Numbers as spreadsheets write them, with a decimal point or comma and grouped thousands."""

import math
import re
from collections.abc import Iterable

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "-", ".", "?"})

_INFINITE = re.compile(r"[-+\N{MINUS SIGN}]?inf(?:inity)?", re.IGNORECASE)
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9][0-9]{{0,2}}(?:[{other}'\u2019\s][0-9]{{3}})+|[0-9]+)(?:[{mark}][0-9]*)?"
        rf"|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that fits it: two for `1,234`, none for text."""
    cell = cell.replace("\N{MINUS SIGN}", "-")
    return {
        mark: float(re.sub(rf"[^-+0-9eE{mark}]", "", cell).replace(",", "."))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(cell)
    }


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return bool(readings(cell))


def is_infinite(cell: str) -> bool:
    """Whether the cell is what R and NumPy write for the log of 0, or for a division by it."""
    return bool(_INFINITE.fullmatch(cell))


def is_text(cell: str) -> bool:
    """Whether the cell is neither a number nor a mark for a missing one."""
    return cell.lower() not in MISSING and not is_number(cell) and not is_infinite(cell)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first cell that can be read in only one way, if there is one."""
    for cell in cells:
        if ("." in cell or "," in cell) and len(marks := readings(cell)) == 1:
            return next(iter(marks))
    return None


def parse_number(cell: str, mark: str | None) -> float:
    """A finite value, or NaN for a missing one; `ValueError` says why it is neither."""
    if cell.lower() in MISSING:
        return math.nan
    values = readings(cell)
    if not values:
        raise ValueError("is not a number")
    if len(set(values.values())) > 1 and mark != "." and (mark is None) == ("," in cell):
        raise ValueError(
            "could have a decimal mark or a thousands separator; "
            "save the numbers with a decimal point and no separators"
        )
    value = values.get(mark or ".", next(iter(values.values())))
    if math.isinf(value):
        raise ValueError("is too large")
    return value
