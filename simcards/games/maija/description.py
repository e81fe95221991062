"""What `simulate` reports about Musta Maija itself: length, finishing order and the fate of whoever is dealt her."""

from collections.abc import Iterator
from typing import Annotated, Any

from simcards.compiling.bits import count_bits, select
from simcards.compiling.structs import Struct, Words
from simcards.core.game import MAX_SEATS, WIN, Ratio, Setup
from simcards.games.maija.engine import State, deal_score
from simcards.games.maija.rules import MAIJA

LONGEST = 200  # attacks; longer games are counted here


class Counts(Struct):
    attacks: int
    dealt: Annotated[Words, MAX_SEATS]  # deals in which this seat was dealt Maija
    dealt_losses: Annotated[Words, MAX_SEATS]  # and its losses in them, in score units
    places: Annotated[Words, MAX_SEATS * MAX_SEATS]  # by seat, then by how many were out before it
    lengths: Annotated[Words, LONGEST + 1]


def count_deal(state: State, moves: int, counts: Counts) -> None:
    counts.attacks += moves >> 1
    counts.lengths[min(moves >> 1, LONGEST)] += 1
    for seat in range(state.players):
        stuck = state.active >> seat & 1
        counts.places[MAX_SEATS * seat + state.players - select(stuck, 1, count_bits(state.company[seat]))] += 1
        dealt = (state.top[state.rules.hand * (seat + 1)] ^ state.top[state.rules.hand * seat]) & MAIJA != 0
        counts.dealt[seat] += dealt
        counts.dealt_losses[seat] += dealt * (WIN - deal_score(state, seat))


def ratios(setup: Setup, counts: Counts, deals: Any) -> Iterator[Ratio]:
    seats = range(setup.players)
    yield Ratio("averages", {"measure": "attacks a game"}, counts.attacks, deals, is_rate=False)
    for attacks, games in enumerate(counts.lengths):
        yield Ratio("length", {"length": attacks, "unit": "attacks", "or_more": attacks == LONGEST}, games, deals)
    for seat in seats:
        for place in seats:
            yield Ratio("finishing", {"seat": seat, "place": place + 1}, counts.places[MAX_SEATS * seat + place], deals)
    yield Ratio("dealt_maija", {"dealt_to": "anybody"}, sum(counts.dealt_losses) / WIN, sum(counts.dealt))
    for seat in seats:
        yield Ratio("dealt_maija", {"dealt_to": f"seat {seat}"}, counts.dealt_losses[seat] / WIN, counts.dealt[seat])
