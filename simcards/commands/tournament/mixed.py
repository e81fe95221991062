"""Tables at which different policies sit together, in every seat order."""

import functools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from statistics import fmean

import numpy as np

from simcards.commands.rates import ending_rates, games_a_rate
from simcards.commands.tournament import ranking
from simcards.commands.tournament.rows import MixedStanding, Neighbour, Partnership, SeatAfter
from simcards.core.estimate import Estimate, mean
from simcards.core.game import Setup
from simcards.players.entrant import Entrant, Seating
from simcards.report.measure import Measure
from simcards.report.rows import Endings, Row, grouped
from simcards.run.plan import Plan
from simcards.run.study import Part, refuse_if_too_large, rotated_plan
from simcards.run.tally import Tally

Order = tuple[int, ...]  # by seat, an index into the entrants


def mixed_part(setup: Setup, entrants: Sequence[Entrant], games: int, seed: int) -> Part:
    """Returns the part that seats the entrants together, with `games` games for each pair of neighbours."""
    refuse_if_too_large(0, lineups=_count_orders(len(entrants), setup.players))
    orders = list(_orders(len(entrants), setup.players))
    rarest = min(_games_a_deal(orders, -1).values())
    seatings = tuple(tuple(entrants[index] for index in order) for order in orders)
    plan = Plan(setup, seed, -(-games // rarest), seatings)
    return Part([plan], functools.partial(_read, entrants, orders), (Neighbour,))


def partners_part(setup: Setup, entrants: Sequence[Entrant], games: int, seed: int) -> Part:
    """Returns the part that sets every pair, also two of one policy, against the same opponents."""
    refuse_if_too_large(0, lineups=2 * len(entrants) ** 3)
    pairs = list(product(entrants, repeat=2))

    def tables(one: Entrant, other: Entrant) -> list[Seating]:
        return [(first, field, second, field) for first, second in ((one, other), (other, one)) for field in entrants]

    def read(tallies: Sequence[Tally]) -> Iterator[Row]:
        [tally] = tallies
        for one, other in pairs:
            pairs_tables = tables(one, other)
            rate = Measure.of_rate(mean([tally.win_rate(table) for table in pairs_tables]))
            endings = ending_rates(setup, fmean(tally.unusual_rate(table).value for table in pairs_tables))
            games = games_a_rate(tally) * len(entrants)
            yield Partnership(setup, one.label, other.label, rate, fmean(map(tally.par, pairs_tables)), endings, games)

    seatings = (table for pair in pairs for table in tables(*pair))
    return Part([rotated_plan(setup, seed, -(-games // len(entrants)), seatings)], read, (Partnership,))


def _orders(entrants: int, seats: int) -> Iterator[Order]:
    """Yields every seat order of every table that is as varied as the entrants allow."""
    each, extra = divmod(seats, entrants)
    for lucky in combinations(range(entrants), extra):
        yield from sorted(set(permutations([*list(range(entrants)) * each, *lucky])))


def _count_orders(entrants: int, seats: int) -> int:
    """Returns how many orders `_orders` would yield, without making them."""
    each, extra = divmod(seats, entrants)
    repeats = math.factorial(each + 1) ** extra * math.factorial(each) ** (entrants - extra)
    return math.comb(entrants, extra) * math.factorial(seats) // int(repeats)


def _games_a_deal(orders: Sequence[Order], offset: int) -> Counter[tuple[int, int]]:
    """Returns the number of lineups in which each policy has each other one at that offset."""
    return Counter(
        pair
        for order in orders
        for pair in {(policy, order[(seat + offset) % len(order)]) for seat, policy in enumerate(order)}
    )


def _read(entrants: Sequence[Entrant], orders: Sequence[Order], tallies: Sequence[Tally]) -> Iterator[Row]:
    [tally] = tallies
    plan, setup = tally.plan, tally.plan.setup
    # Every rotation of an order is an order too, so position 0 of them all covers every seat of every table.
    rates = [tally.win_rate(seating) for seating in plan.wanted]
    pars = np.array([tally.par(seating) for seating in plan.wanted])
    unusual = np.array([tally.unusual_rate(seating).value for seating in plan.wanted])

    def pairs(offset: int) -> Iterator[tuple[str, str, Estimate, tuple[Measure, float, Endings, int]]]:
        """Yields each policy with each that sits at this offset, its win rate there, and the row's columns."""
        games = _games_a_deal(orders, offset)
        tables = grouped(range(len(orders)), lambda index: (orders[index][0], orders[index][offset]))
        for (policy, other), chosen in sorted(tables.items()):
            rate = mean([rates[index] for index in chosen])
            endings = ending_rates(setup, float(unusual[chosen].mean()))
            columns = Measure.of_rate(rate), float(pars[chosen].mean()), endings, games[policy, other] * tally.deals
            yield entrants[policy].label, entrants[other].label, rate, columns

    overall = list(pairs(0))
    ranks = ranking.rank_ranges([rate for _, _, rate, _ in overall])
    standings = [
        MixedStanding(setup, policy, *columns, *rank)
        for (policy, _, _, columns), rank in zip(overall, ranks, strict=True)
    ]
    yield from sorted(standings, key=lambda row: -row.win_rate.value)
    yield from (Neighbour(setup, policy, other, *columns) for policy, other, _, columns in pairs(-1))
    for previous, gains in sorted(_seat_gains(setup, dict(zip(orders, rates, strict=True))).items()):
        yield SeatAfter(setup, entrants[previous].label, Measure.of_difference(mean(gains)))


def _seat_gains(setup: Setup, rates: dict[Order, Estimate]) -> dict[int, list[Estimate]]:
    """Returns what seat 0 gains from playing just after each entrant, at each table where it could sit elsewhere."""
    gains: dict[int, list[Estimate]] = {}
    for orders in grouped(rates, lambda order: (order[:: setup.sides], tuple(sorted(order)))).values():
        for previous, after in grouped(orders, lambda order: order[-1]).items():
            if elsewhere := [rates[order] for order in orders if order[-1] != previous]:
                gains.setdefault(previous, []).append(mean([rates[order] for order in after]) - mean(elsewhere))
    return gains
