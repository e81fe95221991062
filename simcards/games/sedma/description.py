"""What `simulate` reports about Sedma itself: the length of a deal, and the spread of points and stakes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Self

from simcards import cards
from simcards.games.description import DealSample, Dealt
from simcards.games.sedma.rules import PAIRS_BONUS, POINT_CARDS, SEVENS, all_points, encode
from simcards.games.sedma.scoring import points, sides, stake
from simcards.games.sedma.state import SEATS, State
from simcards.jit.structs import Struct, Words
from simcards.report.blocks import Block
from simcards.report.measure import Measure
from simcards.report.plots import Chart, Column, Columns
from simcards.report.rows import Row, SetupRow, Tables, distinct, grouped
from simcards.report.showing import WHISKERS, grid, named_by_size, plus_minus
from simcards.report.wording import basis, percent

MOST_TRICKS = 16
TOTALS_A_SIDE = 11  # each ten from 0 to 90, and then a pair's burn
STAKES_A_SIDE = 5
DEALT = {"hand": Dealt(int, "card"), "sevens_dealt": Dealt(int, "seven"), "point_cards_dealt": Dealt(int, "point card")}
ENDED = "points"


class Counts(Struct):
    tricks: int
    lengths: Annotated[Words, MOST_TRICKS + 1]
    points: Annotated[Words, SEATS * TOTALS_A_SIDE]
    stakes: Annotated[Words, SEATS * STAKES_A_SIDE]


def dealt(state: State, seat: int) -> tuple[int, int, int]:
    hand = state.hands[seat]
    return hand, cards.count(hand & SEVENS), cards.count(hand & POINT_CARDS)


ended = points


def count_deal(state: State, moves: int, counts: Counts) -> None:
    tricks = cards.count(state.leads)
    counts.tricks += tricks
    counts.lengths[tricks] += 1
    for side in range(sides(state)):
        counts.points[TOTALS_A_SIDE * side + (state.points[side] + 9) // 10] += 1
        counts.stakes[STAKES_A_SIDE * side + stake(state, side)] += 1


def describe(counts: Counts, sample: DealSample) -> Iterator[Row]:
    setup = sample.setup
    yield sample.average("tricks a deal", counts.tricks)
    yield from sample.lengths("tricks", counts.lengths)
    in_pairs = setup.sides < setup.players
    most = all_points(encode(setup))
    possible = [*range(0, most + 1, 10), most + PAIRS_BONUS]
    for side in range(setup.sides):
        totals = list(zip(possible, counts.points[TOTALS_A_SIDE * side :], strict=False))
        yield sample.average(f"points a deal, side {side}", sum(total * count for total, count in totals))
        for total, count in totals if in_pairs else totals[:-1]:
            yield Points(setup, side, total, sample.rate(count))
        for amount in range(STAKES_A_SIDE if in_pairs else STAKES_A_SIDE - 1):
            yield Stake(setup, side, amount, sample.rate(counts.stakes[STAKES_A_SIDE * side + amount]))


@dataclass(frozen=True)
class Points(SetupRow):
    table = "points"
    side: int
    points: int
    rate: Measure

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        for name, own in named_by_size(cls.table, rows).items():
            caption = f"Points in a deal, by side (columns), {own[0].players} players"
            yield grid(
                caption, "points", own, lambda row: (row.points, row.side), lambda row: plus_minus(row.rate, row)
            )
            usual = max((row for row in own if row.side == 0), key=lambda row: row.rate.value)
            title = f"Side 0 most often takes {usual.points} points, in {percent(usual.rate.value, 1)} of deals"
            yield _by_side(name, title, "points taken in a deal", distinct(row.points for row in own), own)


@dataclass(frozen=True)
class Stake(SetupRow):
    table = "stakes"
    side: int
    stake: int
    rate: Measure

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        for name, own in named_by_size(cls.table, rows).items():
            caption = f"Stake won in a deal, by side (columns), {own[0].players} players"
            yield grid(caption, "stake", own, lambda row: (row.stake, row.side), lambda row: plus_minus(row.rate, row))
            raised = sum(row.rate.value for row in own if row.stake > 1)
            title = f"{percent(raised, 1)} of deals are won for more than a single stake"
            yield _by_side(name, title, "stake won in a deal", distinct(row.stake for row in own), own)


def _by_side(name: str, title: str, axis: str, amounts: list[int], rows: Sequence[Points | Stake]) -> Chart:
    by_side = grouped(rows, lambda row: f"side {row.side}")
    series = {side: [Column(row.rate.in_percent) for row in own] for side, own in by_side.items()}
    plot = Columns(axis, "share of deals (%)", list(map(str, amounts)), series)
    return Chart(name, title, f"Side 0 is seat 0's. {WHISKERS}", basis(rows), plot)


TABLES = (Points, Stake)
