"""High card: three tricks, each won by its highest card. Whoever takes all three makes a slam."""

import sys
from typing import Annotated, NamedTuple

from simcards.games.high.rules import Rules, Taker

from simcards import cards
from simcards.core.game import FINISHED, LEGAL, PLAYING, UNUSUAL, WIN, BaseState, Game
from simcards.core.house_rules import declared_in
from simcards.core.policy import Policy
from simcards.core.streams import shuffle_into
from simcards.jit.structs import Words

PACK = cards.above(cards.parse("QS"))


class State(BaseState):
    rules: Rules
    deck: Annotated[Words, 8]
    hands: Annotated[Words, 2]
    tricks: Annotated[Words, 2]
    led: int


class View(NamedTuple):
    hand: int
    led: int
    won: int
    seat: int
    players: int
    rules: Rules


def view_for(state, seat) -> View:
    return View(state.hands[seat], state.led, state.tricks[seat], seat, state.players, state.rules)


def begin_game(state):
    state.opener = 0


def shuffle(state, rng):
    shuffle_into(state.deck, PACK, rng)


def deal(state):
    for seat in range(2):
        state.hands[seat] = state.deck[3 * seat] | state.deck[3 * seat + 1] | state.deck[3 * seat + 2]
        state.tricks[seat] = 0
    state.seat, state.led, state.end = state.opener, cards.NONE, PLAYING


def fault(state, move):
    return LEGAL if move & state.hands[state.seat] == move and cards.count(move) == 1 else 1


def step(state, move):
    state.hands[state.seat] ^= move
    if not state.led:
        state.led, state.seat = move, 1 - state.seat
        return
    takes = move > state.led if state.rules.taker == Taker.HIGH_CARD else move < state.led
    state.seat = state.seat if takes else 1 - state.seat
    state.tricks[state.seat] += 1
    state.led = cards.NONE
    if not state.hands[0]:
        state.end = UNUSUAL if state.tricks[state.seat] == 3 else FINISHED


def score(state, seat):
    return WIN if state.tricks[seat] >= 2 else 0


deal_score = score


def settle(state):
    return True


class Notation:
    def pack(self, setup, dealt):
        return PACK

    def hand_size(self, setup):
        return 3

    def read_deck(self, state):
        return list(state.deck)

    def write_deck(self, state, deck):
        state.deck = deck

    def explain(self, state, move, owner=None):
        return "a move is one card of the hand"

    def write_view(self, view):
        return view._asdict() | {"hand": cards.names(view.hand)}

    def tell_deal(self, state, audience):
        yield "High cards win."

    def tell_move(self, before, move, after, audience):
        yield f"Seat {before.seat} plays {audience.show(move)}."


def random(view, rng):
    """Plays any card."""
    return rng.card(view.hand)


def greedy(view, rng):
    """Wins a trick as cheaply as it can."""
    return cards.lowest(cards.either(view.hand & cards.above(view.led), view.hand))


GAME = Game(
    name="high",
    title="High Card",
    table_sizes=range(2, 3),
    default_players=2,
    rules_in_words=lambda setup: [__doc__],
    options=declared_in(Rules),
    new_state=lambda setup: State(players=setup.players, rules=Rules(**setup.rule_codes)),
    engine=sys.modules[__name__],
    view=view_for,
    legal_moves=lambda view: cards.each(view.hand),
    notation=Notation(),
    unusual_end="slam",
    policies=(Policy.define("high", random), Policy.define("high", greedy)),
    scores={"tricks": lambda state, seat: state.tricks[seat]},
)
