"""A setting that holds a list, for which a user may give one value."""

from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator

Item = TypeVar("Item")


def _as_tuple(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value,)


Several = Annotated[tuple[Item, ...], BeforeValidator(_as_tuple)]
