"""How far the headline's F moves when a constant of the sequence method is off by a quarter."""

import sys
from contextlib import ExitStack
from unittest.mock import patch

from benchmarks.labelled import aligned, answer_of, headline_f, load, swept

SETS = ("scop95_507", "scop95_511", "kinase_domains", "abc", "globins", "mycoplasma")
# These come before the trees, so the sweep is repeated too.
BEFORE_TREES = (
    "decoys._BIASES",
    "kinship._DOUBTFUL",
    "shuffles._CONVINCING",
    "profile._KNEE",
    "profile._COPY",
    "profile._MOST_COPIES",
)
AFTER_TREES = (
    *("kinship.FALSE_LINKS", "kinship.CERTAIN_BITS", "families._MARGIN", "families._LEAST_MARGIN"),
    *(
        "divisions._NEIGHBOURS",
        "divisions._FEWEST_NEIGHBOURS",
        "divisions._COST",
        "divisions._NOISE",
    ),
    *("tight_groups._USUAL_GROUPS", "by_homology._BROADER", "headline._INFORMATIVE"),
    *("headline._CAUTION", "support._LEEWAY", "contest._CLOSE"),
)


def holders(constant):
    """A private constant's own module, or every module that has imported a public one."""
    module, name = constant.split(".")
    return [
        loaded
        for path, loaded in sys.modules.items()
        if path.startswith(("dendrolab.core", "dendrolab.distance", "dendrolab.grouping"))
        and hasattr(loaded, name)
        and (path.endswith(module) or not name.startswith("_"))
    ]


def measure():
    sweeps = {name: swept(aligned(load(name)[0])) for name in SETS}
    usual = {name: headline_f(answer_of(*sweeps[name]), load(name)[1]) for name in SETS}
    for constant in (*AFTER_TREES, *BEFORE_TREES):
        name, changes = constant.partition(".")[2], []
        value = getattr(holders(constant)[0], name)
        for factor in (0.75, 1.25):
            with ExitStack() as patches:
                for module in holders(constant):
                    moved = round(value * factor) if isinstance(value, int) else value * factor
                    patches.enter_context(patch.object(module, name, moved))
                for title, sweep in sweeps.items():
                    again = swept(sweep[-1]) if constant in BEFORE_TREES else sweep
                    changes.append(
                        (headline_f(answer_of(*again), load(title)[1]) - usual[title], title)
                    )
        change, where = max(changes, key=lambda one: abs(one[0]))
        yield {"Constant": constant, "Value": value, "Largest change": change, "On": where}
