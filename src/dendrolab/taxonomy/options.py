"""How to classify: the options that the command and the flows share."""

from dataclasses import dataclass

from dendrolab.errors import InputError, unknown_choice

METHODS = ("calibrated", "sintax", "lca")
ALIGNERS = ("builtin", "blastn")
FORMATS = ("tsv", "tabbedout")


@dataclass(frozen=True, kw_only=True)
class Options:
    """A `cutoff` of None means the method's own. `aligner` and `identity_filter` are for `lca`."""

    method: str = METHODS[0]
    cutoff: float | None = None
    aligner: str = ALIGNERS[0]
    identity_filter: bool = False
    format: str = FORMATS[0]
    seed: int = 0

    def __post_init__(self) -> None:
        for name, choices in (("method", METHODS), ("aligner", ALIGNERS), ("format", FORMATS)):
            if getattr(self, name) not in choices:
                raise unknown_choice(name, getattr(self, name), choices)
        if self.cutoff is not None and not 0 <= self.cutoff <= 1:
            raise InputError(f"the cutoff must be from 0 to 1, not {self.cutoff:g}")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {self.seed}")
        if self.method != "lca" and (self.aligner != ALIGNERS[0] or self.identity_filter):
            raise InputError("--aligner and --identity-filter need --method lca")
