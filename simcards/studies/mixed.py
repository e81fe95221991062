"""Tables at which different policies sit together, in every seat order."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

import numpy as np

from simcards.core.game import Setup
from simcards.players.entrant import Entrant
from simcards.results.findings import Row, Tables
from simcards.runner.plan import Plan
from simcards.runner.tally import Tally
from simcards.stats.estimate import Estimate, mean
from simcards.stats.ranking import rank_ranges
from simcards.studies import rows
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


def _relations(setup: Setup) -> dict[str, tuple[str, int]]:
    """By table: the column that names another player, and that player's seat, counted from the policy's own."""
    partners = {"partners": ("partner", setup.sides)} if setup.sides < setup.players else {}
    return {"neighbours": ("previous", -1), **partners}


def mixed_part(setup: Setup, entrants: Sequence[Entrant], games: int, seed: int) -> Part:
    refuse_if_too_large(0, lineups=_count_orders(len(entrants), setup.players))
    orders = list(_orders(len(entrants), setup.players))
    rarest = min(min(_games_a_deal(orders, offset).values()) for _, offset in _relations(setup).values())
    seatings = tuple(tuple(entrants[index] for index in order) for order in orders)
    plan = Plan(setup, seed, -(-games // rarest), seatings)
    return Part([plan], functools.partial(_read, entrants, orders), list(_relations(setup)))


def _games_a_deal(orders: Sequence[Order], offset: int) -> Counter[tuple[int, int]]:
    """In how many lineups each policy has each other one at that offset."""
    return Counter(
        pair
        for order in orders
        for pair in {(own, order[(seat + offset) % len(order)]) for seat, own in enumerate(order)}
    )


def _read(entrants: Sequence[Entrant], orders: Sequence[Order], tallies: Sequence[Tally]) -> Tables:
    [tally] = tallies
    plan, setup = tally.plan, tally.plan.setup
    # Every rotation of an order is an order too, so position 0 of them all covers every seat of every table.
    rates = [tally.win_rate(seating) for seating in plan.wanted]
    pars = np.array([tally.par(seating) for seating in plan.wanted])
    unusual = np.array([tally.unusual_rate(seating).value for seating in plan.wanted])

    def summary(names: Row, chosen: list[int], games: int) -> tuple[Row, Estimate]:
        rate, endings = (
            mean([rates[index] for index in chosen]),
            rows.ending_columns(tally, float(unusual[chosen].mean())),
        )
        row = {**setup.columns, **names, **rows.rate_columns(rate), "par": float(pars[chosen].mean()), **endings}
        return row | {"games": games * tally.deals}, rate

    def cells(column: str, offset: int) -> list[tuple[Row, Estimate]]:
        chosen, games = defaultdict(list), _games_a_deal(orders, offset)
        for index, order in enumerate(orders):
            chosen[order[0], order[offset]].append(index)
        return [
            summary(
                {"policy": entrants[own].label, column: entrants[other].label}, chosen[own, other], games[own, other]
            )
            for own, other in sorted(chosen)
        ]

    standings = cells("policy", 0)
    ranks = rank_ranges([rate for _, rate in standings])
    ranked = [
        row | {"rank": best, "rank_worst": worst} for (row, _), (best, worst) in zip(standings, ranks, strict=True)
    ]
    tables = {name: [row for row, _ in cells(*relation)] for name, relation in _relations(setup).items()}
    return {"mixed_standings": sorted(ranked, key=lambda row: -row["win_rate"]), **tables}
