"""Where the hidden cards probably lie, given how a network plays.

The cards whose place isn't known lie in piles: a hand for each seat, the cards that are gone, and those undrawn. A
table's log weight is the sum of a learned number for each feature of each pile. Swapping cards between piles by
Metropolis's rule draws tables in proportion to their weights.
"""

import math
from collections.abc import Callable
from typing import Annotated, Protocol

from simcards import cards
from simcards.ai.perception import BeliefLayout, Features
from simcards.core import game
from simcards.core.game import MAX_SEATS
from simcards.core.streams import Rng, draw_below
from simcards.jit.structs import Struct, Words, scratch
from simcards.jit.vectors import shorts_at

GONE, UNDRAWN, PLACES = range(MAX_SEATS, MAX_SEATS + 3)  # after the seats
UNIT = 1 << 10  # as a log weight
EVEN = 0  # as the address of beliefs: every table is as likely as the next
MOST_CLUES = 40
SETTLING_SWEEPS = 8  # after which a table has forgotten where it started

# A swap is made unless it loses more log weight than one of these. Integers give the same tables on any processor.
_TOLERANCES = tuple(round(-math.log((step + 0.5) / 64) * UNIT) for step in range(64))


class Piles(Struct):
    """The cards that may be elsewhere, and where they are now imagined."""

    loose: int
    is_forgetful: int  # the view was typed, and tells less of the earlier play than a real one would
    held: Annotated[Words, PLACES]
    clues: Annotated[Words, MOST_CLUES]  # what a game has worked out from the view once, for all its swaps


class LogWeight(Struct):
    """The running sum of the numbers that features pick."""

    address: int
    total: int

    def note(self, row: int) -> None:
        self.total += int(shorts_at(self.address)[row])


class Beliefs(BeliefLayout, Protocol[game.GivenState, game.GivenView]):
    """A game's module of functions that run compiled as well as in Python."""

    def sample(self, view: game.GivenView, rng: Rng, state: game.GivenState) -> None: ...

    def unseen(self, view: game.GivenView) -> int: ...

    def forgotten(self, view: game.GivenView, rng: Rng) -> int:
        """Returns some cards that a person might fail to name, for training."""

    def gather(self, view: game.GivenView, state: game.GivenState, piles: Piles) -> None:
        """Sorts a state's loose cards into piles. It first drops any whose place the rules fix."""

    def may_swap(self, view: game.GivenView, piles: Piles, place: int, swap: int) -> bool:
        """Returns whether a pile may give one of these two cards for the other."""

    def describe_pile(self, view: game.GivenView, piles: Piles, place: int, among: int, features: Features) -> None:
        """Notes a pile's features. It may leave out those that don't depend on the cards `among`."""

    def lay_out(self, view: game.GivenView, rng: Rng, piles: Piles, state: game.GivenState) -> None:
        """Rearranges a state of this view to have these piles, and shuffles what is undrawn."""


def make_stir(beliefs: Beliefs[game.State, game.View]) -> Callable[[game.View, Rng, Piles, int, int], None]:
    def gain(view: game.View, piles: Piles, place: int, swap: int, address: int) -> int:
        """Swaps a pile's card, and returns the change in its log weight."""
        weight = scratch(LogWeight)
        weight.address, weight.total = address, 0
        beliefs.describe_pile(view, piles, place, swap, weight)
        weight.total = -weight.total
        piles.held[place] ^= swap
        beliefs.describe_pile(view, piles, place, swap, weight)
        return weight.total

    def stir(view: game.View, rng: Rng, piles: Piles, address: int, sweeps: int) -> None:
        """Tries so many swaps for each card that has been drawn."""
        for _ in range(sweeps * cards.count(piles.loose ^ piles.held[UNDRAWN]) * (address != EVEN)):
            one, other = rng.card(piles.loose ^ piles.held[UNDRAWN]), rng.card(piles.loose)
            here, there, swap = _place_of(piles, one), _place_of(piles, other), one | other
            if here == there or not beliefs.may_swap(view, piles, here, swap):
                continue
            if beliefs.may_swap(view, piles, there, swap):
                change = gain(view, piles, here, swap, address) + gain(view, piles, there, swap, address)
                undone = swap * (-change > _TOLERANCES[draw_below(rng, len(_TOLERANCES))])
                piles.held[here] ^= undone
                piles.held[there] ^= undone

    return stir


def _place_of(piles: Piles, card: int) -> int:
    found = 0
    for place in range(PLACES):
        found += place * (piles.held[place] & card != 0)
    return found


def make_believe(
    beliefs: Beliefs[game.State, game.View],
) -> Callable[[game.View, Rng, Piles, int, game.State], None]:
    stir = make_stir(beliefs)

    def believe(view: game.View, rng: Rng, piles: Piles, address: int, state: game.State) -> None:
        """Fills in a likely state and its piles. The caller says if it is forgetful, and of which cards."""
        piles.loose |= beliefs.unseen(view)
        beliefs.sample(view, rng, state)
        beliefs.gather(view, state, piles)
        stir(view, rng, piles, address, SETTLING_SWEEPS)
        beliefs.lay_out(view, rng, piles, state)

    return believe
