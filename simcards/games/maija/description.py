"""What `simulate` reports about Musta Maija itself: length, finishing order and the fate of whoever is dealt her."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, Self

import numpy as np

from simcards.core.game import MAX_SEATS, WIN
from simcards.games.description import DealSample, Dealt
from simcards.games.maija.engine import State, deal_score
from simcards.games.maija.rules import MAIJA
from simcards.jit.bits import count_bits, select
from simcards.jit.structs import Struct, Words
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.plots import Bar, Bars, Chart, HeatMap, Sense, Tile
from simcards.report.rows import Row, SetupRow, Tables, WinRateRow, by_size, sizes_default_first
from simcards.report.showing import (
    WHISKERS,
    Line,
    grid,
    listing,
    named_by_size,
    panels,
    plus_minus,
    rate_bar,
    rate_cells,
)
from simcards.report.wording import basis, percent, results_in_words

LONGEST = 200  # attacks; longer games are counted here
DEALT = {"hand": Dealt(int, "card"), "dealt_maija": Dealt(bool, "Maija"), "trumps_dealt": Dealt(int, "trump")}
ENDED = "place"
_ANYBODY = "anybody"


class Counts(Struct):
    attacks: int
    dealt: Annotated[Words, MAX_SEATS]  # deals in which this seat was dealt Maija
    dealt_losses: Annotated[Words, MAX_SEATS]  # and its losses in them, in score units
    places: Annotated[Words, MAX_SEATS * MAX_SEATS]  # by seat, then by how many were out before it
    lengths: Annotated[Words, LONGEST + 1]


def dealt(state: State, seat: int) -> tuple[int, int, int]:
    hand = state.hands[seat]
    return hand, count_bits(hand & MAIJA), count_bits(hand & state.trumps)


def ended(state: State, seat: int) -> int:
    """Returns 1 for the first to go out, and so on. All who are left with cards come last."""
    return 1 + state.players - select(state.active >> seat & 1, 1, count_bits(state.active_before_exit[seat]))


def count_deal(state: State, moves: int, counts: Counts) -> None:
    counts.attacks += moves >> 1
    counts.lengths[min(moves >> 1, LONGEST)] += 1
    for seat in range(state.players):
        counts.places[MAX_SEATS * seat + ended(state, seat) - 1] += 1
        has_her = (state.top[state.rules.hand * (seat + 1)] ^ state.top[state.rules.hand * seat]) & MAIJA != 0
        counts.dealt[seat] += has_her
        counts.dealt_losses[seat] += has_her * (WIN - deal_score(state, seat))


def describe(counts: Counts, sample: DealSample) -> Iterator[Row]:
    setup, seats = sample.setup, range(sample.setup.players)
    yield sample.average("attacks a game", counts.attacks)
    yield from sample.lengths("attacks", counts.lengths, is_cut_off=True)
    for seat in seats:
        for place in seats:
            yield Finish(setup, seat, place + 1, sample.rate(counts.places[MAX_SEATS * seat + place]))
    holders = {_holder(seat): (counts.dealt_losses[seat], counts.dealt[seat]) for seat in seats}
    for holder, (losses, deals) in {_ANYBODY: (sum(counts.dealt_losses), sum(counts.dealt)), **holders}.items():
        if np.any(deals):
            yield DealtMaija(setup, holder, sample.rate(losses / WIN, deals))


@dataclass(frozen=True)
class Finish(SetupRow):
    table = "finishing"
    seat: int
    place: int
    rate: Measure

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        for name, own in named_by_size(cls.table, rows).items():
            seats = range(own[0].players)
            is_a_copy = len(seats) == 2  # whoever is first out has won, which the seats' table shows
            title = f"Finishing place (columns; 1 is first out) by seat, {len(seats)} players"
            if not is_a_copy:
                yield grid(title, "seat", own, lambda row: (row.seat, row.place), lambda row: plus_minus(row.rate, row))
            first = max((row for row in own if row.place == 1), key=lambda row: row.rate.value)
            title = f"Seat {first.seat} is most often first out, in {percent(first.rate.value, 1)} of games"
            plot = HeatMap(
                down=[f"seat {seat}" for seat in seats],
                across=[str(seat + 1) for seat in seats],
                axis="finishing place (all who are left in a stalemate come last)",
                unit="share of games (%)",
                par=100 / len(seats),
                tiles=[Tile(row.seat, row.place - 1, row.rate.in_percent, row.is_flagged) for row in own],
                sense=Sense.NEITHER,
            )
            yield Chart(name, title, "", basis(own), plot, is_a_copy)


@dataclass(frozen=True)
class DealtMaija(SetupRow):
    table = "dealt_maija"
    dealt_to: str
    rate: Measure

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        seats = by_size(tables.like(WinRateRow))

        def usual(row: DealtMaija) -> float:
            """Returns that seat's loss rate in all deals, which has its skill and its place in it."""
            own = [each for seat, each in enumerate(seats[row.players]) if row.dealt_to in (_ANYBODY, _holder(seat))]
            return 1 - fmean(seat.win_rate.value for seat in own)

        def line(row: DealtMaija) -> Line:
            return {"dealt to": row.dealt_to, **rate_cells(row.rate), "in all deals": percent(usual(row))}

        def bar(row: DealtMaija) -> Bar:
            plain = rate_bar(f"dealt to {row.dealt_to}", row.rate, row, usual(row))
            return plain._replace(note=f"{percent(usual(row), 1)} to {plain.note}")

        yield listing("Loss rate of whoever is dealt Maija", rows, line)
        shown = next(row for own in sizes_default_first(rows) for row in own if row.dealt_to == _ANYBODY)
        _, dealt, overall = results_in_words(shown, 1 - shown.rate.value, 1 - usual(shown))
        title = f"With {shown.players} players, whoever is dealt Maija loses {dealt}, against {overall} in all deals"
        bars = panels(rows, bar)
        subtitle = f"Each bar runs from that seat's own loss rate in all deals. {WHISKERS}"
        yield Chart(cls.table, title, subtitle, basis(rows), Bars("loss rate (%)", bars, sense=Sense.BAD))


def _holder(seat: int) -> str:
    return f"seat {seat}"


TABLES = (Finish, DealtMaija)
