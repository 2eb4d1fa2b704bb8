"""What turns a function into one of the product's flows."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

from prefect import Flow, get_run_logger
from prefect.runtime import flow_run
from threadpoolctl import threadpool_limits

from dendrolab.core.outcome import FlowError, Outcome
from dendrolab.core.record import Record
from dendrolab.core.settings import FlowSettings
from dendrolab.errors import ServiceError, unmasked_interrupts
from dendrolab.runtime.executors import Executor, start_executor
from dendrolab.runtime.prefect_internals import without_tags
from dendrolab.runtime.services import services
from dendrolab.storage.cache import Cache
from dendrolab.storage.fingerprint import file_checksums
from dendrolab.tracking.tracker import Origin, Tracker

Settings = TypeVar("Settings", bound=FlowSettings)


@dataclass(frozen=True)
class FlowContext:
    tracker: Tracker
    cache: Cache
    executor: Executor


_context: ContextVar[FlowContext] = ContextVar("flow_context")


def context() -> FlowContext:
    """The tracker, cache and executor of the flow that is running."""
    return _context.get()


def log_records(records: Iterable[Record]) -> None:
    """Log each record as one MLflow run."""
    for record in records:
        context().tracker.log(record)


def log_outcome(outcome: Outcome) -> None:
    """Put the terminal's sentences in Prefect's log of the flow that is running."""
    logger = get_run_logger()
    for section in outcome.sections:
        logger.info("\n".join([section.title, *section.lines, *section.notes]))
    for failure in outcome.failures:
        logger.error(failure)


class TrackedFlow(Flow[..., Outcome]):
    """A Prefect flow that starts the services it needs.

    Call it with a settings object, or with the settings as keywords. It raises `FlowError`, which
    holds the outcome, if any part failed.
    """

    def __call__(self, settings: Any = None, **options: Any) -> Outcome:  # type: ignore[override]
        if settings is None:
            settings = get_type_hints(self.fn)["settings"].from_options(options)
        elif options:
            raise TypeError("give either a settings object or keywords, not both")
        with services(settings.workspace):
            return super().__call__(settings)


def tracked_flow(function: Callable[[Settings], Outcome]) -> TrackedFlow:
    @wraps(function)
    def body(settings: Settings) -> Outcome:
        # Dask pickles this function whole, so it must refer to no context variable.
        return _run(function, settings)

    return TrackedFlow(body, name=function.__name__.removesuffix("_flow"), persist_result=False)


def _run(function: Callable[[Settings], Outcome], settings: Settings) -> Outcome:
    with (
        services(settings.workspace) as started,
        start_executor(settings.executor, settings.threads) as executor,
        threadpool_limits(settings.threads),
        # A task that inherits a tag asks the server for that tag's concurrency limit.
        without_tags(),
    ):
        origin = Origin(
            flow=settings.flow_name(),
            flow_run_id=str(flow_run.id),
            owner=started.owner,
            settings=settings.model_dump(mode="json", exclude={"workspace", "force"}),
            folder=started.workspace.portable(Path.cwd()),
            checksums=file_checksums(settings.input_paths()),
        )
        tracker = Tracker(started.store, settings.experiment, origin)
        cache = Cache(started.workspace, force=settings.force)
        token = _context.set(FlowContext(tracker, cache, executor))
        try:
            with unmasked_interrupts():
                outcome = function(settings).noting(cache.notes)
        except ServiceError:
            raise
        except Exception as error:
            tracker.log_failure(Record(origin.flow), error)
            raise
        finally:
            _context.reset(token)
    log_outcome(outcome)
    if outcome.failures:
        raise FlowError(outcome)
    return outcome
