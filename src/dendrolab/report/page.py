"""Self-contained HTML pages, from a workflow's templates and the shared ones beside this module."""

from base64 import b64encode
from functools import cache
from math import isnan
from numbers import Integral, Real

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


def render_page(package: str, template: str, /, **context: object) -> bytes:
    """Fill one of `package`'s templates. `base.html` needs a `title`. All values are escaped."""
    return _environment(package).get_template(template).render(context).encode()


def show(value: object) -> str:
    """A value as readers want it: 12,345 or 0.123, and a dash where there is none."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if value is None or (isinstance(value, Real) and isnan(value)):
        return "\N{EN DASH}"
    if isinstance(value, Real):
        return f"{value:,.3f}" if abs(float(value)) < 100 else f"{value:,.0f}"
    return str(value)


def _data_uri(image: bytes) -> str:
    kind = "png" if image.startswith(b"\x89PNG") else "svg+xml"
    return f"data:image/{kind};base64,{b64encode(image).decode()}"


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("dendrolab.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(show=show, data_uri=_data_uri)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment
