"""The moves that a Musta Maija network chooses among, and the restrictions that it can be put under."""

from typing import NamedTuple

from simcards import cards
from simcards.ai.lookahead import FREE
from simcards.ai.perception import Choices, happens, offer_if
from simcards.core.streams import Rng, draw_below
from simcards.games.maija.moves import cheapest_defence, is_time_for_maija
from simcards.games.maija.rules import MAIJA
from simcards.games.maija.view import View
from simcards.jit.bits import select

_SHORT_TABLE = 3  # cards, every part of which is tried
_USUAL_HIDING = (52, 52, 52, 0, 0, -1)


class Habits(NamedTuple):
    """The restrictions on a network. They are `master`'s parameters, where each is explained."""

    hide_until: int
    never_early: bool
    save_trumps: bool
    size_attacks: bool
    count_cards: bool


UNRESTRICTED = Habits(FREE, False, True, True, True)


def random_habits(rng: Rng) -> Habits:
    hide_until = FREE
    if happens(rng, 15):
        is_usual = happens(rng, 65)
        hide_until = _USUAL_HIDING[draw_below(rng, len(_USUAL_HIDING))] if is_usual else 1 + draw_below(rng, 24)
    return Habits(hide_until, happens(rng, 5), not happens(rng, 5), not happens(rng, 5), not happens(rng, 8))


def release_point(habits: Habits) -> int:
    """Returns `hide_until`, as far as `never_early` allows it."""
    return select(habits.never_early, min(habits.hide_until, 0), habits.hide_until)


def propose(view: View, habits: Habits, choices: Choices) -> None:
    if view.table:
        _propose_defences(view, habits, choices)
    else:
        _propose_attacks(view, habits, choices)


def _propose_defences(view: View, habits: Habits, choices: Choices) -> None:
    """Offers the cheapest way to beat each part of the table, or of a long one each run of lowest or highest cards."""
    targets, trumps = view.table & ~MAIJA, view.hand & view.trumps & ~cards.suit_of(view.table)
    most = cheapest_defence(targets, view.hand, view.trumps)
    must_spend = select(habits.save_trumps | (view.stock_size == 0), 0, cards.count(most & trumps))
    offer_if(must_spend == 0, choices, cards.NONE)
    if cards.count(targets) <= _SHORT_TABLE:
        part = select(most, targets, cards.NONE)
        while part:
            _offer_to_beat(view, part, must_spend, choices)
            part = (part - 1) & targets
    else:
        for count in range(1, cards.count(most & targets) + 1):
            _offer_to_beat(view, cards.lowest_n(targets, count), must_spend, choices)
            if count < cards.count(targets):
                _offer_to_beat(view, cards.highest_n(targets, count), must_spend, choices)
    if not view.stock_size:
        # Trumping what could be beaten in suit may leave a hand of one suit, which goes out in one attack.
        spent = cards.lowest_n(trumps, cards.count(targets))
        trumped = cards.highest_n(targets, cards.count(spent))
        move = spent | trumped | cheapest_defence(targets ^ trumped, view.hand, cards.NONE)
        offer_if((move & targets == targets) & (spent != most & trumps), choices, move)


def _offer_to_beat(view: View, part: int, must_spend: int, choices: Choices) -> None:
    move = cheapest_defence(part, view.hand, view.trumps)
    offer_if((move & part == part) & (cards.count(move & ~cards.suit_of(part)) >= must_spend), choices, move)


def _propose_attacks(view: View, habits: Habits, choices: Choices) -> None:
    """Offers each number of a suit's lowest cards, with Maija and without, and with no stock its highest too."""
    is_late, hide_until = view.stock_size == 0, release_point(habits)
    is_due, may_shorten = is_time_for_maija(view, hide_until), habits.size_attacks | (not is_late)
    if not is_due:
        for suit in cards.SUITS:
            held = view.hand & suit & ~MAIJA
            _offer_lowest(cards.NONE, cards.lowest_n(held, view.limit), may_shorten, choices)
            if is_late:
                offer_if(cards.count(held) > view.limit, choices, cards.highest_n(held, view.limit))
                offer_if(may_shorten & (min(cards.count(held), view.limit) > 1), choices, cards.highest(held))
    is_free = (hide_until == FREE) & (is_late | (not habits.never_early))
    if is_due | (is_free & (view.hand & MAIJA != 0)):
        escort = cards.lowest_n(view.hand & cards.SPADES & ~MAIJA, view.limit - 1)
        _offer_lowest(MAIJA, escort, may_shorten, choices)
        offer_if(may_shorten | (escort == 0), choices, MAIJA)


def _offer_lowest(maija: int, attack: int, may_shorten: bool, choices: Choices) -> None:
    while attack:
        offer_if(True, choices, maija | attack)
        attack = select(may_shorten, attack ^ cards.highest(attack), cards.NONE)
