"""The tables of `tune`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from simcards.commands.effects import Effect, effects_chart, effects_table, overall
from simcards.core.parameters import Value
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.plots import Basis, Chart, Lines, Point
from simcards.report.rows import MultiSizeRow, Tables
from simcards.report.showing import text_table
from simcards.report.wording import gains_in_words, setting
from simcards.text import spell


class TunedEffect(Effect):
    """What the tuned setting gains over the start, on fresh deals."""

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield effects_table(rows)
        yield effects_chart(cls.table, f"On fresh deals, the tuned setting {overall(rows)}", "", rows)


@dataclass(frozen=True)
class TunedValue(MultiSizeRow):
    """One parameter's value before and after tuning."""

    table = "tuned"
    policy: str
    parameter: str
    start: Value
    value: Value

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield text_table(
            "Parameters",
            [{"parameter": row.parameter, "start": spell(row.start), "tuned": spell(row.value)} for row in rows],
        )


@dataclass(frozen=True)
class Generation(MultiSizeRow):
    """What one generation's candidates gained over the start."""

    table, is_shown_first = "progress", True
    generation: int
    centre: float
    best: float
    median: float
    games: int

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        last, confirmed = rows[-1], tables[TunedEffect]
        title = f"The search so far, up to generation {last.generation}"
        if confirmed:
            gain = fmean(row.effect.value for row in confirmed)
            average = " on average" if confirmed[1:] else ""
            title = f"On fresh deals, the tuned setting has {gains_in_words(confirmed[0], [gain])}{average}"
        subtitle = "The lines are each generation's own few deals, where luck flatters the best candidate."
        lines = {
            "best candidate": [Point(row.generation, Measure(100 * row.best)) for row in rows],
            "centre of the search": [Point(row.generation, Measure(100 * row.centre)) for row in rows],
            "median candidate": [Point(row.generation, Measure(100 * row.median)) for row in rows],
        }
        played = setting(confirmed) or f"{last.game}, {last.players} players, {last.rules or 'default rules'}"
        plot = Lines("generation", "gain over the start\n(games in 100)", lines, levels=[0])
        yield Chart(cls.table, title, subtitle, Basis(played), plot)
