"""The XML step that configures the Eoulsan module `clustering-seurat`."""

from xml.etree import ElementTree

from dendrolab.cells.settings import MODULE_DEFAULTS, SPELLINGS, CellsSettings
from dendrolab.errors import InputError
from dendrolab.io.text import FilePath, checked_path

_MODULE = "clustering-seurat"


def read_step(path: FilePath) -> dict[str, object]:
    """The settings of the step, alone or in a workflow, with the module's defaults for the rest."""
    try:
        root = ElementTree.parse(checked_path(path)).getroot()
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not well-formed XML ({error})") from None
    steps = [
        step
        for step in (root, *root.iterfind(".//{*}step"))
        if _text(step, "module") == _MODULE and step.get("skip", "").lower() != "true"
    ]
    if len(steps) != 1:
        raise InputError(
            f"{path}: one step of the module {_MODULE} is needed, and {len(steps)} are here "
            "and not skipped"
        )
    given: dict[str, object] = {}
    for parameter in steps[0].iterfind("{*}parameters/{*}parameter"):
        name = _text(parameter, "name").lower().replace(".", "_")
        name = SPELLINGS.get(name, name)
        if name in given:
            raise InputError(f"{path}: the parameter {name!r} is given twice")
        if name not in CellsSettings.parameter_names():
            raise InputError(f"{path}: the module has no parameter {name!r}")
        given[name] = _text(parameter, "value")
    return MODULE_DEFAULTS | given


def _text(element: ElementTree.Element, child: str) -> str:
    return element.findtext("{*}" + child, "").strip()
