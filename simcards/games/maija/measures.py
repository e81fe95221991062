"""The numbers that sentences about Musta Maija are tests of. `ai.obeying.Measures` says what each function is for."""

from enum import IntEnum

from simcards import cards
from simcards.ai.obeying import NOT_NOW
from simcards.ai.perception import Choices
from simcards.core.vocabulary import marks
from simcards.games.maija import habits
from simcards.games.maija.moves import cheapest_defence, count_suits, is_legal
from simcards.games.maija.policies.baselines import SAVERS_PATIENCE
from simcards.games.maija.rules import MAIJA
from simcards.games.maija.view import View
from simcards.jit.bits import deposit, lowest_index, select

__all__ = [
    "ceiling", "distance", "is_going_round", "is_legal", "next_move", "of_move", "of_position", "propose", "with_hand",
]  # fmt: skip

# These mark a kind of card as only its trumps, or only its others.
TRUMPS, PLAIN = marks(2)


class Position(IntEnum):
    STOCK = 0
    HAND = 1
    ATTACK = 2
    DISCARDS = 3
    KNOWN_OF_NEXT = 4
    PLAYERS = 5
    PLAYERS_LEFT = 6
    NEXT_HOLDS = 7
    PREVIOUS_HOLDS = 8
    SUITS = 9
    LONGEST_SUIT = 10
    UNBEATABLE = 11  # cards of the attack, by the cards of this kind in hand
    HELD_OF_ATTACK = 12  # cards of its suit
    NOT_DISCARDED = 13


class Attack(IntEnum):
    LED = 0
    KEPT = 1
    SUITS_KEPT = 2
    KEPT_OF_SUIT = 3
    SHORT_OF_LIMIT = 4
    SHORT_OF_DEFENDER = 5
    IS_LONGEST = 6
    IS_SHORTEST = 7
    HAS_LOWEST = 8
    HAS_HIGHEST = 9
    IS_ONLY = 10


class Defence(IntEnum):
    SPENT = 20
    TRUMPED_WITH = 21
    BEATEN = 22
    PICKED_UP = 23
    IS_PART = 24
    IS_ALL_IT_CAN = 25  # with the cards of this kind
    SUITS_HELD = 26


class AnyMove(IntEnum):
    """Each counts cards of the hand, at an attack and a defence alike."""

    PLAYED = 40
    KEPT = 41


def of_position(view: View, measure: int, kind: int) -> int:
    among = _meant(view, kind)
    if measure == Position.STOCK:
        return view.stock_size
    if measure == Position.HAND:
        return cards.count(view.hand & among)
    if measure == Position.ATTACK:
        return cards.count(view.table & among)
    if measure == Position.DISCARDS:
        return cards.count(view.discards & among)
    if measure == Position.NOT_DISCARDED:
        return cards.count(among & ~view.discards)
    if measure == Position.PLAYERS:
        return view.players
    if measure == Position.SUITS:
        return count_suits(view.hand)
    if measure == Position.LONGEST_SUIT:
        return _longest(view.hand)
    if measure == Position.UNBEATABLE:
        return cards.count(view.table & ~cheapest_defence(view.table, view.hand & among, view.trumps))
    if measure == Position.HELD_OF_ATTACK:
        return cards.count(view.hand & cards.suit_of(view.table))
    left, following, previous = 1, view.seat, view.seat
    for step in range(1, view.players):
        seat = view.seat + step - select(view.seat + step >= view.players, view.players, 0)
        if view.hand_sizes[seat]:
            left, following, previous = left + 1, select(left == 1, seat, following), seat
    if measure == Position.PLAYERS_LEFT:
        return left
    if measure == Position.KNOWN_OF_NEXT:
        return cards.count(view.known[following] & among) * (left > 1)
    return view.hand_sizes[select(measure == Position.NEXT_HOLDS, following, previous)] * (left > 1)


def of_move(view: View, move: int, measure: int, kind: int) -> int:
    if measure >= AnyMove.PLAYED:
        return cards.count(view.hand & _meant(view, kind) & select(measure == AnyMove.PLAYED, move, ~move))
    if (measure >= Defence.SPENT) != (view.table != 0):
        return NOT_NOW
    if view.table:
        return _of_defence(view, move, measure, _meant(view, kind))
    return _of_attack(view, move, measure, _meant(view, kind))


def _of_attack(view: View, move: int, measure: int, among: int) -> int:
    held, suit = view.hand & among, view.hand & cards.suit_of(move)
    if measure == Attack.LED:
        return cards.count(move & among)
    if measure == Attack.KEPT:
        return cards.count(held & ~move)
    if measure == Attack.SUITS_KEPT:
        return count_suits(view.hand ^ move)
    if measure == Attack.KEPT_OF_SUIT:
        return cards.count(suit ^ move)
    if measure == Attack.SHORT_OF_LIMIT:
        return min(cards.count(suit), view.limit) - cards.count(move)
    if measure == Attack.SHORT_OF_DEFENDER:
        return view.hand_sizes[view.defender] - cards.count(move)
    if measure == Attack.IS_LONGEST:
        return int(move & held != 0 and cards.count(suit & held) == _longest(held))
    if measure == Attack.IS_SHORTEST:
        return int(move & held != 0 and cards.count(suit & held) == _shortest(held))
    if measure == Attack.IS_ONLY:
        return int(move & ~among == 0)
    wanted = select(measure == Attack.HAS_LOWEST, cards.lowest(held), cards.highest(held))
    return int(move & held & cards.rank_of(wanted) != 0)


def _of_defence(view: View, move: int, measure: int, among: int) -> int:
    spent, picked_up = move & view.hand, view.table & ~move
    if measure == Defence.SPENT:
        return cards.count(spent & among)
    if measure == Defence.TRUMPED_WITH:
        return cards.count(spent & among & ~cards.suit_of(view.table))
    if measure == Defence.BEATEN:
        return cards.count(move & view.table & among)
    if measure == Defence.PICKED_UP:
        return cards.count(picked_up & among)
    if measure == Defence.IS_PART:
        return int(move != 0 and picked_up != 0)
    if measure == Defence.SUITS_HELD:
        return count_suits(view.hand ^ spent | picked_up)
    most = cheapest_defence(view.table, view.hand & among, view.trumps)
    return int(cards.count(move) == cards.count(most) and spent & ~among == 0)


def ceiling(view: View, measure: int, kind: int) -> int:
    if measure == Defence.PICKED_UP or measure == Defence.BEATEN:
        return cards.count(view.table & _meant(view, kind))
    held = view.hand & _meant(view, kind)
    if measure == Attack.LED or measure == Attack.IS_LONGEST or measure == AnyMove.KEPT:
        return cards.count(held)
    if measure == Defence.SPENT or measure == Defence.TRUMPED_WITH or measure == AnyMove.PLAYED:
        return cards.count(held & select(view.table, _usable(view), cards.ALL))
    return cards.count(cards.ALL)


def is_going_round(view: View) -> bool:
    return view.idle >= SAVERS_PATIENCE


def propose(view: View, choices: Choices) -> None:
    habits.propose(view, habits.UNRESTRICTED, choices)


def next_move(view: View, move: int) -> int:
    if not view.table:
        return _next_attack(view, move)
    if move == NOT_NOW:
        return cards.NONE
    targets, usable = view.table & ~MAIJA, _usable(view)
    beaten, spent = move & targets, move & usable
    while True:
        spent = _next_as_many(spent, usable)
        while not spent:
            beaten = (beaten - targets) & targets
            if not beaten:
                return NOT_NOW
            spent = select(cards.count(beaten) <= cards.count(usable), cards.lowest_n(usable, cards.count(beaten)), 0)
        if is_legal(view, beaten | spent):
            return beaten | spent


def _usable(view: View) -> int:
    """Returns the cards in hand whose suit lets them beat the attack."""
    return view.hand & (cards.suit_of(view.table) | view.trumps) & ~MAIJA


def _next_attack(view: View, move: int) -> int:
    first = 0
    if move != NOT_NOW:
        held = view.hand & cards.suit_of(move)
        following = _next_as_many(move, held)
        if following:
            return following
        if cards.count(move) < min(cards.count(held), view.limit):
            return cards.lowest_n(held, cards.count(move) + 1)
        first = lowest_index(move) % 4 + 1
    for index in range(first, 4):
        if view.hand & cards.SUITS[index]:
            return cards.lowest(view.hand & cards.SUITS[index])
    return NOT_NOW


def _next_as_many(chosen: int, among: int) -> int:
    """Returns the next subset of the same size, or NONE after the last.

    The addition carries the lowest run of chosen cards one place up, across the cards that aren't among these. The rest
    of that run then goes back to the bottom.
    """
    carried = ((chosen | cards.ALL & ~among) + cards.lowest(chosen)) & among
    if carried <= chosen:
        return cards.NONE
    return carried | deposit((1 << cards.count(chosen) - cards.count(carried)) - 1, among)


def distance(view: View, one: int, other: int) -> int:
    """Counts the suit and the size first, then trumps that are spent besides, and then high cards."""
    added = other & view.hand & ~one
    if view.table or one & cards.suit_of(other):
        apart = cards.count(one ^ other)
    else:
        apart = 16 + abs(cards.count(one) - cards.count(other))
    return 16 * (apart + 4 * cards.count(added & view.trumps)) + select(added, cards.rank(cards.highest(added)), 0)


def with_hand(view: View, hand: int) -> View:
    """Returns the view with only these cards in hand. The others count as gone, so they aren't looked for elsewhere."""
    return View(
        hand, view.table, view.trumps, view.trump_card, view.discards | view.hand & ~hand, view.seat, view.players,
        view.stock_size, view.limit, view.attacker, view.defender, view.idle, view.hand_sizes, view.known,
        view.unmarried, view.rules,
    )  # fmt: skip


def _meant(view: View, kind: int) -> int:
    return kind & cards.ALL & select(kind & TRUMPS, view.trumps, select(kind & PLAIN, ~view.trumps, cards.ALL))


def _longest(hand: int) -> int:
    most = 0
    for suit in cards.SUITS:
        most = max(most, cards.count(hand & suit))
    return most


def _shortest(hand: int) -> int:
    least = cards.count(hand)
    for suit in cards.SUITS:
        least = min(least, select(hand & suit, cards.count(hand & suit), least))
    return least
