"""The tables of `tournament`, and the words for who leads them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from statistics import fmean
from typing import ClassVar, Self

from simcards.report.blocks import Block, Paragraph, TextTable
from simcards.report.measure import Measure
from simcards.report.plots import Bar, Bars, Chart, HeatMap, Tile
from simcards.report.rows import Endings, SetupRow, Tables, WinRateRow, by_size, distinct, grouped
from simcards.report.showing import (
    WHISKERS,
    WIN_RATE,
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
from simcards.report.wording import (
    GAINED,
    basis,
    capitalised,
    gains_in_words,
    in_hundred,
    percent,
    results_in_words,
    table_sizes,
)
from simcards.text import listed

_WIDEST_GRID = 7
_MOST_NAMED = 3


class Ranked(WinRateRow):
    """A win rate with the best and the worst rank that the data allow."""

    is_a_sum = True
    rank: int
    rank_worst: int

    @property
    def ranks(self) -> str:
        return str(self.rank) if self.rank == self.rank_worst else f"{self.rank}-{self.rank_worst}"


@dataclass(frozen=True)
class Standing(Ranked):
    """A policy's mean win rate over its matchups, with its rank and its rating."""

    table = "standings"
    policy: str
    win_rate: Measure
    par: float
    rank: int
    rank_worst: int
    rating: Measure
    endings: Endings
    games: int
    about: str = ""  # who it is, in a few words

    @classmethod
    def brief(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        def line(row: Standing) -> Line:
            rate = plus_minus(row.win_rate, row)
            return {"rank": row.ranks, "policy": row.policy, "win rate": rate, "beats": _victims(row, tables)}

        for size, own in by_size(rows).items():
            par = percent(fmean(row.par for row in own), 0)
            yield listing(f"Standings with {size} players, where par is {par}", own, line, with_endings=False)

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        title = f"In {rows[0].setup.game.title}, {_winners_by_size(rows, tables)}"
        about = "Each policy's mean result at a table of each other one."
        yield win_rate_chart(title, about, rows, lambda row: ", ".join(filter(None, [row.policy, row.about])))
        yield listing("Ratings", rows, lambda row: {"policy": row.policy, "rating": _rating(row.rating)})
        yield from map(Paragraph, _rank_against_rating(rows))
        if rated := [row for row in rows if math.isfinite(row.rating.value)]:
            best = max(rated, key=lambda row: row.rating.value)
            highest = "highest rating" if len(rated) == len(rows) else "highest rating that can be measured"
            title = f"The {highest} is {best.rating.value:+.0f}, for {best.policy} with {best.players} players"
            subtitle = f"Fitted to the log odds of every matchup; the mean is zero. {WHISKERS}"
            if len(rated) < len(rows):
                subtitle += " A policy that won all its games, or none, has only a bound."
            bars = panels(rows, lambda row: Bar(row.policy, row.rating, _rating(row.rating, with_interval=False)))
            yield Chart("ratings", title, subtitle, basis(rows), Bars("rating (Elo)", bars))


@dataclass(frozen=True)
class MixedStanding(Ranked):
    """A policy's win rate over all the mixed tables."""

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
        larger = [row for row in rows if row.players > 2]  # every table of two is a matchup
        if larger:
            title = "Standings at mixed tables"
            yield listing(title, larger, lambda row: {"rank": row.ranks, "policy": row.policy, **win_rate_cells(row)})
        about, rows = "Different policies at one table, in every seat order.", larger or rows
        chart = win_rate_chart(
            f"At mixed tables, {_winners_by_size(rows, tables)}", about, rows, lambda row: row.policy
        )
        yield replace(chart, is_optional=not larger)


class Pairing(WinRateRow):
    """A policy's win rate by who else is at the table, shown as a square."""

    other_column: ClassVar[str]
    caption: ClassVar[str]
    axis: ClassVar[str]
    about: ClassVar[str] = ""

    @property
    def other(self) -> str:
        return str(getattr(self, self.other_column))

    @classmethod
    def finding(cls, rows: Sequence[Self], tables: Tables) -> str:
        """Returns the title of the chart of one table size, which must hold for games lost too."""
        raise NotImplementedError

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        for name, square in named_by_size(cls.table, rows).items():
            size = square[0].players
            is_a_copy = size == 2 and cls is not Matchup
            # An interrupted run may have these rows and no standings yet.
            ranked = [row.policy for row in tables[Standing] if row.players == size]
            order = distinct([*ranked, *(row.policy for row in square)])
            if not is_a_copy:
                yield cls._text_table(square, as_grid=len(order) <= _WIDEST_GRID)
            tiles = [
                Tile(order.index(row.policy), order.index(row.other), row.win_rate.in_percent, row.is_flagged)
                for row in square
            ]
            plot = HeatMap(order, order, cls.axis, WIN_RATE, 100 * fmean(row.par for row in square), tiles)
            title = cls.finding(square, tables)
            yield Chart(name, title, cls.about, basis(square), plot, is_a_copy, title_if_lost=title)

    @classmethod
    def _text_table(cls, rows: Sequence[Self], as_grid: bool) -> TextTable:
        size = rows[0].players
        if as_grid:
            title = f"Win rate of each policy (rows) {cls.caption} (columns), {size} players"
            return grid(
                title, "policy", rows, lambda row: (row.policy, row.other), lambda row: plus_minus(row.win_rate, row)
            )
        title = f"{cls.table.capitalize()}, {size} players"
        return listing(
            title, rows, lambda row: {"policy": row.policy, cls.other_column: row.other, **win_rate_cells(row)}
        )


@dataclass(frozen=True)
class Matchup(Pairing):
    """A policy's win rate at a table of one other policy."""

    table = "matchups"
    other_column = "field"
    caption = "at a table of each other"
    axis = "at a table of"
    policy: str
    field: str
    win_rate: Measure
    par: float
    endings: Endings
    games: int
    deals: int

    @classmethod
    def finding(cls, rows: Sequence[Self], tables: Tables) -> str:
        standings = [row for row in tables[Standing] if row.players == rows[0].players]
        claim = winner(standings, tables) if standings else "each policy meets a table of each other one"
        return f"With {rows[0].players} players, {claim}"

    @property
    def in_words(self) -> str:
        verb, result, par = results_in_words(self, self.win_rate.value, self.par)
        return f"{verb}s {result} against the runner-up, {self.field}, where par is {par}"


@dataclass(frozen=True)
class Neighbour(Pairing):
    """A policy's win rate at mixed tables, when it plays just after one other policy."""

    table = "neighbours"
    other_column = "previous"
    caption = "by who plays just before it"
    axis = "playing just after"
    about = "A weak policy raises every win rate at its table. The title counts only the seat."
    policy: str
    previous: str
    win_rate: Measure
    par: float
    endings: Endings
    games: int

    @classmethod
    def finding(cls, rows: Sequence[Self], tables: Tables) -> str:
        seats = [row for row in tables[SeatAfter] if row.players == rows[0].players]
        best = max(seats, key=lambda row: row.effect.value, default=None)
        if best is None:
            return "Win rates by who plays just before"
        if best.effect.low <= 0:
            return "No seat just after another policy is clearly better than the rest"
        return f"The best seat is just after {best.previous}: {gains_in_words(best, [best.effect.value])}"


@dataclass(frozen=True)
class SeatAfter(SetupRow):
    """What playing just after a policy gains over the other seats at the same table."""

    table = "seat_after"
    previous: str
    effect: Measure

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        def line(row: SeatAfter) -> Line:
            return {
                "just after": row.previous,
                "gain": in_hundred(row.effect.value),
                **interval(row.effect, in_hundred),
            }

        yield listing(f"{capitalised(GAINED)} by a seat, over the others at the same table", rows, line)


@dataclass(frozen=True)
class Partnership(Pairing):
    """The win rate of a pair of policies that play as partners."""

    table = "partners"
    other_column = "partner"
    caption = "with each partner"
    axis = "with the partner"
    about = "Every pair meets the same opponents: a pair of each policy in turn."
    policy: str
    partner: str
    win_rate: Measure
    par: float
    endings: Endings
    games: int

    @classmethod
    def finding(cls, rows: Sequence[Self], tables: Tables) -> str:
        best = max(rows, key=lambda row: row.win_rate.value)
        pair = f"two of {best.policy}" if best.policy == best.partner else f"{best.policy} with {best.partner}"
        return f"The best pair is {pair}"


@dataclass(frozen=True)
class Edge(SetupRow):
    """How much better one policy does against another than the other does against it."""

    table = "edges"
    policy: str
    opponent: str
    edge: Measure
    verdict: str


@dataclass(frozen=True)
class Cycle(SetupRow):
    """Policies of which each beats the next, and the last beats the first."""

    table = "cycles"
    cycle: str

    @property
    def prose(self) -> str:
        return f"With {self.players} players there is a cycle: {self.cycle}."

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield from (Paragraph(row.prose) for row in rows)


@dataclass(frozen=True)
class EquilibriumShare(SetupRow):
    """A policy's share of the mix over which no entrant has an edge."""

    table = "equilibrium"
    policy: str
    share: Measure

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        def line(row: EquilibriumShare) -> Line:
            ends = interval(row.share, lambda end: percent(end, 1))
            return {"policy": row.policy, "share": percent(row.share.value, 1), **ends}

        shown = [row for row in rows if row.share.high > 0]
        yield listing("The equilibrium: the mix of policies over which no entrant has an edge", shown, line)


def winner(standings: Sequence[Ranked], tables: Tables) -> str:
    """Returns a clause on who leads at one table size. It never calls a policy strongest that another beats."""
    leaders, upset = _leaders(standings), upsets(standings, tables)
    if len(leaders) == len(standings):
        claim = "no policy is clearly ahead"
    elif len(leaders) > 1:
        claim = f"{_few(leaders)} are tied at the top"
    else:
        return f"{leaders[0]} has the best average, but {upset}" if upset else f"{leaders[0]} is strongest"
    return f"{claim} on average, but {upset}" if upset else claim


def upsets(standings: Sequence[Ranked], tables: Tables) -> str:
    """Returns a clause on who beats a leader, such as "head to head hider beats saver and greedy", or nothing."""
    leaders = _leaders(standings)
    wins = [row for row in tables[Edge] if row.players == standings[0].players and row.verdict == "beats"]
    beats = {(row.policy, row.opponent) for row in wins}
    rivals = [row.policy for row in standings if any((row.policy, leader) in beats for leader in leaders)]
    if not rivals:
        return ""

    def victims(rival: str) -> str:
        beaten = [row.policy for row in standings if (rival, row.policy) in beats]
        if len(beaten) > _MOST_NAMED and len(beaten) == len(standings) - 1:
            return "all the others"
        if len(beaten) > _MOST_NAMED or len(rivals) > 1:
            return _few([each for each in beaten if each in leaders])
        return _few(beaten)

    clauses = [
        f"{_few(who)} {'beats' if len(who) == 1 else 'beat'} {whom}" for whom, who in grouped(rivals, victims).items()
    ]
    if len(clauses) > _MOST_NAMED:
        clauses[_MOST_NAMED:] = ["and so on"]
    return f"head to head {', '.join(clauses)}"


def head_to_head(players: int, tables: Tables) -> Matchup | None:
    """Returns the leader's matchup with the runner-up, which tells more than a mean over weak entrants does."""
    top = tuple(row.policy for row in tables[Standing] if row.players == players)[:2]
    return next((row for row in tables[Matchup] if (row.players, row.policy, row.field) == (players, *top)), None)


def _victims(standing: Standing, tables: Tables) -> str:
    """Returns whom a policy beats head to head, as far as possible by its place in the standings."""
    order = [row.policy for row in tables[Standing] if row.players == standing.players]
    edges = [row for row in tables[Edge] if (row.players, row.policy) == (standing.players, standing.policy)]
    beaten, place = {row.opponent for row in edges if row.verdict == "beats"}, order.index(standing.policy)
    above, below = [each for each in order[:place] if each in beaten], order[place + 1 :]
    spared = [each for each in below if each not in beaten]
    if len(below) - len(spared) <= max(len(spared), 1):
        return listed(each for each in order if each in beaten) if beaten else "nobody"
    return ", and ".join(
        ["all below" + (f" but {listed(spared)}" if spared else ""), *([listed(above)] if above else [])]
    )


def _rank_against_rating(rows: Sequence[Standing]) -> Iterator[str]:
    """Yields a line on why the two orders differ, if they do."""
    for one, other in permutations(rows, 2):
        if one.players == other.players and one.rank_worst < other.rank and one.rating.value < other.rating.value:
            yield (
                f"With {one.players} players, {one.policy} ranks above {other.policy} but is rated lower. "
                "A rank goes by a policy's own mean win rate. A rating goes by the odds, in which lopsided matchups "
                "count for more, and also by how the others do at its table."
            )
            return


def _winners_by_size(rows: Sequence[Ranked], tables: Tables) -> str:
    """Returns a clause on who leads at each table size."""
    if len(by_size(rows)) == 1:
        return winner(rows, tables)
    claims: dict[str, list[int]] = {}
    for size, standings in by_size(rows).items():
        claims.setdefault("the top is tied" if _leaders(standings)[1:] else winner(standings, tables), []).append(size)
    return "; ".join(f"with {table_sizes(sizes)} {claim}" for claim, sizes in claims.items())


def _leaders(standings: Sequence[Ranked]) -> list[str]:
    return [row.policy for row in standings if row.rank == 1]


def _few(policies: Sequence[str]) -> str:
    """Returns the policies' names, or just their number if they are many."""
    return f"{len(policies)} policies" if policies[_MOST_NAMED:] else listed(policies)


def _rating(rating: Measure, with_interval: bool = True) -> str:
    if math.isfinite(rating.value):
        reach = f" ±{rating.reach:.1f}" if rating.has_interval and with_interval else ""
        return f"{rating.value:+.0f}{reach}"
    if math.isfinite(rating.low):
        return f"above {rating.low:+.0f}"
    return f"below {rating.high:+.0f}" if math.isfinite(rating.high) else "open-ended"
