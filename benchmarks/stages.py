"""How long a sweep's stages took, from the embedded Prefect server's records."""

import sqlite3
from contextlib import closing
from typing import NamedTuple

_QUERY = """
    WITH last AS (SELECT id, end_time FROM flow_run ORDER BY created DESC LIMIT 1),
    task AS (SELECT * FROM task_run WHERE flow_run_id = (SELECT id FROM last))
    SELECT
        (SELECT julianday(max(end_time)) FROM task WHERE name LIKE 'read_source%'),
        (SELECT julianday(min(start_time)) FROM task WHERE name LIKE '%_dissimilarity%'),
        (SELECT julianday(end_time) FROM last)
"""
_SECONDS_A_DAY = 86_400


class Stages(NamedTuple):
    """`alignment` runs from the end of reading to the first dissimilarity; `rest`, to the end."""

    alignment: float
    rest: float


def last_run_stages(workspace):
    with closing(sqlite3.connect(workspace / ".dendrolab/prefect/prefect.db")) as connection:
        read, aligned, ended = connection.execute(_QUERY).fetchone()
    return Stages((aligned - read) * _SECONDS_A_DAY, (ended - aligned) * _SECONDS_A_DAY)
