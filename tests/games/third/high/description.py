"""What `simulate` reports about High Card. Its table has the name of one of Sedma's."""

from dataclasses import dataclass
from typing import Annotated

from simcards.games.description import Dealt
from simcards.jit.structs import Struct, Words
from simcards.report.measure import Measure
from simcards.report.plots import Bars, Chart
from simcards.report.rows import SetupRow
from simcards.report.showing import listing, panels, rate_bar, rate_cells
from simcards.report.wording import basis


class Counts(Struct):
    tricks: Annotated[Words, 4]


DEALT, ENDED = {"hand": Dealt(int, "card")}, "tricks"


def dealt(state, seat):
    return (state.hands[seat],)


def ended(state, seat):
    return state.tricks[seat]


def count_deal(state, moves, counts):
    counts.tricks[state.tricks[0]] += 1


def describe(counts, sample):
    return (Tricks(sample.setup, tricks, sample.rate(deals)) for tricks, deals in enumerate(counts.tricks))


@dataclass(frozen=True)
class Tricks(SetupRow):
    table = "points"
    tricks: int
    rate: Measure

    @classmethod
    def show(cls, rows, tables):
        yield listing("Seat 0's tricks", rows, lambda row: {"tricks": str(row.tricks), **rate_cells(row.rate)})
        bars = Bars("share of deals (%)", panels(rows, lambda row: rate_bar(str(row.tricks), row.rate, row)))
        yield Chart(cls.table, "Seat 0's tricks", "", basis(rows), bars)


TABLES = (Tricks,)
