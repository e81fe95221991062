"""Everything about a Sedma table, hidden cards included."""

from typing import Annotated

from simcards.core.game import BaseState, Setup
from simcards.games.sedma import rules
from simcards.games.sedma.rules import Rules
from simcards.jit.bits import lowest_index, multiply_add
from simcards.jit.structs import Words

SEATS = 4
ORDER_BITS = 6
REMEMBERED = 10  # cards of each seat's order of play: all of them, unless there are only two players


class State(BaseState):
    rules: Rules
    side_mask: int  # seat & side_mask is the seat's side
    hands: Annotated[Words, SEATS]
    trick: int
    led: int
    leader: int
    holder: int
    played: Annotated[Words, SEATS]
    order: Annotated[Words, SEATS]  # each seat's latest cards: see `remember`
    leads: int  # the cards that opened a trick
    points: Annotated[Words, SEATS]  # by side
    takers: int  # a bit for each side that has won a trick
    drawn: int
    deck_size: int
    deck: Annotated[Words, 32]
    deals_played: int
    match_score: Annotated[Words, SEATS]  # by side; deals won are counted in score units


def new_state(setup: Setup) -> State:
    encoded = rules.encode(setup)
    deck_size = rules.pack_for(setup.players, encoded).bit_count()
    return State(players=setup.players, rules=encoded, side_mask=side_mask_for(encoded), deck_size=deck_size)


def side_mask_for(rules: Rules) -> int:
    return 1 if rules.pairs else 3


def remember(order: int, card: int) -> int:
    """Returns an order of play with one more card. It holds the cards' bit positions, with the latest lowest."""
    return multiply_add(order, 1 << ORDER_BITS, lowest_index(card))


def recall(order: int, back: int) -> int:
    """Returns the card played `back` cards before the latest, or NONE if there was none."""
    position = order >> ORDER_BITS * back & 63 if 0 <= back < REMEMBERED else 0
    return 1 << position & rules.PACK
