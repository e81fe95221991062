"""Results go to stdout; notices and the progress bar go to stderr."""

import contextlib
import logging
import signal
import sys
import time
from collections.abc import Callable, Iterator

from simcards.api.result import PAGE_FILE, Interrupted, NotSaved, Result, findings_of
from simcards.cli.options import Form
from simcards.cli.streams import say
from simcards.errors import unknown
from simcards.report import exports, text
from simcards.results.findings import PARTIAL_NOTE, Findings
from simcards.text import can_show_symbols, encodable, notices

_REDRAW_SECONDS = 0.1


def write(content: str) -> None:
    if not can_show_symbols(sys.stdout):
        content = content.replace(" ±", " ~")  # as wide, so that columns stay in line
    sys.stdout.write(encodable(content, sys.stdout))


def policies_printing_to_stderr() -> contextlib.AbstractContextManager[object]:
    return contextlib.redirect_stdout(sys.stderr)


@contextlib.contextmanager
def ending_as_ctrl_c() -> Iterator[None]:
    """So that a closed window or a `kill` loses nothing either."""
    endings = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM") if hasattr(signal, name)]
    with contextlib.ExitStack() as stack:
        for ending in (each for each in endings if signal.getsignal(each) == signal.SIG_DFL):
            stack.callback(signal.signal, ending, signal.signal(ending, signal.default_int_handler))
        yield


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextlib.contextmanager
def showing_notices(quiet: bool) -> Iterator[None]:
    handler = _Notices(logging.WARNING if quiet else logging.INFO)
    notices.setLevel(logging.INFO)
    notices.addHandler(handler)
    try:
        yield
    finally:
        notices.removeHandler(handler)


@contextlib.contextmanager
def progress_bar(quiet: bool) -> Iterator[Callable[[int, int], None] | None]:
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


def present(result: Result, form: Form, table: str | None = None) -> None:
    findings = findings_of(result)
    if form is Form.CSV:
        tables = findings.tables.cells()
        if table is not None and table not in tables:
            raise unknown("table", table, tables)
        write(exports.as_csv(tables.get(table or next(iter(tables), ""), [])))
    elif form is Form.TABLE:
        write(str(result))
    else:
        write(exports.as_json(findings) if form is Form.JSON else text.as_markdown(findings))
    if findings.partial and form is Form.CSV:
        print(PARTIAL_NOTE, file=sys.stderr)
    places = _places(result)
    if places and form is Form.TABLE:
        write(f"\n{places}\n")
    elif places:
        notices.info("%s", places)


def _places(result: Result) -> str:
    if not result.folder or result._text:
        return ""
    files = [*(("Chart", f"{name}.png") for name in result.charts[:1]), ("Report", PAGE_FILE)]
    lines = [f"{kind}: {result.folder / name}" for kind, name in files if (result.folder / name).exists()]
    return "\n".join([f"Saved in {result.folder}", *lines])


def show(
    call: Callable[..., Result], form: Form, table: str | None, quiet: bool, with_progress: bool = False
) -> Findings:
    """Makes an API call, and prints its result, or what it had found when Ctrl-C came."""
    with showing_notices(quiet):
        try:
            with progress_bar(quiet) as progress, policies_printing_to_stderr():
                result = call(progress=progress) if with_progress else call()
        except (Interrupted, NotSaved) as interruption:
            with contextlib.suppress(BrokenPipeError):  # the exit code must still tell of the interruption
                present(interruption.result, form, table)
            raise
        present(result, form, table)
    return findings_of(result)
