import time
from datetime import UTC, datetime, timedelta

import pytest

import dendrolab.flows  # noqa: F401 (It turns telemetry off.)
from dendrolab.errors import InputError
from dendrolab.runtime.timetable import resume, timetable

NOW = datetime(2030, 7, 10, 12, tzinfo=UTC)
DAY = timedelta(days=1)


@pytest.fixture
def set_zone():
    with pytest.MonkeyPatch.context() as patch:
        yield lambda zone: (patch.setenv("TZ", zone), time.tzset())
    time.tzset()


@pytest.mark.parametrize(
    ("last_run", "catches_up", "next_run"),
    [
        (NOW - 6 * DAY, False, NOW + DAY),
        (NOW - 90 * DAY, True, NOW + 7 * DAY),
        (None, True, NOW + 7 * DAY),
    ],
)
def test_an_interval_counts_from_the_last_run(last_run, catches_up, next_run):
    resumed = resume(timetable(None, "7d"), last_run=last_run, first_served=NOW, now=NOW)
    assert (resumed.catches_up, resumed.next_run) == (catches_up, next_run)
    assert resumed.schedule.anchor_date == next_run


@pytest.mark.parametrize(
    ("last_run", "first_served", "catches_up"),
    [
        (NOW.replace(hour=3), NOW - 90 * DAY, False),
        (NOW - 30 * DAY, NOW - 90 * DAY, True),
        (None, NOW - DAY, True),
        (None, NOW, False),
    ],
)
def test_a_cron_line_catches_up_only_if_a_run_was_missed(
    set_zone, last_run, first_served, catches_up
):
    set_zone("UTC")
    nightly = timetable("0 3 * * *", None)
    resumed = resume(nightly, last_run=last_run, first_served=first_served, now=NOW)
    assert (resumed.catches_up, resumed.next_run) == (catches_up, NOW.replace(hour=3) + DAY)


@pytest.mark.parametrize(
    ("zone", "in_utc"),
    [
        ("JST-9", "18:00"),
        ("Asia/Tokyo", "18:00"),
        (":Asia/Tokyo", "18:00"),
        ("IST-5:30", "21:30"),
        ("CET-1CEST,M3.5.0,M10.5.0/3", "01:00"),
    ],
)
def test_a_cron_line_is_in_local_time(set_zone, zone, in_utc):
    set_zone(zone)
    resumed = resume(timetable("0 3 * * *", None), last_run=None, first_served=NOW, now=NOW)
    assert f"{resumed.next_run.astimezone(UTC):%H:%M}" == in_utc


@pytest.mark.parametrize(
    ("zone", "line", "cause"),
    [
        ("Asia/Tokio", "0 3 * * *", "TZ=Asia/Tokio"),
        ("ODD-1:07", "0 3 * * *", "no known zone"),
        ("UTC", "0 3 30 2 *", "not a cron line"),
    ],
)
def test_what_cannot_be_kept_to_is_refused(set_zone, zone, line, cause):
    set_zone(zone)
    with pytest.raises(InputError, match=cause):
        timetable(line, None)
