"""What a study returns, and how it is saved and opened again."""

import contextlib
import functools
from pathlib import Path
from typing import TYPE_CHECKING

from simcards.commands import with_options
from simcards.errors import InputError, unknown
from simcards.report import exports
from simcards.report.text import as_text
from simcards.results.findings import Findings
from simcards.runner.store import PLAN_FILE, RESULT_FILE, RunFolder
from simcards.studies.stored import from_stored, to_stored
from simcards.text import read_path

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

PAGE_FILE = "report.html"


class Result:
    """A study's tables, its answer in words, and its charts."""

    def __init__(self, findings: Findings, folder: Path | None = None) -> None:
        self._findings = findings
        self.study: str = findings.study
        self.seed: int = findings.seed
        self.games: int = findings.games  # all that were played
        self.answer: str = findings.answer
        self.warnings: list[str] = findings.warnings
        self.command: str = findings.command
        self.partial: bool = findings.partial
        self.folder: Path | None = folder

    @functools.cached_property
    def tables(self) -> "dict[str, pd.DataFrame]":
        import pandas as pd

        return {name: pd.DataFrame(rows) for name, rows in self._findings.tables.cells().items()}

    @property
    def charts(self) -> list[str]:
        """The names that `plot` takes, the main chart first."""
        return list(self._findings.charts)

    def plot(self, name: str | None = None) -> "Figure":
        """Draws a chart, by default the main one. It needs no display."""
        from simcards.report.charts.drawing import draw

        charts = self._findings.charts
        name = name or next(iter(charts), "")
        if name not in charts:
            raise unknown("chart", name, charts)
        return draw(charts[name], self._findings)

    def __str__(self) -> str:
        return as_text(self._findings)

    __repr__ = __str__


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a study. `result` has what was found until then."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result

    def __reduce__(self) -> tuple[type, tuple[Result]]:
        return type(self), (self.result,)


def findings_of(result: Result) -> Findings:
    return result._findings


def save(findings: Findings, folder: RunFolder, plots: bool) -> None:
    """Whatever was made from earlier tables goes first, so that an interruption leaves none of it beside the new."""
    content = to_stored(findings)
    if not folder.holds_json(RESULT_FILE, content):
        outdated = [findings]
        with contextlib.suppress(InputError):
            outdated.append(_read(folder))
        folder.remove(PAGE_FILE)
        for each in outdated:
            folder.remove(*(f"{kind.table}.csv" for kind in each.tables))
            folder.remove(*(f"{name}.{kind}" for name in each.charts for kind in ("png", "svg")))
        folder.write_json(RESULT_FILE, content)
    _write_tables(findings, folder)
    if plots:
        _draw(findings, folder)


def _write_tables(findings: Findings, folder: RunFolder) -> None:
    for name, rows in findings.tables.cells().items():
        if rows:
            folder.write(f"{name}.csv", exports.as_csv(rows))


def _draw(findings: Findings, folder: RunFolder) -> None:
    from simcards.report.charts.canvas import render
    from simcards.report.charts.drawing import draw
    from simcards.report.page import as_page

    svgs = {}
    for name, chart in findings.charts.items():
        png, svgs[name] = render(draw(chart, findings))
        folder.write(f"{name}.png", png)
        folder.write(f"{name}.svg", svgs[name])
    folder.write(PAGE_FILE, as_page(findings, svgs))


def _read(folder: RunFolder) -> Findings:
    if not folder.has(RESULT_FILE):
        if folder.has(PLAN_FILE):
            command = folder.read_plan()["command"]
            raise InputError(
                f"the run in {folder.path} was cut off before it had results. Resume it: "
                + with_options(command, out=folder.path)
            )
        raise InputError(f"there is no saved run in {folder.path}. Give the folder that holds its {RESULT_FILE}.")
    content = folder.read_json(RESULT_FILE)
    try:
        return from_stored(content)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise folder.damaged(RESULT_FILE) from None


def load(folder: str | Path) -> Result:
    """Opens a saved run. It needs none of the policies' files."""
    path = read_path(folder)
    return Result(_read(RunFolder(path)), path)


def plot(folder: str | Path) -> Result:
    """Writes a saved run's tables, charts and page again, without playing."""
    saved = RunFolder(read_path(folder))
    _read(saved)  # before locking, which would make a folder that isn't there
    with saved.locked():
        findings = _read(saved)
        _write_tables(findings, saved)
        _draw(findings, saved)
    return Result(findings, saved.path)
