"""What a study returns, and how it is saved and opened again."""

import contextlib
import functools
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from simcards.commands import with_options
from simcards.errors import InputError, unknown
from simcards.report import exports
from simcards.report.look import Labels, Look, Size
from simcards.report.text import as_text
from simcards.results.charts import Chart
from simcards.results.findings import Findings
from simcards.runner.store import PLAN_FILE, RESULT_FILE, RunFolder
from simcards.studies.stored import from_stored, to_stored
from simcards.text import listed, notices, read_path

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

PAGE_FILE = "report.html"


class Result:
    """A study's tables, its answer in words, and its charts."""

    def __init__(self, findings: Findings, folder: Path | None = None, in_short: bool = False) -> None:
        self._findings, self._in_short = findings, in_short
        self.study: str = findings.study
        self.seed: int = findings.seed
        self.games: int = findings.games  # all that were played
        self.lead: str = findings.lead
        self.answer: str = findings.answer
        self.warnings: list[str] = findings.warnings
        self.command: str = findings.command
        self.partial: bool = findings.partial
        self.folder: Path | None = folder

    @functools.cached_property
    def tables(self) -> "dict[str, pd.DataFrame]":
        import pandas as pd

        cells = self._findings.tables.cells()
        return {
            kind.table: pd.DataFrame(cells[kind.table]) if cells[kind.table] else pd.DataFrame(columns=kind.columns())
            for kind in self._findings.tables
        }

    @property
    def charts(self) -> list[str]:
        """The names that `plot` takes, the main chart first."""
        return list(self._findings.charts)

    def plot(
        self,
        name: str | None = None,
        *,
        title: str | None = None,
        size: Size | None = None,
        theme: str = "light",
        labels: Labels | None = None,
    ) -> "Figure":
        """Draws a chart, by default the main one. It needs no display."""
        from simcards.report.charts.drawing import draw

        look = Look.read(self._findings.players, title, size, theme, labels)
        return draw(_chart(self._findings, name), self._findings, look)

    def save(self, folder: str | Path) -> Path:
        """Writes its tables, charts and page, which `load` opens. A folder that holds something else is refused."""
        if not self.command:
            raise InputError(f"only a study's result can be saved, and this is that of {self.study}().")
        with RunFolder(read_path(folder)).locked() as target:
            if not target.holds_json(RESULT_FILE, to_stored(self._findings)):
                target.refuse_if_in_use()
            save(self._findings, target, plots=True)
        return target.path

    def __str__(self) -> str:
        return as_text(self._findings, self._in_short)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from simcards.report.page import as_fragment

        return as_fragment(self._findings, Look.read(self._findings.players))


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
            folder.remove(*(f"{name}.{kind}" for name in each.all_charts for kind in ("png", "svg")))
        folder.write_json(RESULT_FILE, content)
    _write_tables(findings, folder)
    if plots:
        _draw(findings, folder, Look.read(findings.players))


def _write_tables(findings: Findings, folder: RunFolder) -> None:
    for name, rows in findings.tables.cells().items():
        if rows:
            folder.write(f"{name}.csv", exports.as_csv(rows))


def _chart(findings: Findings, name: str | None) -> Chart:
    charts = findings.all_charts
    name = name or next(iter(charts), "")
    if name not in charts:
        raise unknown("chart", name, findings.charts or charts)
    return charts[name]


def _draw(findings: Findings, folder: RunFolder, look: Look, only: str | None = None) -> None:
    """A title is for one chart: the first."""
    from simcards.report.charts.canvas import render
    from simcards.report.charts.drawing import draw
    from simcards.report.page import as_page

    untitled = replace(look, title=None)
    for index, chart in enumerate([_chart(findings, only)] if only else findings.charts.values()):
        png, svg = render(draw(chart, findings, untitled if index else look), "png", "svg")
        folder.write(f"{chart.name}.png", png)
        folder.write(f"{chart.name}.svg", svg)
    if not only:
        folder.write(PAGE_FILE, as_page(findings, untitled))


def _draw_to(file: Path, chart: Chart, findings: Findings, look: Look) -> None:
    from simcards.report.charts.canvas import FORMATS, render
    from simcards.report.charts.drawing import draw

    if (kind := file.suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(
            f"a chart's file ends in {listed((f'.{each}' for each in FORMATS), 'or')}, and {file} doesn't."
        )
    [content] = render(draw(chart, findings, look), kind)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        raise InputError(f"{file} can't be written: {error.strerror}. Choose another with --to.") from None
    notices.info("Wrote %s.", file)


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


def plot(
    folder: str | Path,
    *,
    chart: str | None = None,
    to: str | Path | None = None,
    title: str | None = None,
    size: Size | None = None,
    theme: str = "light",
    labels: Labels | None = None,
) -> Result:
    """Writes a saved run's tables, charts and page again, without playing; or one chart `to` a file."""
    saved = RunFolder(read_path(folder))
    findings = _read(saved)  # before locking, which would make a folder that isn't there
    look = Look.read(findings.players, title, size, theme, labels)
    if to is not None:
        _draw_to(read_path(to), _chart(findings, chart), findings, look)
        return Result(findings, saved.path, in_short=True)
    with saved.locked():
        findings = _read(saved)
        _write_tables(findings, saved)
        _draw(findings, saved, look, only=chart)
    return Result(findings, saved.path)
