"""Running a workflow's steps as Prefect tasks."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from dendrolab.core.steps import P, Pending, Result, Steps
from dendrolab.parallel import Progress
from dendrolab.runtime.flow import context
from dendrolab.runtime.terminal import progress
from dendrolab.storage.fingerprint import cache_key
from dendrolab.tasks.decorators import task_of


class TaskSteps(Steps):
    """Runs each step as the task that was made of it, with the flow's cache and executor."""

    @property
    def remote_slots(self) -> int:
        executor = context().executor
        return executor.slots if executor.is_remote else 0

    def run(self, step: Callable[P, Result], /, *args: P.args, **kwargs: P.kwargs) -> Result:
        return task_of(step)(*args, **kwargs)

    def submit(
        self, step: Callable[P, Result], /, *args: P.args, **kwargs: P.kwargs
    ) -> Pending[Result]:
        return task_of(step).submit(*args, **kwargs)

    def spread(
        self, step: Callable[P, Result], /, *args: P.args, **kwargs: P.kwargs
    ) -> Pending[Result]:
        return task_of(step).spread(*args, **kwargs)

    def progress(self, description: str) -> AbstractContextManager[Progress]:
        return progress(description)

    def recall(self, name: str) -> Any | None:
        return context().cache.load(cache_key(name))

    def keep(self, name: str, value: object) -> None:
        context().cache.save(cache_key(name), value)
