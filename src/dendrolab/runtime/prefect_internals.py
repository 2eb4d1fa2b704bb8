"""The names of Prefect that have no public equal. They are why its minor version is pinned.

Each is imported on use, as the server's process and a flow's need different parts.
"""

import asyncio
from datetime import datetime
from typing import Any

from dendrolab.network.loopback import Application


def server_application(*, ephemeral: bool) -> Application:
    """`prefect server start` can take neither an open socket nor a guard."""
    from prefect.server.api.server import create_app

    return create_app(ephemeral=ephemeral)


def send_pending_events(seconds: float) -> None:
    """Prefect does this only when the interpreter exits, after our server has stopped."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all(seconds)
    APILogWorker.drain_all(seconds)


def without_tags() -> Any:
    """A context in which runs inherit no tag. `prefect.tags` can only add some."""
    from prefect.context import TagsContext

    return TagsContext(current_tags=set())


def next_cron_time(line: str, timezone: str, after: datetime) -> datetime | None:
    """As the server's scheduler will work it out."""
    from prefect.server.schemas.schedules import CronSchedule

    times = asyncio.run(CronSchedule(cron=line, timezone=timezone).get_dates(n=2, start=after))
    return next((time for time in times if time > after), None)
