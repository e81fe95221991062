"""What a study returns, and how it is saved and opened again."""

import contextlib
import functools
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcards.errors import InputError, RunError, unknown
from simcards.report import exports
from simcards.report.findings import Findings
from simcards.report.folder import RESULT_FILE, RunFolder, as_saved_json
from simcards.report.look import Captions, Labels, Look, Size
from simcards.report.plots import Chart
from simcards.report.text import as_text
from simcards.text import read_path

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


PAGE_FILE = "report.html"


class Result:
    """A study's tables, its answer in words, and its charts."""

    def __init__(self, findings: Findings, folder: Path | None = None, in_short: bool = False) -> None:
        self._findings = findings
        self._in_short = in_short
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
        """Each table as a DataFrame, by name."""
        import pandas as pd

        cells = self._findings.tables.cells()
        return {
            kind.table: pd.DataFrame(cells[kind.table]) if cells[kind.table] else pd.DataFrame(columns=kind.columns())
            for kind in self._findings.tables
            if not kind.exported_with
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
        subtitle: str | None = None,
        x_label: str | None = None,
        y_label: str | None = None,
        size: Size | None = None,
        theme: str = "light",
        labels: Labels | None = None,
        lost: bool = False,
    ) -> "Figure":
        """Draws a chart, by default the main one. It needs no display."""
        from simcards.report.charts.drawing import draw

        look = Look.read(self._findings.players, (title, subtitle, x_label, y_label), size, theme, labels, lost)
        return draw(chart_named(self._findings, name), self._findings, look)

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
    """Ctrl-C stopped a study. `result` has what was found until then."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result

    def __reduce__(self) -> tuple[type, tuple[Result]]:
        return type(self), (self.result,)


class NotSaved(RunError):
    """A study was finished, but its files could not be written. `result` has what was found."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result

    def __reduce__(self) -> tuple[type, tuple[str, Result]]:
        return type(self), (str(self), self.result)


def findings_of(result: Result) -> Findings:
    """Returns the findings behind a result, which are not public."""
    return result._findings


def save(findings: Findings, folder: RunFolder, plots: bool) -> None:
    """Replaces a folder's results all at once. A partial result never takes the place of a fuller one."""
    content = to_stored(findings)
    earlier: dict[str, Any] = {}
    with contextlib.suppress(InputError):
        earlier = {} if folder.holds_json(RESULT_FILE, content) else folder.read_json(RESULT_FILE)
    is_earlier_fuller = not earlier.get("partial") or earlier.get("games", 0) > findings.games
    if findings.partial and earlier and is_earlier_fuller:
        return
    outdated = [each.name for each in folder.path.iterdir() if each.name in earlier.get("files", ())]
    drawn = drawn_files(findings, Look.read(findings.players)) if plots else {}
    folder.write_together({**table_files(findings), **drawn, RESULT_FILE: as_saved_json(content)}, outdated)


def table_files(findings: Findings) -> dict[str, str]:
    """Returns a CSV file for each table that has rows, by file name."""
    return {f"{name}.csv": exports.as_csv(rows) for name, rows in findings.tables.cells().items() if rows}


def chart_named(findings: Findings, name: str | None) -> Chart:
    """Returns the chart of this name, or the main one for None."""
    charts = findings.all_charts
    name = name or next(iter(charts), "")
    if name not in charts:
        raise unknown("chart", name, charts)
    return charts[name]


def drawn_files(findings: Findings, look: Look, only: str | None = None) -> dict[str, bytes | str]:
    """Returns the files of the charts and the page, by name. The captions in `look` are for the first chart only."""
    from simcards.report.charts.canvas import render
    from simcards.report.charts.drawing import draw
    from simcards.report.page import as_page

    untitled = replace(look, captions=Captions())
    files: dict[str, bytes | str] = {}
    for index, chart in enumerate([chart_named(findings, only)] if only else findings.charts.values()):
        figure = draw(chart, findings, untitled if index else look)
        files[f"{chart.name}.png"], files[f"{chart.name}.svg"] = render(figure, "png", "svg")
    return files if only else files | {PAGE_FILE: as_page(findings, untitled)}


def to_stored(findings: Findings) -> dict[str, object]:
    """Returns the content of result.json. Its `files` are those that may be made from it, and so go when it does."""
    tables = {kind.table: [row.stored_cells() for row in findings.tables[kind]] for kind in findings.tables}
    charts = [f"{name}.{kind}" for name in findings.all_charts for kind in ("png", "svg")]
    files = [*(f"{name}.csv" for name in tables), *charts, PAGE_FILE]
    return {each.name: getattr(findings, each.name) for each in fields(findings)} | {"tables": tables, "files": files}
