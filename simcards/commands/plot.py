"""`plot` and `load`: opening a saved run of any format, and drawing it again."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_origin, get_type_hints

from simcards.commands.ask.outline import ShownSection
from simcards.commands.ask.rows import SectionBest, SectionEffect, SectionEnding, SectionPoint, SectionSeat, Tip
from simcards.commands.compare import Comparison, FirstDifference
from simcards.commands.entries import Disqualified
from simcards.commands.review import CostlyMove, ReviewedMove
from simcards.commands.simulate import Ending, Seat
from simcards.commands.sweep import CurvePoint, SweptEffect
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
from simcards.report.look import Labels, Look, Size
from simcards.report.plots import Chart
from simcards.report.result import Result, chart_named, drawn_files, table_files
from simcards.report.rows import Cell, Played, Row, Tables, distinct
from simcards.report.wording import policy_name
from simcards.text import listed, one_line, read_path

if TYPE_CHECKING:
    pass


_POLICY_COLUMNS = ("policy", "baseline", "field")
_TABLES: dict[str, tuple[type[Row], ...]] = {
    "ask": (SectionEffect, SectionSeat, SectionEnding, SectionBest, SectionPoint, Tip, ShownSection),
    "compare": (Comparison, FirstDifference),
    "review": (ReviewedMove, CostlyMove),
    "simulate": (Seat, Ending, Average, Length),
    "sweep": (CurvePoint, SweptEffect),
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


def load(folder: str | Path) -> Result:
    """Opens a saved run. It needs none of the policies' files."""
    path = read_path(folder)
    return Result(_read(RunFolder(path)), path)


def plot(
    folder: Annotated[str | Path, Argument("RUN_DIR", "A saved run's folder.")],
    *,
    chart: Annotated[str | None, Option("NAME", "Draw only this chart.")] = None,
    to: Annotated[str | Path | None, Option("FILE", "Write one chart here: PNG, SVG or PDF.")] = None,
    title: Annotated[str | None, Option("TEXT", "For that chart, or the main one.")] = None,
    size: Annotated[Size | None, Option("WxH", "In pixels, such as 1200x675.")] = None,
    theme: Annotated[str, Option("NAME", "light or dark.")] = "light",
    labels: Annotated[
        Labels | None, Option("POLICY=NAME", "What charts call a policy.", "--label", gather=list)
    ] = None,
) -> Result:
    """Writes a saved run's tables, charts and page again, without playing; or one chart `to` a file."""
    saved = RunFolder(read_path(folder))
    findings = _read(saved)  # before locking, which would make a folder that isn't there
    look = Look.read(findings.players, title, size, theme, labels)
    if to is not None:
        _draw_to(read_path(to), chart_named(findings, chart), findings, look)
        return Result(findings, saved.path, text=f"Wrote {one_line(str(to))}.\n")
    with saved.locked():
        findings = _read(saved)
        saved.write_together({**table_files(findings), **drawn_files(findings, look, only=chart)})
    return Result(findings, saved.path)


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
            command = folder.read_plan()["command"]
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


def from_stored(content: Mapping[str, Any]) -> Findings:
    """If it is damaged, raises whatever error a wrong key or value leads to."""
    rows, kinds = [], []
    for name, stored in content["tables"].items():
        own = description_of(find_game(stored[0]["game"])).TABLES if stored else ()
        [kind] = [each for each in (*_TABLES[content["study"]], *own) if each.table == name]
        kinds.append(kind)
        rows += [kind.read(cells, _find_setup) for cells in stored]
    about = {key: value for key, value in content.items() if key not in ("format", "tables", "files")}
    if content["format"] == 1:
        # A question's details were a paragraph for each section, and then its caveats.
        is_question, sections = about["study"] == "ask", len(content["tables"].get(ShownSection.table, []))
        about |= {"caveats": [], "warnings": [], "players": _players_in(rows)}
        if is_question:
            about |= {"details": [], "caveats": about["details"][sections:]}
    if not all(_is_a(about[name], kind) for name, kind in get_type_hints(Findings).items() if kind is not Tables):
        raise TypeError("a value is of the wrong type")
    findings = Findings(**about, tables=Tables(rows, listed=kinds))
    if not all(re.fullmatch(r"[\w-]+", name) for name in findings.all_charts):  # which also proves that it can be shown
        raise ValueError("a chart has no name for its file")
    return findings


def _players_in(rows: list[Row]) -> dict[str, str]:
    """For a run that was saved without them."""
    named = [(row.setup.game, vars(row).get(key)) for row in rows if isinstance(row, Played) for key in _POLICY_COLUMNS]
    return {
        label: next((each.summary for each in game.policies if each.name == policy_name(label)), "A user's policy.")
        for game, label in distinct(named)
        if label and not label.startswith(("seat ", "the other seats"))
    }


def _is_a(value: object, kind: type) -> bool:
    """For types such as `str`, `list[str]` and `dict[str, list[str]]`."""
    if not isinstance(value, get_origin(kind) or kind):
        return False
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return all(_is_a(item, get_args(kind)[-1]) for item in items)


@functools.lru_cache(maxsize=256)
def _find_setup(game: Cell, players: Cell, rules: Cell) -> Setup:
    return find_game(game).setup(int(str(players)), parse_settings(str(rules), "rule"))
