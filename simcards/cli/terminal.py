"""Prints results on stdout, and notices and the progress bar on stderr."""

import contextlib
import functools
import logging
import sys
import time
from collections.abc import Callable, Generator, Iterator
from typing import Annotated

from simcards.cli.streams import say
from simcards.commands import options as o
from simcards.core.arguments import Option
from simcards.errors import PolicyError, unknown
from simcards.report import exports, text
from simcards.report.exports import Format
from simcards.report.findings import PARTIAL_NOTE
from simcards.report.result import PAGE_FILE, Interrupted, NotSaved, Result, findings_of
from simcards.run.run import Out
from simcards.text import can_show_symbols, encodable, notices

_REDRAW_SECONDS = 0.1


def show(
    call: functools.partial[Result | str | Generator[str, None, None] | None],
    is_study: bool,
    form: o.Format = Format.TABLE,
    table: o.TableName = None,
    quiet: Annotated[bool, Option("", "Print no progress, and no notices but warnings.")] = False,
) -> int:
    """Makes a command's call and prints what comes of it, even if that is cut short. Returns the exit code."""
    with _showing_notices(quiet):
        try:
            with _progress_bar(quiet) as progress:
                defaults = {"out": Out.DEFAULT, "progress": progress} if is_study else {}
                outcome = call(**defaults | call.keywords)
        except (Interrupted, NotSaved) as stop:
            with contextlib.suppress(BrokenPipeError):  # the exit code must still tell what happened
                _present(stop.result, form, table)
            raise
        if isinstance(outcome, Result):
            _present(outcome, form, table)
            return PolicyError.exit_code if findings_of(outcome).has_failure else 0
        if isinstance(outcome, str):
            _write(outcome)
        elif outcome is not None:
            with contextlib.closing(outcome):
                for part in outcome:
                    _write(part)
    return 0


def _present(result: Result, form: Format, table: str | None = None) -> None:
    findings = findings_of(result)
    if form is Format.CSV:
        tables = findings.tables.cells()
        if table is not None and table not in tables:
            raise unknown("table", table, tables)
        _write(exports.as_csv(tables.get(table or next(iter(tables), ""), [])))
    elif form is Format.TABLE:
        _write(str(result))
    else:
        _write(exports.as_json(findings) if form is Format.JSON else text.as_markdown(findings))
    if findings.partial and form is Format.CSV:
        print(PARTIAL_NOTE, file=sys.stderr)
    places = _places(result)
    if places and form is Format.TABLE:
        _write(f"\n{places}\n")
    elif places:
        notices.info("%s", places)


def _places(result: Result) -> str:
    """Returns the lines that say where a result's files are, or nothing if it has no folder."""
    if not result.folder:
        return ""
    files = [*(("Chart", f"{name}.png") for name in result.charts[:1]), ("Report", PAGE_FILE)]
    lines = [f"{kind}: {result.folder / name}" for kind, name in files if (result.folder / name).exists()]
    return "\n".join([f"Saved in {result.folder}", *lines])


def _write(content: str) -> None:
    if not can_show_symbols(sys.stdout):
        content = content.replace(" ±", " ~")  # as wide, so that columns stay in line
    sys.stdout.write(encodable(content, sys.stdout))


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextlib.contextmanager
def _showing_notices(quiet: bool) -> Iterator[None]:
    handler = _Notices(logging.WARNING if quiet else logging.INFO)
    notices.setLevel(logging.INFO)
    notices.addHandler(handler)
    try:
        yield
    finally:
        notices.removeHandler(handler)


@contextlib.contextmanager
def _progress_bar(quiet: bool) -> Iterator[Callable[[int, int], None] | None]:
    """Yields a function that takes the games played and planned, or None if no bar is to be shown."""
    if quiet or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, ProgressColumn, TaskProgressColumn, TimeRemainingColumn

    columns: list[str | ProgressColumn] = [
        BarColumn(24),
        TaskProgressColumn(),
        "{task.completed:,.0f} games",
        "{task.description}",
        TimeRemainingColumn(),
        "left",
    ]
    # It is drawn only as games come in, so that it leaves a debugger's prompt alone.
    bar = Progress(
        *columns,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=10,
    )
    drawn = 0.0

    def advance(played: int, planned: int) -> None:
        nonlocal drawn
        if not bar.tasks:
            bar.add_task("", total=planned, completed=played)
            bar.start()
        [task] = bar.tasks
        if played < task.completed:  # a tuner's next generation
            bar.reset(task.id, total=planned, completed=played)
        bar.update(task.id, completed=played, total=planned, description=f"{task.speed or 0:,.0f} games/s")
        if time.monotonic() - drawn > _REDRAW_SECONDS:
            bar.refresh()
            drawn = time.monotonic()

    try:
        yield advance
    finally:
        if bar.tasks:
            bar.stop()
