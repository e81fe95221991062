"""Tables at which different policies sit together, in every seat order."""

import functools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

import numpy as np

from simcards.core.game import Setup
from simcards.players.entrant import Entrant
from simcards.results.measure import Measure
from simcards.results.rows import Endings, Row, grouped
from simcards.results.tables.tournament import MixedStanding, Neighbour, Partnership
from simcards.runner.plan import Plan
from simcards.runner.tally import Tally
from simcards.stats import ranking
from simcards.stats.estimate import Estimate, mean
from simcards.studies import reading
from simcards.studies.study import Part, refuse_if_too_large

Order = tuple[int, ...]  # by seat, an index into the entrants


def _orders(entrants: int, seats: int) -> Iterator[Order]:
    """Every seat order of every table that is as varied as the entrants allow."""
    each, extra = divmod(seats, entrants)
    for lucky in combinations(range(entrants), extra):
        yield from sorted(set(permutations([*list(range(entrants)) * each, *lucky])))


def _count_orders(entrants: int, seats: int) -> int:
    each, extra = divmod(seats, entrants)
    repeats = math.factorial(each + 1) ** extra * math.factorial(each) ** (entrants - extra)
    return math.comb(entrants, extra) * math.factorial(seats) // int(repeats)


def _relations(setup: Setup) -> dict[type[Neighbour | Partnership], int]:
    """By table: the seat of the other player that it names, counted from the policy's own."""
    return {Neighbour: -1, Partnership: setup.sides} if setup.sides < setup.players else {Neighbour: -1}


def mixed_part(setup: Setup, entrants: Sequence[Entrant], games: int, seed: int) -> Part:
    refuse_if_too_large(0, lineups=_count_orders(len(entrants), setup.players))
    orders = list(_orders(len(entrants), setup.players))
    rarest = min(min(_games_a_deal(orders, offset).values()) for offset in _relations(setup).values())
    seatings = tuple(tuple(entrants[index] for index in order) for order in orders)
    plan = Plan(setup, seed, -(-games // rarest), seatings)
    return Part([plan], functools.partial(_read, entrants, orders), tuple(_relations(setup)))


def _games_a_deal(orders: Sequence[Order], offset: int) -> Counter[tuple[int, int]]:
    """In how many lineups each policy has each other one at that offset."""
    return Counter(
        pair
        for order in orders
        for pair in {(own, order[(seat + offset) % len(order)]) for seat, own in enumerate(order)}
    )


def _read(entrants: Sequence[Entrant], orders: Sequence[Order], tallies: Sequence[Tally]) -> Iterator[Row]:
    [tally] = tallies
    plan, setup = tally.plan, tally.plan.setup
    # Every rotation of an order is an order too, so position 0 of them all covers every seat of every table.
    rates = [tally.win_rate(seating) for seating in plan.wanted]
    pars = np.array([tally.par(seating) for seating in plan.wanted])
    unusual = np.array([tally.unusual_rate(seating).value for seating in plan.wanted])

    def pairs(offset: int) -> Iterator[tuple[str, str, Estimate, tuple[Measure, float, Endings, int]]]:
        """Each policy with each that sits at this offset: its win rate there, and the columns for that."""
        games = _games_a_deal(orders, offset)
        tables = grouped(range(len(orders)), lambda index: (orders[index][0], orders[index][offset]))
        for (own, other), chosen in sorted(tables.items()):
            rate, endings = (
                mean([rates[index] for index in chosen]),
                reading.endings(setup, float(unusual[chosen].mean())),
            )
            columns = Measure.of_rate(rate), float(pars[chosen].mean()), endings, games[own, other] * tally.deals
            yield entrants[own].label, entrants[other].label, rate, columns

    overall = list(pairs(0))
    ranks = ranking.rank_ranges([rate for _, _, rate, _ in overall])
    standings = [
        MixedStanding(setup, policy, *columns, *rank)
        for (policy, _, _, columns), rank in zip(overall, ranks, strict=True)
    ]
    yield from sorted(standings, key=lambda row: -row.win_rate.value)
    for kind, offset in _relations(setup).items():
        yield from (kind(setup, policy, other, *columns) for policy, other, _, columns in pairs(offset))
