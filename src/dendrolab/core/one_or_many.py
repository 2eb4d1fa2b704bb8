"""A setting that holds a list, for which a user may give one value."""

from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, ValidationInfo

from dendrolab.errors import InputError

Item = TypeVar("Item")


def _as_tuple(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value,)


Several = Annotated[tuple[Item, ...], BeforeValidator(_as_tuple)]


def each_once(values: tuple[Any, ...], info: ValidationInfo) -> tuple[Any, ...]:
    """A field validator that drops repeats and refuses an empty list."""
    if not values:
        raise InputError(f"{info.field_name} needs at least one value")
    return tuple(dict.fromkeys(values))
