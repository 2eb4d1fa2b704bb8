"""When a schedule fires."""

import re
from datetime import timedelta

from prefect.schedules import Cron, Interval, Schedule
from tzlocal import get_localzone_name

from dendrolab.errors import InputError

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_INTERVAL = re.compile(r"(\d{1,6}(?:\.\d+)?) ?([smhd]|(?:sec|second|min|minute|hour|day)s?)?")


def timetable(cron: str | None, every: str | None) -> Schedule:
    """From a cron line in this machine's time zone, or an interval such as "30m"."""
    if cron and not every:
        try:
            return Cron(cron, timezone=get_localzone_name())
        except ValueError:
            raise InputError(f"{cron!r} is not a cron line such as '0 3 * * *'") from None
    if cron or not every:
        raise InputError("give either --cron or --every")
    match = _INTERVAL.fullmatch(every.strip().lower())
    seconds = float(match[1]) * _SECONDS[(match[2] or "s")[0]] if match else 0
    if seconds < 1:
        raise InputError(f"{every!r} is not an interval such as 90s, 30m, 12h or 7d")
    return Interval(timedelta(seconds=seconds))
