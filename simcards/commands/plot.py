"""`plot` and `load` open a saved run of any format, and draw it again."""

import functools
import re
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import msgspec

from simcards.commands import options as o
from simcards.commands.ask.outline import ShownSection
from simcards.commands.ask.rows import (
    SEAT_LABELS,
    Reason,
    SectionBest,
    SectionEffect,
    SectionEnding,
    SectionPoint,
    SectionSeat,
    Tip,
)
from simcards.commands.compare import Comparison, FirstDifference
from simcards.commands.entries import Disqualified
from simcards.commands.play import SeatResult
from simcards.commands.review import TABLES as REVIEW_TABLES
from simcards.commands.simulate import Ending, Seat
from simcards.commands.splits import SplitEffect
from simcards.commands.sweep import CurvePoint, SweptEffect
from simcards.commands.theory import TheoryEffect
from simcards.commands.tips.rows import FoundTip, ListEffect
from simcards.commands.tournament.rows import (
    Cycle,
    Edge,
    EquilibriumShare,
    Matchup,
    MixedStanding,
    Neighbour,
    Partnership,
    SeatAfter,
    Standing,
)
from simcards.commands.train import Milestone, TrainedEffect
from simcards.commands.tune.rows import Generation, TunedEffect, TunedValue
from simcards.core.arguments import Argument, Option
from simcards.core.game import Setup
from simcards.core.inputs import parse_settings
from simcards.core.shell import with_options
from simcards.errors import InputError
from simcards.files import replace_file
from simcards.games import description_of, find_game
from simcards.games.description import Average, Length
from simcards.report.findings import Findings
from simcards.report.folder import PLAN_FILE, RESULT_FILE, RunFolder
from simcards.report.look import Look, Size
from simcards.report.plots import Chart
from simcards.report.result import Result, chart_named, drawn_files, table_files
from simcards.report.rows import Cell, Cells, Row, SetupRow, Tables
from simcards.report.wording import policy_name
from simcards.text import listed, one_line, read_path

_POLICY_COLUMNS = ("policy", "baseline", "field")
_TABLES: dict[str, tuple[type[Row], ...]] = {
    "ask": (SectionEffect, SectionSeat, SectionEnding, SectionBest, SectionPoint, Tip, Reason, ShownSection),
    "compare": (Comparison, SplitEffect, FirstDifference),
    "play": (SeatResult, *REVIEW_TABLES),
    "review": REVIEW_TABLES,
    "simulate": (Seat, Ending, Average, Length),
    "sweep": (CurvePoint, SweptEffect),
    "theory": (TheoryEffect, SplitEffect),
    "tips": (FoundTip, ListEffect),
    "tournament": (
        Standing,
        Matchup,
        Edge,
        Cycle,
        EquilibriumShare,
        MixedStanding,
        Neighbour,
        Partnership,
        SeatAfter,
        Disqualified,
    ),
    "train": (TrainedEffect, Milestone),
    "tune": (TunedEffect, TunedValue, Generation),
}


def plot(
    folder: Annotated[str | Path, Argument("RUN_DIR", "A saved run's folder.")],
    *,
    chart: Annotated[str | None, Option("NAME", "Draw only this chart.")] = None,
    to: Annotated[str | Path | None, Option("FILE", "Write one chart here: PNG, SVG or PDF.")] = None,
    title: Annotated[str | None, Option("TEXT", "For that chart, or the main one.")] = None,
    subtitle: Annotated[str | None, Option("TEXT", "The line under that title.")] = None,
    x_label: Annotated[str | None, Option("TEXT", "For its horizontal axis.")] = None,
    y_label: Annotated[str | None, Option("TEXT", "For its vertical axis.")] = None,
    lost: Annotated[bool, Option("", "Show games lost instead of win rates.")] = False,
    size: Annotated[Size | None, Option("WxH", "In pixels, such as 1200x675.")] = None,
    theme: Annotated[str, Option("NAME", "light or dark.")] = "light",
    labels: o.Labels = None,
) -> Result:
    """Writes a saved run's tables, charts and page again, without playing; or one chart `to` a file."""
    saved = RunFolder(read_path(folder))
    findings = _read(saved)  # before locking, which would make a folder that isn't there
    look = Look.read(findings.players, (title, subtitle, x_label, y_label), size, theme, labels, lost)
    if lost and not any(each.title_if_lost for each in findings.all_charts.values()):
        raise InputError("no chart of this run shows win rates, so --lost would change nothing.")
    if to is not None:
        _draw_to(read_path(to), chart_named(findings, chart), findings, look)
    else:
        with saved.locked():
            findings = _read(saved)  # again, since a run may have finished meanwhile
            saved.write_together({**table_files(findings), **drawn_files(findings, look, only=chart)})
    return Result(findings, saved.path)


@functools.wraps(plot)  # so that the command line finds the options
def plot_at_terminal(**options: Any) -> Result | str:
    """Returns what the command line prints: the run's result, or one line if a chart went to a file."""
    result = plot(**options)
    return f"Wrote {one_line(options['to'])}.\n" if "to" in options else result


def load(folder: str | Path) -> Result:
    """Returns a saved run's result. It needs none of the policies' files."""
    path = read_path(folder)
    return Result(_read(RunFolder(path)), path)


def _draw_to(file: Path, chart: Chart, findings: Findings, look: Look) -> None:
    from simcards.report.charts.canvas import FORMATS, render
    from simcards.report.charts.drawing import draw

    if (kind := file.suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(
            f"a chart's file ends in {listed((f'.{each}' for each in FORMATS), 'or')}, and {file} doesn't."
        )
    [content] = render(draw(chart, findings, look), kind)
    try:
        replace_file(file, content)
    except OSError as error:
        raise InputError(f"{file} can't be written: {error.strerror}. Choose another with --to.") from None


def _read(folder: RunFolder) -> Findings:
    if not folder.has(RESULT_FILE):
        if folder.has(PLAN_FILE):
            command = folder.read_plan().command
            raise InputError(
                f"the run in {folder.path} was cut off before it had results. Resume it: "
                + with_options(command, out=folder.path, resume=True)
            )
        raise InputError(f"there is no saved run in {folder.path}. Give the folder that holds its {RESULT_FILE}.")
    content = folder.read_json(RESULT_FILE)
    try:
        return from_stored(content)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise folder.damaged(RESULT_FILE) from None


class _StoredTables(msgspec.Struct):
    """The keys of result.json that are no plain fields of Findings."""

    format: int
    tables: dict[str, list[Cells]]
    files: list[str] = []


def from_stored(content: Mapping[str, Any]) -> Findings:
    """Returns the findings that a result.json holds. Damage raises whatever error a wrong key or value leads to."""
    stored = msgspec.convert(content, _StoredTables)
    values = {key: value for key, value in content.items() if key not in _StoredTables.__struct_fields__}
    values["tables"] = tables = _read_tables(values["study"], stored.tables)
    if stored.format == 1:
        values |= {"caveats": [], "warnings": [], "players": _players_in(tables)}
        if values["study"] == "ask":  # its details were a paragraph for each section, and then its caveats
            values |= {"details": [], "caveats": values["details"][len(tables[ShownSection]) :]}
    if values.keys() != {each.name for each in fields(Findings)}:
        raise KeyError("a key is missing or unknown")
    findings = msgspec.convert(values, Findings)
    if not all(re.fullmatch(r"[\w-]+", name) for name in findings.all_charts):  # which also proves that it can be shown
        raise ValueError("a chart has no name for its file")
    return findings


def _read_tables(study: str, stored: Mapping[str, list[Cells]]) -> Tables:
    rows, kinds = [], []
    for name, table in stored.items():
        of_its_game = description_of(find_game(table[0]["game"])).TABLES if table and "game" in table[0] else ()
        [kind] = [each for each in (*_TABLES[study], *of_its_game) if each.table == name]
        kinds.append(kind)
        rows += [kind.read(cells, _find_setup) for cells in table]
    return Tables(rows, listed=kinds)


def _players_in(tables: Tables) -> dict[str, str]:
    """Returns what each policy of these tables is, which format 1 did not save."""
    players = {}
    for row in tables.like(SetupRow):
        summaries = {policy.name: policy.summary for policy in row.setup.game.policies}
        for column in _POLICY_COLUMNS:
            label = vars(row).get(column)
            if label and label not in SEAT_LABELS:
                players[label] = summaries.get(policy_name(label), "A user's policy.")
    return players


@functools.lru_cache(maxsize=256)
def _find_setup(game: Cell, players: Cell, rules: Cell) -> Setup:
    return find_game(game).setup(int(str(players)), parse_settings(str(rules), "rule"))
