"""What each seat did with its latest cards, worked out from the order of play that a view remembers.

A round is one card from each seat, and rounds are counted back from the latest. A deed is a number for all that bore on
the choice of a card, and for how much of that hand has been drawn since.
"""

from simcards import cards
from simcards.ai.beliefs import MOST_CLUES
from simcards.games.sedma.moves import recent
from simcards.games.sedma.perception import CLASSES, class_of
from simcards.games.sedma.rules import HAND_SIZE, POINT_CARDS, SEVENS, pack_for
from simcards.games.sedma.state import SEATS, side_mask_for
from simcards.games.sedma.view import View
from simcards.jit.bits import select
from simcards.jit.structs import Words

ROUNDS = 4  # that tell anything of a hand
_LONGEST_REPLAY = ROUNDS + HAND_SIZE - 1  # since the earliest of those may end a long trick
_OPENING, _CONTINUING, _TAKING, _THROWING, _ROLES = range(5)
_SETTINGS = 3 * 2 * 2
_STOCK_GONE = HAND_SIZE  # as an age, after those of 0 to 3 cards drawn
_AGES = _STOCK_GONE + 1
DEEDS = _ROLES * CLASSES * _SETTINGS * _AGES
_ROUND_WORDS = SEATS + 1  # each seat's deed, and the led rank
assert _LONGEST_REPLAY * _ROUND_WORDS <= MOST_CLUES


def card_in(view: View, seat: int, back: int) -> int:
    """Returns a seat's card in a round, or NONE if it has yet to play."""
    return recent(view, seat, back + cards.count(view.played[seat]) - rounds_among(view, cards.ALL))


def rounds_among(view: View, some: int) -> int:
    """Returns how many rounds were begun with one of these cards."""
    return cards.count(view.played[view.leader] & some)


def deed_in(deeds: Words, seat: int, back: int) -> int:
    return deeds[_ROUND_WORDS * back + seat]


def led_in(deeds: Words, back: int) -> int:
    return deeds[_ROUND_WORDS * back + SEATS]


def recall_deeds(view: View, rounds: int, deeds: Words) -> None:
    """Fills in the deeds of the latest rounds. Only so many were played in a known order."""
    leader = holder = view.leader
    trick = led = age = 0
    for back in range(min(rounds, _LONGEST_REPLAY) - 1, -1, -1):
        role, first, opener = _CONTINUING, _ROUND_WORDS * back, _opener(view, back)
        if opener < view.players:
            role, leader, trick, age = _OPENING, opener, cards.NONE, _age(view, back)
            led = cards.rank_of(card_in(view, leader, back))
        for step in range(view.players):
            seat = (leader + step) % view.players
            card = card_in(view, seat, back)
            takes = card & (led | SEVENS)
            setting = _setting(view, trick, seat, holder, step == view.players - 1)
            deeds[first + seat] = _deed(select(takes, _TAKING, _THROWING), card, setting, age)
            trick, holder = trick | card, select(takes, seat, holder)
        # The leader also chose whether to go on, so its deed is told as the round ends.
        has_stopped = _opener(view, back - 1) < view.players if back else not view.trick
        setting = _setting(view, trick, leader, holder, has_stopped)
        deeds[first + leader], deeds[first + SEATS] = _deed(role, card_in(view, leader, back), setting, age), led


def _opener(view: View, back: int) -> int:
    """Returns the seat that opened a trick in this round, or the number of players if none did."""
    seat = 0
    while seat < view.players and not card_in(view, seat, back) & view.leads:
        seat += 1
    return seat


def _age(view: View, back: int) -> int:
    """Returns how many cards each seat has drawn since the trick that opened in this round."""
    each = cards.count(pack_for(view.players, view.rules)) // view.players
    to_draw = each - HAND_SIZE - (rounds_among(view, cards.ALL) - 1 - back)
    return min(max(to_draw - view.stock_size // view.players, 0), _STOCK_GONE - 1) if to_draw > 0 else _STOCK_GONE


def _setting(view: View, trick: int, seat: int, holder: int, ends: bool) -> int:
    """Returns a number for the trick's points, whether the seat's side holds it, and whether the seat `ends` it."""
    is_ahead = (seat ^ holder) & side_mask_for(view.rules) == 0
    return 2 * (2 * min(cards.count(trick & POINT_CARDS), 2) + is_ahead) + ends


def _deed(role: int, card: int, setting: int, age: int) -> int:
    return _AGES * (_SETTINGS * (CLASSES * role + class_of(card)) + setting) + age
