"""The tables of `train`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.results.blocks import Block
from simcards.results.charts import Basis, Chart, Lines, Point
from simcards.results.measure import Measure
from simcards.results.rows import Played, Tables
from simcards.results.tables.effects import Effect, effects_sheet, gain_title
from simcards.results.wording import percent, setting


class TrainedEffect(Effect):
    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield effects_sheet(gain_title(rows), rows)


@dataclass(frozen=True)
class Milestone(Played):
    table, is_shown_first = "progress", True
    field: str
    games: int  # of training, so far
    win_rate: Measure
    par: float
    test_games: int

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        first, last = rows[0], rows[-1]
        rates = f"from {percent(first.win_rate.value, 0)} to {percent(last.win_rate.value, 0)}"
        title = f"In {last.games:,} games of training, its win rate against {last.field} went {rates}"
        subtitle = "Tested on deals that it never trained on. The band is the 95% interval, and the dashed line is par."
        points = [Point(row.games / 1000, row.win_rate.in_percent) for row in rows]
        plot = Lines("thousands of games of training", "win rate (%)", {"trained": points}, levels=[100 * last.par])
        yield Chart(cls.table, title, subtitle, Basis(setting(rows), f"{last.test_games:,} games for each test"), plot)
