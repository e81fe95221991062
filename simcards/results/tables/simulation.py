"""The tables of `simulate` that every game has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from simcards.results.blocks import Block
from simcards.results.charts import Bars, Chart, Sense
from simcards.results.measure import Measure
from simcards.results.rows import Endings, Played, Rated, Tables, by_size, distinct
from simcards.results.showing import WHISKERS, Line, listing, rate_bar, rate_cells, win_rate_cells, win_rate_chart
from simcards.results.wording import basis, in_hundred, rate_span, results_in_words, sizes_of
from simcards.text import listed

_DOING = {"win": "winning", "lose": "losing"}


@dataclass(frozen=True)
class Seat(Rated):
    table = "seats"
    seat: int
    policy: str
    win_rate: Measure
    par: float
    endings: Endings
    games: int
    deals: int
    advantage: float

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        def line(row: Seat) -> Line:
            return {
                "seat": str(row.seat),
                "policy": row.policy,
                **win_rate_cells(row),
                "advantage": in_hundred(row.advantage),
            }

        yield listing("Win rate by seat", rows, line, with_endings=False)
        best = max(rows, key=lambda row: row.advantage)
        title = best_seat(by_size(rows)[best.players]).removesuffix(".")
        yield win_rate_chart(title, "", rows, lambda row: f"seat {row.seat}: {row.policy}")


def best_seat(seats: Sequence[Seat]) -> str:
    """For one table size."""
    best = max(seats, key=lambda row: row.win_rate.value)
    size = sizes_of([best])
    if best.win_rate.low <= best.par:
        return f"With {size}, no seat clearly does better than par."
    top = [row for row in seats if row.win_rate.value == best.win_rate.value]
    who = f"{'seats' if top[1:] else 'seat'} {listed(row.seat for row in top)}"
    policies = listed(distinct(row.policy for row in top))
    verb, result, par = results_in_words(best, best.win_rate.value, best.par)
    return f"With {size}, {who} ({policies}) did best, {_DOING[verb]} {result} where par is {par}."


@dataclass(frozen=True)
class Ending(Played):
    table = "endings"
    end: str
    rate: Measure
    count: int

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield listing("How deals end", rows, lambda row: {"end": row.end, **rate_cells(row.rate)})
        end = rows[0].setup.game.unusual_end
        unusual = [row for row in rows if row.end == end]
        title = f"A {end} ends {rate_span(row.rate.value for row in unusual)} of deals"
        bars = Bars(
            f"{end}s (% of deals)",
            {"": [rate_bar(f"{row.players} players", row.rate, row) for row in unusual]},
            sense=Sense.NEITHER,
        )
        yield Chart(cls.table, title, f"All other deals are played out. {WHISKERS}", basis(rows), bars)
