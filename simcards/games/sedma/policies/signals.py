"""The expert's convention: of equal cards, a red one promises a seven and a black one denies it.

Only the suit is ever chosen for its message, so a signal costs nothing. The price is noise: the partner can't tell
a chosen suit from the only one held.
"""

from simcards import cards
from simcards.games.sedma.moves import partner
from simcards.games.sedma.policies.counting import at_seat, prefer
from simcards.games.sedma.rules import RED, SEVENS
from simcards.games.sedma.state import recall
from simcards.games.sedma.view import View
from simcards.jit.bits import select


def send(view: View, move: int) -> int:
    """Returns the card of the move's rank whose colour tells whether a seven stays in the hand."""
    colour = select(view.hand & SEVENS & ~move, RED, ~RED)
    return cards.lowest(prefer(view.hand & cards.rank_of(move), colour))


def read(view: View, out: int) -> int:
    """Returns 1 if the partner's latest card promises a seven, -1 if it denies one, and 0 if it was no signal."""
    card = recall(at_seat(view.order, partner(view)), 0)
    is_red = card & RED
    # It was a choice only if the partner may still hold that rank in the other colour.
    passed_over = out & cards.rank_of(card) & select(is_red, ~RED, RED)
    return select((passed_over != 0) & (out & SEVENS != 0), select(is_red, 1, -1), 0)
