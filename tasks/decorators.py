"""Prefect tasks whose results are cached by the flow's own process.

Prefect's cache is read and written where a task runs, which on Dask would need a shared disk.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, ParamSpec, TypeVar, cast

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed

from dendrolab.parallel import Progress
from dendrolab.runtime.flow import context
from dendrolab.storage.fingerprint import cache_key

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_NOT_IN_KEY = ("threads", "progress")


@dataclass(frozen=True)
class Pending(Generic[Result]):
    """`result()` waits for a submitted task, and raises what it raised."""

    result: Callable[[], Result]


def _invoke(call: Callable[[], Any]) -> Any:
    return call()


class Step(Generic[Parameters, Result]):
    """Call it to run a task in the flow's process; `submit` hands it to the executor."""

    def __init__(self, function: Callable[Parameters, Result], *, cached: bool) -> None:
        self._function = function
        self._cached = cached
        self._task: Task[..., Any] = Task(
            _invoke,
            name=function.__name__,
            description=function.__doc__,
            cache_policy=NO_CACHE,
            persist_result=False,
        )

    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        return self._start(self._arguments(*args, **kwargs), here=True).result()

    def submit(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Pending[Result]:
        arguments = self._arguments(*args, **kwargs)
        if context().executor.is_remote and "progress" in arguments:
            arguments["progress"] = None
        return self._start(arguments, here=False)

    def spread(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Pending[Result]:
        """For a step that takes `threads`: on one thread of a worker, or here on all."""
        if context().executor.is_remote:
            kwargs["threads"] = 1
            return self.submit(*args, **kwargs)
        return Pending(lambda: self(*args, **kwargs))

    def _arguments(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        bound = inspect.signature(self._function).bind(*args, **kwargs)
        bound.apply_defaults()
        return bound.arguments

    def _start(self, arguments: dict[str, Any], *, here: bool) -> Pending[Result]:
        cache, key = context().cache, self._key(arguments)
        if key and (found := cache.load(key)) is not None:
            self._task(partial(Completed, name="Cached"), return_state=True)
            return Pending(lambda: cast(Result, found))
        # Given bare, every tuple of identifiers would be searched by Prefect for futures.
        call = partial(self._function, **arguments)
        run: Any = (
            self._task(call, return_state=True)
            if here
            else context().executor.runner.submit(self._task, {"call": call})
        )

        def finish() -> Result:
            nonlocal key
            result: Result = run.result()
            if key:
                cache.save(key, result)
                key = None
            return result

        return Pending(finish)

    def _key(self, arguments: dict[str, Any]) -> str | None:
        if not self._cached:
            return None
        inputs = {name: value for name, value in arguments.items() if name not in _NOT_IN_KEY}
        return cache_key(self._function.__module__, self._function.__name__, inputs)


def gather(pending: Sequence[Pending[Result]], progress: Progress) -> list[Result]:
    results = []
    for task in pending:
        results.append(task.result())
        progress(len(results), len(pending))
    return results


def cached_task(function: Callable[Parameters, Result]) -> Step[Parameters, Result]:
    """For a pure function. Its key is the content of its arguments and the code version.

    Arguments named `threads` and `progress` must not change the result, and are left out.
    """
    return Step(function, cached=True)


def plain_task(function: Callable[Parameters, Result]) -> Step[Parameters, Result]:
    """For a step that reads files, or that is quicker to redo than to store."""
    return Step(function, cached=False)
