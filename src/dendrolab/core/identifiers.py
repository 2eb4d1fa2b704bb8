"""The rule that every set of items follows: each has a name of its own."""

from collections import Counter
from collections.abc import Sequence

from dendrolab.errors import InputError, name_some


def check_ids(ids: Sequence[str], expected: int) -> None:
    if len(ids) != expected:
        raise InputError(f"{len(ids):,} identifiers were given for {expected:,} items")
    if len(set(ids)) < len(ids):
        repeated = (repr(name) for name, count in Counter(ids).items() if count > 1)
        raise InputError(f"duplicate identifiers: {name_some(repeated)}")


def numbered_ids(count: int) -> tuple[str, ...]:
    """Names for items that came without any, counted from 1 as R does."""
    return tuple(str(number) for number in range(1, count + 1))
