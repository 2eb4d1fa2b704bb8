"""Prefect tasks whose results are cached by the flow's own process.

Prefect's cache is read and written where a task runs, which on Dask would need a shared disk.
"""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, cast

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed
from prefect.utilities.annotations import quote

from dendrolab.core.steps import P, Pending, Result
from dendrolab.runtime.flow import context
from dendrolab.storage.fingerprint import cache_key

_NOT_IN_KEY = ("threads", "progress", "steps")
_TASKS: dict[Callable[..., Any], "StepTask[..., Any]"] = {}


class _Quoted(cast(Any, quote)):  # type: ignore[misc]
    def __getnewargs__(self) -> tuple[Any]:
        # Unpickled on a Dask worker, Prefect's own `quote` holds its value inside a further tuple.
        return (self.unwrap(),)


class StepTask(Task[P, Result]):
    """Call it to run it in the flow's process; `submit` hands it to the executor."""

    is_cached = False

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Result:  # type: ignore[override]
        return self._start(self._arguments(*args, **kwargs), here=True).result()

    def submit(self, *args: P.args, **kwargs: P.kwargs) -> Pending[Result]:  # type: ignore[override]
        arguments = self._arguments(*args, **kwargs)
        if context().executor.is_remote and "progress" in arguments:
            arguments["progress"] = None
        return self._start(arguments, here=False)

    def spread(self, *args: P.args, **kwargs: P.kwargs) -> Pending[Result]:
        """For a step that takes `threads`: on one thread of a worker, or here on all."""
        if context().executor.is_remote:
            kwargs["threads"] = 1
            return self.submit(*args, **kwargs)
        return Pending(lambda: self(*args, **kwargs))

    def _arguments(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        bound = inspect.signature(self.fn).bind(*args, **kwargs)
        bound.apply_defaults()
        return bound.arguments

    def _start(self, arguments: dict[str, Any], *, here: bool) -> Pending[Result]:
        stored, key = context().cache, self._key(arguments)
        if key and (found := stored.load(key)) is not None:
            self._record_cache_hit()
            return Pending(lambda: cast(Result, found))
        # Given bare, every tuple of identifiers would be searched by Prefect for futures.
        quoted = {name: _Quoted(value) for name, value in arguments.items()}
        call: Any = super().__call__
        run = (
            call(**quoted, return_state=True)
            if here
            else context().executor.runner.submit(self, quoted)
        )

        @cache
        def finish() -> Result:
            result: Result = run.result()
            if key:
                stored.save(key, result)
            return result

        return Pending(finish)

    def _key(self, arguments: dict[str, Any]) -> str | None:
        if not self.is_cached:
            return None
        inputs = {name: value for name, value in arguments.items() if name not in _NOT_IN_KEY}
        return cache_key(self.fn.__module__, self.name, inputs)

    def _record_cache_hit(self) -> None:
        """A run under this task's name, in the state that Prefect gives its own cache's hits."""
        hit: Any = Task(_cached, name=self.name, cache_policy=NO_CACHE, persist_result=False)
        hit(return_state=True)


def _cached() -> Any:
    return Completed(name="Cached")


def plain_task(function: Callable[P, Result]) -> StepTask[P, Result]:
    """For a step that reads files, or that is quicker to redo than to store."""
    task = StepTask(function, cache_policy=NO_CACHE, persist_result=False)
    _TASKS[function] = task
    return task


def cached_task(function: Callable[P, Result]) -> StepTask[P, Result]:
    """For a pure function. Its key is the content of its arguments and the code version.

    Arguments named `threads`, `progress` and `steps` must not change the result, and are left out.
    """
    task = plain_task(function)
    task.is_cached = True
    return task


def task_of(function: Callable[P, Result]) -> StepTask[P, Result]:
    if function not in _TASKS:
        raise LookupError(f"{function.__name__} is a step, so it needs a task in dendrolab.tasks")
    return cast("StepTask[P, Result]", _TASKS[function])
