"""The moves that a Sedma network chooses among, and the restrictions that it can be put under."""

from typing import NamedTuple

from simcards import cards
from simcards.ai.perception import Choices, happens, offer_if
from simcards.core.streams import Rng
from simcards.games.sedma.moves import STOP, is_ours
from simcards.games.sedma.rules import BLANKS, POINT_CARDS, RED, SEVENS
from simcards.games.sedma.view import View
from simcards.jit.bits import select


class Habits(NamedTuple):
    """The restrictions on a network. They are `master`'s parameters, where each is explained."""

    save_sevens: bool
    feed_partner: bool
    count_cards: bool
    use_partner_hand: bool
    signals: bool


UNRESTRICTED = Habits(True, True, True, True, False)


def random_habits(rng: Rng) -> Habits:
    return Habits(
        not happens(rng, 7), not happens(rng, 7), not happens(rng, 12), not happens(rng, 30), happens(rng, 40)
    )


def is_signalling(view: View, habits: Habits) -> bool:
    return habits.signals & (view.rules.pairs != 0)


def alike(view: View, habits: Habits, card: int) -> int:
    """Returns the cards that mean the same as this one: its rank, and for a signalled blank only of its colour."""
    colour = select(card & RED, RED, ~RED)
    return cards.rank_of(card) & select(is_signalling(view, habits) & (card & BLANKS != 0), colour, cards.ALL)


def propose(view: View, habits: Habits, choices: Choices) -> None:
    """Offers every move that the habits allow, but only one card of each rank, or of each colour for a signal."""
    is_ahead = is_ours(view, view.holder)
    could_win_points = (not is_ahead) & (view.trick & POINT_CARDS != 0) & (view.hand & SEVENS != 0)
    must_take = could_win_points & (not habits.save_sevens)
    could_hold_back = is_ahead & (view.trick != 0) & (view.legal & BLANKS != 0)
    left = view.legal & select(must_take, view.led | SEVENS, cards.ALL)
    left &= ~select(could_hold_back & (view.rules.pairs != 0) & (not habits.feed_partner), POINT_CARDS, cards.NONE)
    while left:
        offer_if(True, choices, cards.lowest(left))
        left &= ~alike(view, habits, cards.lowest(left))
    offer_if(view.can_stop & (not must_take), choices, STOP)
