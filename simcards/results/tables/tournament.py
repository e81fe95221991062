"""The tables of `tournament`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import ClassVar, Self

from simcards.results.blocks import Block
from simcards.results.charts import Bar, Bars, Chart, HeatMap, Tile
from simcards.results.measure import Measure
from simcards.results.rows import Endings, Played, Rated, Tables, by_size, distinct, grouped
from simcards.results.showing import (
    WHISKERS,
    Line,
    grid,
    interval,
    listing,
    named_by_size,
    panels,
    plus_minus,
    win_rate_cells,
    win_rate_chart,
)
from simcards.results.wording import basis, percent, points, table_sizes
from simcards.text import listed

_WIDEST_GRID = 7


class Ranked(Rated):
    is_a_sum = True
    rank: int
    rank_worst: int

    @property
    def line(self) -> Line:
        ranks = str(self.rank) if self.rank == self.rank_worst else f"{self.rank}-{self.rank_worst}"
        return {"rank": ranks, "policy": self.policy, **win_rate_cells(self)}


def winner(standings: Sequence[Ranked]) -> str:
    """For one table size."""
    leaders, best = [row.policy for row in standings if row.rank == 1], standings[0]
    if len(leaders) == len(standings):
        return "no policy is clearly ahead"
    if len(leaders) > 1:
        return f"{listed(leaders) if len(leaders) <= 3 else f'{len(leaders)} policies'} are tied at the top"
    return f"{best.policy} is strongest, winning {percent(best.win_rate.value, 1)} where par is {percent(best.par, 1)}"


def _leader(rows: Sequence[Ranked]) -> str:
    if len(by_size(rows)) == 1:
        return winner(rows)
    claims: dict[str, list[int]] = {}
    for size, own in by_size(rows).items():
        first, *tied = [row.policy for row in own if row.rank == 1]
        claims.setdefault("the top is tied" if tied else f"{first} is strongest", []).append(size)
    return "; ".join(f"{claim} with {table_sizes(sizes)}" for claim, sizes in claims.items())


@dataclass(frozen=True)
class Standing(Ranked):
    table = "standings"
    policy: str
    win_rate: Measure
    par: float
    rank: int
    rank_worst: int
    rating: Measure
    endings: Endings
    games: int

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield listing("Standings", rows, lambda row: {**row.line, "rating": _rating(row.rating)})
        title = f"In {rows[0].setup.game.title}, {_leader(rows)}"
        yield win_rate_chart(title, "Mean win rate at a table of each other policy.", rows, lambda row: row.policy)
        if rated := [row for row in rows if math.isfinite(row.rating.value)]:
            best = max(rated, key=lambda row: row.rating.value)
            highest = "highest rating" if len(rated) == len(rows) else "highest rating that can be measured"
            title = f"The {highest} is {best.rating.value:+.0f}, for {best.policy} with {best.players} players"
            subtitle = f"Fitted to the log odds of every matchup; the mean is zero. {WHISKERS}"
            if len(rated) < len(rows):
                subtitle += " A policy that won all its games, or none, has only a bound."
            bars = panels(rows, lambda row: Bar(row.policy, row.rating, _rating(row.rating, with_interval=False)))
            yield Chart("ratings", title, subtitle, basis(rows), Bars("rating (Elo points)", bars))


def _rating(rating: Measure, with_interval: bool = True) -> str:
    if math.isfinite(rating.value):
        return (
            f"{rating.value:+.0f} ±{rating.reach:.1f}"
            if rating.has_interval and with_interval
            else f"{rating.value:+.0f}"
        )
    if math.isfinite(rating.low):
        return f"above {rating.low:+.0f}"
    return f"below {rating.high:+.0f}" if math.isfinite(rating.high) else "open-ended"


@dataclass(frozen=True)
class MixedStanding(Ranked):
    table = "mixed_standings"
    policy: str
    win_rate: Measure
    par: float
    endings: Endings
    games: int
    rank: int
    rank_worst: int

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield listing("Standings at mixed tables", rows, lambda row: row.line)
        about = "Different policies at one table, in every seat order."
        yield win_rate_chart(f"At mixed tables, {_leader(rows)}", about, rows, lambda row: row.policy)


class Pairing(Rated):
    """A policy's win rate by who else is at the table, shown as a square."""

    other_column: ClassVar[str]
    caption: ClassVar[str]
    axis: ClassVar[str]

    @property
    def other(self) -> str:
        return str(getattr(self, self.other_column))

    @classmethod
    def finding(cls, rows: Sequence[Self], tables: Tables) -> str:
        """For one table size."""
        raise NotImplementedError

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        for name, own in named_by_size(cls.table, rows).items():
            size = own[0].players
            # An interrupted run may have these rows and no standings yet.
            ranked = [row.policy for row in tables[Standing] if row.players == size]
            order = distinct([*ranked, *(row.policy for row in own)])
            if len(order) <= _WIDEST_GRID:
                title = f"Win rate of each policy (rows) {cls.caption} (columns), {size} players"
                yield grid(
                    title, "policy", own, lambda row: (row.policy, row.other), lambda row: plus_minus(row.win_rate, row)
                )
            else:
                title = f"{cls.table.capitalize()}, {size} players"
                yield listing(
                    title, own, lambda row: {"policy": row.policy, cls.other_column: row.other, **win_rate_cells(row)}
                )
            tiles = [
                Tile(order.index(row.policy), order.index(row.other), row.win_rate.in_percent, row.is_flagged)
                for row in own
            ]
            plot = HeatMap(order, order, cls.axis, "win rate (%)", 100 * fmean(row.par for row in own), tiles)
            yield Chart(name, cls.finding(own, tables), "", basis(own), plot)


@dataclass(frozen=True)
class Matchup(Pairing):
    table, other_column, caption, axis = "matchups", "field", "at a table of each other", "at a table of"
    policy: str
    field: str
    win_rate: Measure
    par: float
    endings: Endings
    games: int
    deals: int

    @classmethod
    def finding(cls, rows: Sequence[Self], tables: Tables) -> str:
        # With two players the winner and the loser are equally far from par.
        best = max(rows, key=lambda row: (round(abs(row.win_rate.value - row.par), 9), row.win_rate.value))
        rate = percent(best.win_rate.value, 1)
        return f"The most one-sided matchup: {best.policy} wins {rate} at a table of {best.field}"


@dataclass(frozen=True)
class Neighbour(Pairing):
    table, other_column, caption, axis = "neighbours", "previous", "by who plays just before it", "playing just after"
    policy: str
    previous: str
    win_rate: Measure
    par: float
    endings: Endings
    games: int

    @classmethod
    def finding(cls, rows: Sequence[Self], tables: Tables) -> str:
        usual = {row.policy: row.win_rate.value for row in by_size(tables[MixedStanding])[rows[0].players]}
        gains = {
            previous: fmean(row.win_rate.value - usual[row.policy] for row in own)
            for previous, own in grouped(rows, lambda row: row.previous).items()
        }
        best = max(gains, key=gains.__getitem__)
        if gains[best] - min(gains.values()) < 0.0005:
            return "No policy was better to play just after than another"
        return f"It is best to play just after {best}: {points(gains[best], 1)} points on a policy's usual win rate"


@dataclass(frozen=True)
class Partnership(Pairing):
    table, other_column, caption, axis = "partners", "partner", "with each partner", "with the partner"
    policy: str
    partner: str
    win_rate: Measure
    par: float
    endings: Endings
    games: int

    @classmethod
    def finding(cls, rows: Sequence[Self], tables: Tables) -> str:
        best = max(rows, key=lambda row: row.win_rate.value)
        return f"The best pair is {best.policy} with {best.partner}, winning {percent(best.win_rate.value, 1)}"


@dataclass(frozen=True)
class Edge(Played):
    table = "edges"
    policy: str
    opponent: str
    edge: Measure
    verdict: str


@dataclass(frozen=True)
class Cycle(Played):
    table = "cycles"
    cycle: str


@dataclass(frozen=True)
class EquilibriumShare(Played):
    table = "equilibrium"
    policy: str
    share: Measure

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        def line(row: EquilibriumShare) -> Line:
            ends = interval(row.share, lambda end: percent(end, 1))
            return {"policy": row.policy, "share": percent(row.share.value, 1), **ends}

        yield listing("Equilibrium mix", rows, line)
