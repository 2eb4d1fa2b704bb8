"""How a workflow's steps are run, so that one function serves a flow and the library."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, ParamSpec, TypeVar

from dendrolab.parallel import Progress

P = ParamSpec("P")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Pending(Generic[Result]):
    """`result()` waits for a step, and raises what it raised."""

    result: Callable[[], Result]


class Steps:
    """Runs each step as a plain call, and keeps nothing. A flow passes `TaskSteps` instead."""

    @property
    def remote_slots(self) -> int:
        """How many steps other processes can run at once."""
        return 0

    @property
    def shares(self) -> int:
        """Into how many steps to cut a long job.

        Several a worker keep all busy to the end, and make a lost worker cheap.
        """
        return 4 * self.remote_slots or 1

    def run(self, step: Callable[P, Result], /, *args: P.args, **kwargs: P.kwargs) -> Result:
        return step(*args, **kwargs)

    def submit(
        self, step: Callable[P, Result], /, *args: P.args, **kwargs: P.kwargs
    ) -> Pending[Result]:
        """For a step that can run alongside others."""
        return Pending(cache(lambda: step(*args, **kwargs)))

    def spread(
        self, step: Callable[P, Result], /, *args: P.args, **kwargs: P.kwargs
    ) -> Pending[Result]:
        """For a step that takes `threads`: on one thread of a worker, or else here on all."""
        return self.submit(step, *args, **kwargs)

    def progress(self, description: str) -> AbstractContextManager[Progress]:
        return nullcontext(lambda done, total: None)

    def recall(self, name: str) -> Any | None:
        """What an earlier run kept under this name."""
        return None

    def keep(self, name: str, value: object) -> None:
        """Offer a value to later runs."""


def gather(pending: Sequence[Pending[Result]], progress: Progress) -> list[Result]:
    results = []
    for step in pending:
        results.append(step.result())
        progress(len(results), len(pending))
    return results
