"""The text tables and charts that several kinds of row share."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from simcards.report.blocks import FLAG, TextTable
from simcards.report.measure import Measure
from simcards.report.plots import Bar, Bars, Chart
from simcards.report.rows import ScoredRow, SetupRow, SomeSetupRow, WinRateRow, by_size, distinct, grouped, varies
from simcards.report.wording import basis, flag_note, percent
from simcards.text import spell

Line = dict[str, str]  # a row of a text table, by heading
SomeWinRateRow = TypeVar("SomeWinRateRow", bound=WinRateRow)
Place = str | float

_SAME_PAR = 0.05  # measured pars differ a little where everybody can win, and far more where the sides do

WHISKERS = "Whiskers are 95% intervals."
FROM_PAR = f"Bars start at par: what each would get if all at the table were equally good. {WHISKERS}"
WIN_RATE = "win rate (%)"


def text_table(title: str, lines: Sequence[Line], rows: Iterable[SetupRow] = ()) -> TextTable:
    """Returns a table with the first line's headings. It has a note if any of the `rows` behind it is flagged."""
    headings = list(lines[0])
    cells = [[line.get(heading, "") for heading in headings] for line in lines]
    return TextTable(title, headings, cells, flag_note(rows))


def listing(
    title: str, rows: Sequence[SomeSetupRow], line: Callable[[SomeSetupRow], Line], with_endings: bool = True
) -> TextTable:
    """Returns a table with a line for each row.

    The game, the rules and the table size get a column where they vary, and so do unusual endings where there were any.
    """
    settings = [
        {"game": row.setup.game.name, "rules": row.rule_change or row.rules or "default", "players": str(row.players)}
        for row in rows
    ]
    varying = [key for key in settings[0] if varies(each[key] for each in settings)]
    endings = [row.endings if isinstance(row, ScoredRow) and with_endings else {} for row in rows]
    seen = [end for end in endings[0] if any(each[end] for each in endings)]
    lines = [
        {key: setting[key] for key in varying} | line(row) | {f"{end}s": percent(rates[end]) for end in seen}
        for row, setting, rates in zip(rows, settings, endings, strict=True)
    ]
    return text_table(title, lines, rows)


def grid(
    title: str,
    corner: str,
    rows: Sequence[SomeSetupRow],
    place: Callable[[SomeSetupRow], tuple[Place, Place]],
    cell: Callable[[SomeSetupRow], str],
) -> TextTable:
    """Returns a table with a cell for each row, at the line and the column that `place` gives.

    Where lines and columns are named alike, they come in the same order.
    """
    cells = {place(row): cell(row) for row in rows}
    lines = distinct(down for down, _ in cells)
    columns = grouped(rows, lambda row: place(row)[1])
    across = sorted(columns, key=lambda key: lines.index(key) if isinstance(key, str) else key)
    body = [[spell(down), *(cells.get((down, key), "") for key in across)] for down in lines]
    pars = [[row.par for row in columns[key] if isinstance(row, WinRateRow)] for key in across]
    if all(each and max(each) - min(each) < _SAME_PAR for each in pars):
        body.append(["par", *(percent(sum(each) / len(each)) for each in pars)])
    return TextTable(title, [corner, *map(spell, across)], body, flag_note(rows))


def flagged(text: str, row: SetupRow) -> str:
    """Returns a figure's text, with the mark if its row is flagged."""
    return text + FLAG if row.is_flagged else text


def interval(measure: Measure, show: Callable[[float], str] = percent) -> Line:
    """Returns the cell that shows a measure's interval."""
    return {"95% interval": f"{show(measure.low)} to {show(measure.high)}" if measure.has_interval else ""}


def plus_minus(measure: Measure, row: SetupRow, show: Callable[[float], str] = percent) -> str:
    """Returns a figure with the reach of its interval, as in "25.00% ±0.10"."""
    reach = math.ceil(measure.reach * 10_000 - 1e-9) / 100  # in percent, and rounded up so that it claims no more
    return flagged(f"{show(measure.value)} ±{reach:.2f}", row)


def rate_cells(rate: Measure) -> Line:
    return {"rate": percent(rate.value), **interval(rate)}


def win_rate_cells(row: WinRateRow) -> Line:
    return {"win rate": flagged(percent(row.win_rate.value), row), **interval(row.win_rate), "par": percent(row.par)}


def named_by_size(table: str, rows: Sequence[SomeSetupRow]) -> Mapping[str, list[SomeSetupRow]]:
    """Returns the rows of each table size, under a name for that size's chart."""
    sizes = by_size(rows)
    return {table if len(sizes) == 1 else f"{table}-{size}p": own for size, own in sizes.items()}


def rate_bar(label: str, rate: Measure, row: SetupRow, base: float = 0) -> Bar:
    return Bar(label, rate.in_percent, flagged(percent(rate.value, 1), row), 100 * base, row.is_flagged)


def panels(rows: Sequence[SomeSetupRow], bar: Callable[[SomeSetupRow], Bar]) -> dict[str, list[Bar]]:
    """Returns a panel of bars for each table size, by its heading."""
    return {f"{size} players": list(map(bar, own)) for size, own in by_size(rows).items()}


def win_rate_chart(
    title: str, about: str, rows: Sequence[SomeWinRateRow], label: Callable[[SomeWinRateRow], str]
) -> Chart:
    """Returns a chart with a bar from par to each row's win rate. Its title must hold for games lost too."""
    bars = Bars(WIN_RATE, panels(rows, lambda row: rate_bar(label(row), row.win_rate, row, row.par)), "par")
    return Chart(rows[0].table, title, f"{about} {FROM_PAR}", basis(rows), bars, title_if_lost=title)
