"""Musta Maija: get rid of your cards, and above all of the queen of spades.

An attacker lays down cards of one suit. The next player beats those that they can and wish to, and picks up the rest.
Both draw back up while the stock lasts. Nothing beats Maija, so the last player with cards is left holding her.
"""

from enum import IntEnum
from typing import Annotated

from simcards import cards
from simcards.core.game import FINISHED, LEGAL, MAX_SEATS, PLAYING, UNUSUAL, WIN, BaseState, Setup
from simcards.core.streams import Rng, draw_below, shuffle_into
from simcards.games.maija import rules
from simcards.games.maija.rules import MAIJA, STALEMATE_AFTER, Rules, Trump, limit_for
from simcards.jit.bits import count_bits, lowest_index, multiply_add, select
from simcards.jit.structs import Words

DECK_SIZE = 52
_LARGEST_BALANCE = 7  # that three bits hold
ROYALS = cards.of_rank(12) | cards.of_rank(13)


class State(BaseState):
    rules: Rules
    hands: Annotated[Words, MAX_SEATS]
    table: int
    attacker: int
    defender: int
    trumps: int
    trump_card: int
    active: int  # a bit for each seat that has cards
    idle: int
    drew_or_went_out: int  # nonzero if the attacker did
    public: int  # the cards whose holder, if they have one, everybody knows
    drawn: int  # how many of the deck's cards have been dealt or drawn
    drawable: int  # how many can be
    unmarried: Annotated[Words, MAX_SEATS]  # each seat's hand when it last had no marriage to show
    active_before_exit: Annotated[Words, MAX_SEATS]  # by seat, once it is out
    # top[i] is the deck's first i cards, so that drawing any number of them is one XOR.
    top: Annotated[Words, DECK_SIZE + 1]


class Fault(IntEnum):
    NOT_HELD = 1
    EMPTY_ATTACK = 2
    MIXED_SUITS = 3
    OVER_LIMIT = 4
    MAIJA_IN_DEFENCE = 5
    UNPAIRED = 6
    WRONG_SUIT = 7
    TOO_LOW = 8


def new_state(setup: Setup) -> State:
    return State(players=setup.players, rules=rules.encode(setup))


def begin_game(state: State) -> None:
    state.opener = 0


def shuffle(state: State, rng: Rng) -> None:
    deck, dealt = state.top, state.players * state.rules.hand
    shuffle_into(deck, cards.ALL, rng)
    if state.rules.maija_dealt:
        for place in range(dealt, DECK_SIZE):
            if deck[place] == MAIJA:
                _swap(deck, place, draw_below(rng, dealt))
    if state.rules.trump == Trump.TURNED:
        turned = dealt + draw_below(rng, DECK_SIZE - dealt)
        while deck[turned] & cards.SPADES:
            turned = dealt + draw_below(rng, DECK_SIZE - dealt)
        _swap(deck, turned, DECK_SIZE - 1)
    stack(deck)


def _swap(deck: Words, one: int, other: int) -> None:
    deck[one], deck[other] = deck[other], deck[one]


def stack(deck: Words) -> None:
    """Turns a run of single cards into the running unions of `State.top`."""
    union = cards.NONE
    for place in range(DECK_SIZE):
        deck[place], union = union, union | deck[place]
    deck[DECK_SIZE] = union


def deal(state: State) -> None:
    size, trump = state.rules.hand, state.rules.trump
    for seat in range(state.players):
        state.hands[seat] = state.top[size * (seat + 1)] ^ state.top[size * seat]
        state.unmarried[seat] = cards.NONE
    state.drawn = size * state.players
    state.drawable = DECK_SIZE if state.rules.stock else state.drawn
    state.trump_card = state.top[DECK_SIZE] ^ state.top[DECK_SIZE - 1] if trump == Trump.TURNED else cards.NONE
    state.trumps = cards.CLUBS << trump if trump <= Trump.HEARTS else cards.suit_of(state.trump_card)
    state.public = state.trump_card | (MAIJA if state.rules.open_maija else cards.NONE)
    state.active = (1 << state.players) - 1
    state.idle = 0
    state.end = PLAYING
    _begin_attack(state, state.opener)
    _show_marriage(state)


def attack_limit(state: State) -> int:
    return limit_for(state.rules, cards.count(state.hands[state.defender]))


def fault(state: State, move: int) -> int:
    if state.table:
        return defence_fault(move, state.hands[state.seat], state.table, state.trumps)
    return attack_fault(move, state.hands[state.seat], attack_limit(state))


def attack_fault(move: int, hand: int, limit: int) -> int:
    if move & ~hand:
        return Fault.NOT_HELD
    if not move:
        return Fault.EMPTY_ATTACK
    if move & ~cards.suit_of(move):
        return Fault.MIXED_SUITS
    return Fault.OVER_LIMIT if cards.count(move) > limit else LEGAL


def defence_fault(move: int, hand: int, table: int, trumps: int) -> int:
    suit, beaten, beaters = cards.suit_of(table), move & table, move & ~table
    if beaters & ~hand:
        return Fault.NOT_HELD
    if move & MAIJA:
        return Fault.MAIJA_IN_DEFENCE
    if cards.count(beaters) != cards.count(beaten):
        return Fault.UNPAIRED
    if beaters & ~(suit | trumps):
        return Fault.WRONG_SUIT
    return LEGAL if _are_high_enough(beaters & suit, beaten, suit) else Fault.TOO_LOW


def _are_high_enough(beaters: int, beaten: int, suit: int) -> bool:
    """Returns whether, counting up from the two, the beaters of the suit never outnumber the beaten cards.

    Each rank has four bits, so one multiplication leaves every running balance in its rank's place, and a guard bit
    above each survives unless that balance is negative.
    """
    if cards.count(beaten) > _LARGEST_BALANCE:  # the suit then has too few cards left to beat any but the lowest
        beaten = cards.lowest_n(beaten, _LARGEST_BALANCE)
    guards = suit << 3
    return multiply_add(beaten - beaters, cards.CLUBS, guards) & guards == guards


def step(state: State, move: int) -> None:
    if state.table:
        _defend(state, move)
    else:
        _attack(state, move)
    _show_marriage(state)


def _attack(state: State, move: int) -> None:
    state.table = move
    state.public |= move
    state.seat = state.defender
    state.drew_or_went_out = _refill(state, state.attacker, state.hands[state.attacker] ^ move)


def _defend(state: State, move: int) -> None:
    defender, picked_up = state.defender, state.table & ~move
    drew_or_went_out = _refill(state, defender, state.hands[defender] & ~move | picked_up)
    state.idle = select(move | drew_or_went_out | state.drew_or_went_out, 0, state.idle + 1)
    state.table = cards.NONE
    if count_bits(state.active) <= 1:
        state.end = FINISHED
    elif state.idle == STALEMATE_AFTER:
        state.end = UNUSUAL
    else:
        _begin_attack(state, next_active(state.active, defender + (picked_up != 0)))


def _refill(state: State, seat: int, hand: int) -> int:
    """Gives the seat this hand, drawn up to size. Returns nonzero if it drew or went out."""
    drawn = state.drawn
    if drawn < state.drawable:
        upto = drawn + max(state.rules.hand - cards.count(hand), 0)
        state.drawn = upto = select(upto < state.drawable, upto, state.drawable)
        state.hands[seat] = hand | state.top[upto] ^ state.top[drawn]
        return upto - drawn
    state.hands[seat] = hand
    if hand:
        return 0
    state.active_before_exit[seat] = state.active
    state.active ^= 1 << seat
    return 1


def _begin_attack(state: State, attacker: int) -> None:
    state.table = cards.NONE
    state.seat = state.attacker = attacker
    state.defender = next_active(state.active, attacker + 1)


def next_active(active: int, seat: int) -> int:
    """Returns the first seat from this one on, clockwise, that has cards."""
    return lowest_index((active | active << 8) >> seat << seat) & 7


def marriages(hand: int) -> int:
    """Returns the queens, spades aside, whose king is in the hand too."""
    royals = hand & ROYALS & ~cards.SPADES
    return royals & royals >> 4


def _show_marriage(state: State) -> None:
    if state.trumps or state.end != PLAYING:
        return
    queen = cards.lowest(marriages(state.hands[state.seat]))
    state.trumps = cards.suit_of(queen)
    state.public |= state.trumps & ROYALS
    state.unmarried[state.seat] = state.hands[state.seat]


def deal_score(state: State, seat: int) -> int:
    losers = count_bits(state.active)
    return WIN - (state.active >> seat & 1) * (WIN if losers <= 1 else WIN // losers)


def settle(state: State) -> bool:
    return True


score = deal_score
