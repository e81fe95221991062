"""The tables of `compare`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.results.blocks import Block, Command, Paragraph
from simcards.results.charts import Bars, Chart
from simcards.results.rows import Played, Tables, by_size, varies
from simcards.results.showing import FROM_PAR, rate_bar
from simcards.results.tables.effects import Effect, effects_chart, effects_sheet, gain_title, overall
from simcards.results.wording import basis, percent, sentence


class Comparison(Effect):
    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield effects_sheet(gain_title(rows), rows)
        yield effects_chart(cls.table, sentence(f"{rows[0].choice} {overall(rows)}")[:-1], "", rows)
        yield _win_rates(rows)


def _win_rates(rows: Sequence[Effect]) -> Chart:
    fields_vary = varies(row.field for row in rows)
    bars = {
        f"{size} players": [
            rate_bar(f"{name} among {row.field}" if fields_vary else name, rate, row, row.par)
            for row in own
            for name, rate in ((row.policy, row.policy_rate), (row.baseline, row.baseline_rate))
        ]
        for size, own in by_size(rows).items()
    }
    widest = max(rows, key=lambda row: abs(row.effect.value))
    title = (
        f"With {widest.players} players, {widest.policy} wins {percent(widest.policy_rate.value, 1)} and "
        f"{widest.baseline} {percent(widest.baseline_rate.value, 1)} against {widest.field} opponents"
    )
    return Chart("win_rates", title, FROM_PAR, basis(rows), Bars("win rate (%)", bars, "par"))


@dataclass(frozen=True)
class FirstDifference(Played):
    table = "first_difference"
    field: str
    deal: int
    seat: int
    policy_replay: str
    baseline_replay: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        first = rows[0]
        yield Paragraph(f"The result first differed in deal {first.deal}, for seat {first.seat} of {first.players}:")
        yield Command(f"{first.policy_replay}\n{first.baseline_replay}")
