"""When a schedule fires."""

import os
import re
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from prefect.schedules import Cron, Interval, Schedule
from tzlocal import get_localzone_name

from dendrolab.errors import InputError
from dendrolab.runtime.prefect_internals import next_cron_time

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_INTERVAL = re.compile(r"(\d{1,6}(?:\.\d+)?) ?([smhd]|(?:sec|second|min|minute|hour|day)s?)?")
_HOURS_IN_A_YEAR = 366 * 24


@dataclass(frozen=True)
class Resumption:
    """`catches_up` means that one run is made at once, however many were missed."""

    schedule: Schedule
    next_run: datetime
    catches_up: bool


def timetable(cron: str | None, every: str | None) -> Schedule:
    """From a cron line in this machine's time zone, or an interval such as "30m"."""
    if cron and not every:
        zone = local_zone()
        try:
            schedule = Cron(cron, timezone=zone)
            _next_tick(schedule, datetime.now(UTC))
        except ValueError:
            raise InputError(f"{cron!r} is not a cron line such as '0 3 * * *'") from None
        return schedule
    if cron or not every:
        raise InputError("give either --cron or --every")
    match = _INTERVAL.fullmatch(every.strip().lower())
    seconds = float(match[1]) * _SECONDS[(match[2] or "s")[0]] if match else 0
    if seconds < 1:
        raise InputError(f"{every!r} is not an interval such as 90s, 30m, 12h or 7d")
    return Interval(timedelta(seconds=seconds))


def resume(
    schedule: Schedule, *, last_run: datetime | None, first_served: datetime, now: datetime
) -> Resumption:
    """Carry on from the last run. An interval that has had none starts with one."""
    if schedule.interval:
        start = last_run if last_run and last_run + schedule.interval > now else now
        due = start + schedule.interval
        return Resumption(Interval(schedule.interval, anchor_date=due), due, start == now)
    missed = _next_tick(schedule, last_run or first_served) <= now
    return Resumption(schedule, _next_tick(schedule, now), missed)


def _next_tick(schedule: Schedule, after: datetime) -> datetime:
    assert schedule.cron and schedule.timezone
    if tick := next_cron_time(schedule.cron, schedule.timezone, after):
        return tick
    raise ValueError("the date never comes")


def local_zone() -> str:
    """The name of a zone that keeps this machine's time. Prefect takes no rule such as JST-9."""
    setting, zones = os.environ.get("TZ", "").removeprefix(":"), available_timezones()
    if setting and not (setting in zones or re.search(r"\d", setting) or Path(setting).is_file()):
        raise InputError(f"TZ={setting} names no time zone; give one such as Asia/Tokyo")
    likely = [setting]
    with suppress(LookupError, ValueError), warnings.catch_warnings(action="ignore"):
        likely.append(get_localzone_name())
    hours = [time.time() + 3600 * hour for hour in range(_HOURS_IN_A_YEAR)]
    # A fixed offset comes before a place, whose rules may change.
    for name in (*likely, *sorted(zones, key=lambda name: (not name.startswith("Etc/"), name))):
        if name in zones and all(_keeps_local_time(ZoneInfo(name), hour) for hour in hours):
            return name
    raise InputError("no known zone keeps this machine's time; set TZ to one such as Asia/Tokyo")


def _keeps_local_time(zone: ZoneInfo, moment: float) -> bool:
    offset = timedelta(seconds=time.localtime(moment).tm_gmtoff)
    return datetime.fromtimestamp(moment, zone).utcoffset() == offset
