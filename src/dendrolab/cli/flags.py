"""A command's flags, made from the settings that experiment files and Python fill too.

A field's `description` is its help, and its `title` names its value if the type says too little.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from inspect import Parameter, signature
from pathlib import Path
from types import NoneType
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

from typer import Option

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

Command = Callable[..., None]

_METAVARS = {Path: "FILE", int: "N", float: "X", str: "NAME"}


@dataclass(frozen=True)
class Flags:
    """Decorates a command, so that the settings of `flow` become its flags.

    A parameter that Typer's annotation does not describe is the setting of that name, and
    `**options` takes all others but those `without`. A flag that is not given is None. `repeatable`
    settings arrive as lists. `any_spelling` adds `--no-` forms, underscores and either case.
    """

    flow: str | None = None
    without: Collection[str] = ()
    repeatable: Collection[str] = ()
    any_spelling: bool = False

    def __call__(self, command: Command) -> Command:
        vars(command)["flags"] = self
        return command

    def added_to(self, command: Command) -> Command:
        """Only the command that runs gets its flags, as loading the settings takes time."""
        from dendrolab.core.settings import FlowSettings
        from dendrolab.runtime.workflows import settings_class

        fields = (settings_class(self.flow) if self.flow else FlowSettings).model_fields
        parameters = dict(signature(command).parameters)
        names = [
            name for name, one in parameters.items() if get_origin(one.annotation) is not Annotated
        ]
        if parameters.pop("options", None):
            # A flow's own settings come before those that all share.
            others = sorted(fields, key=FlowSettings.model_fields.__contains__)
            names.remove("options")
            names += [name for name in others if name not in (*parameters, *self.without)]
        parameters |= {name: self._parameter(name, fields[name]) for name in names}

        def with_flags(**values: Any) -> None:
            command(**values)

        keywords = [one.replace(kind=Parameter.KEYWORD_ONLY) for one in parameters.values()]
        vars(with_flags)["__signature__"] = signature(command).replace(parameters=keywords)
        with_flags.__doc__ = command.__doc__
        return with_flags

    def _parameter(self, name: str, field: "FieldInfo") -> Parameter:
        kind, is_list = _value_type(field.annotation)
        option = Option(
            *self._spellings(name, field, is_switch=kind is bool),
            help=_help(field),
            metavar=field.title or _METAVARS.get(kind),
            # A flow's settings check their own values.
            min=None if self.flow else _least(field),
            case_sensitive=not self.any_spelling,
        )
        typed = list[kind] if is_list or name in self.repeatable else kind  # type: ignore[valid-type]
        if field.is_required():
            return Parameter(name, Parameter.KEYWORD_ONLY, annotation=Annotated[typed, option])
        annotation = Annotated[typed | None, option]  # type: ignore[valid-type]
        return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)

    def _spellings(self, name: str, field: "FieldInfo", *, is_switch: bool) -> list[str]:
        names = getattr(field.validation_alias, "choices", [name])
        spellings = [one.replace("_", "-") for one in names] + list(names) * self.any_spelling
        has_opposite = is_switch and (self.any_spelling or field.default)
        return [
            f"--{one}/--no-{one}" if has_opposite else f"--{one}"
            for one in dict.fromkeys(spellings)
        ]


def _value_type(annotation: Any) -> tuple[Any, bool]:
    """The type of one value, and whether the setting holds several."""
    origin = get_origin(annotation)
    if origin is None or origin is Literal:
        return annotation, False
    inner, is_list = _value_type(next(one for one in get_args(annotation) if one is not NoneType))
    return inner, is_list or origin is tuple


def _help(field: "FieldInfo") -> str:
    text, default = field.description or "", field.default
    if field.is_required() or "[default:" in text or default is False or default in (None, (), ""):
        return text
    values = default if isinstance(default, tuple) else ["yes" if default is True else default]
    return f"{text}  [default: {', '.join(map(str, values))}]"


def _least(field: "FieldInfo") -> float | None:
    return next((limit.ge for limit in field.metadata if hasattr(limit, "ge")), None)
