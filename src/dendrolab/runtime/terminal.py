"""What the terminal shows: progress while a flow runs, and its outcome."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table

from dendrolab.core.outcome import Outcome
from dendrolab.parallel import Progress

SECONDS_BETWEEN_LOG_LINES = 10


def _console(*, stderr: bool = False) -> Console:
    # Users' text is never markup, and a pipe gets whole lines.
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = 1000
    return console


@contextmanager
def progress(description: str) -> Iterator[Progress]:
    """Show a bar on a terminal, or an occasional line in a log."""
    console = _console(stderr=True)
    if not console.is_terminal:
        yield _log_lines(console, description)
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(description, total=None)
        with while_compiling(lambda note: bar.update(task, description=description + note)):
            yield lambda done, total: bar.update(task, completed=done, total=total)


def while_compiling(show: Callable[[str], None]) -> AbstractContextManager[object]:
    """Give `show` a note as a kernel starts to compile, and an empty one when it is done."""
    from numba.core import event

    class Listener(event.Listener):
        depth = 0

        def on_start(self, _: object) -> None:
            self.depth += 1
            show(" (compiling, on first use only)")

        def on_end(self, _: object) -> None:
            self.depth -= 1
            if self.depth <= 0:
                show("")

    return event.install_listener("numba:compile", Listener())


def _log_lines(console: Console, description: str) -> Progress:
    last = time.monotonic()

    def advance(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LOG_LINES:
            last = time.monotonic()
            console.print(f"{description}: {done / total:.0%}" if total else description)

    return advance


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:z.3f}"
    return "-" if value is None else str(value)


def show_table(rows: Sequence[dict[str, object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 0, 0, 1))
    columns = list(dict.fromkeys(column for row in rows for column in row))
    for column in columns:
        numeric = all(isinstance(row.get(column), int | float | None) for row in rows)
        table.add_column(column, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(_cell(row.get(column)) for column in columns))
    _console().print(table, soft_wrap=False)


def show_outcome(outcome: Outcome) -> None:
    console, errors = _console(), _console(stderr=True)
    for section in outcome.sections:
        console.print(section.title, style="bold")
        for line in section.lines:
            console.print(line, soft_wrap=not console.is_terminal)
        if section.table:
            console.print()
            show_table(section.table)
            console.print()
        for note in section.notes:
            console.print(f"note: {note}", style="yellow", soft_wrap=not console.is_terminal)
        if section.look_at:
            console.print(f"Open {section.look_at}", style="bold")
        console.print()
    for failure in outcome.failures:
        errors.print(f"error: {failure}", style="red")
