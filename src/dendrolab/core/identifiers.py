"""The rule that every set of items follows: each has a name of its own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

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


def numbered_repeats(names: Iterable[str]) -> tuple[str, ...]:
    """Names made unique as R does it: a second `TP53` becomes `TP53.1`."""
    unique = list(names)
    taken, repeats = set(unique), Counter[str]()
    for index, name in enumerate(unique):
        if repeats[name]:
            while f"{name}.{repeats[name]}" in taken:
                repeats[name] += 1
            unique[index] = f"{name}.{repeats[name]}"
            taken.add(unique[index])
        repeats[name] += 1
    return tuple(unique)


def name_chosen(names: Sequence[str], chosen: Iterable[object]) -> str:
    """The first few names that a mask picks, for a message."""
    return name_some(map(repr, compress(names, chosen)))
