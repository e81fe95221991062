"""What `advise` needs in order to play a position of High Card out."""

from simcards.games.high.game import PACK, deal_score

from simcards import cards
from simcards.ai.lookahead import SURE
from simcards.core.game import PLAYING, WIN


def sample(view, rng, state):
    state.players, state.opener, state.seat, state.end = view.players, 0, view.seat, PLAYING
    state.rules, state.led = view.rules, view.led
    tricks_left, theirs = cards.count(view.hand), cards.NONE
    for _ in range(tricks_left - cards.count(view.led)):
        theirs |= rng.card(PACK & ~(view.hand | view.led | theirs))
    state.hands[view.seat], state.hands[1 - view.seat] = view.hand, theirs
    state.tricks[view.seat], state.tricks[1 - view.seat] = view.won, 3 - tricks_left - view.won


def outlook(state, seat):
    return deal_score(state, seat) * (SURE // WIN)


def has_won(state, seat):
    return state.tricks[seat] > 1


def is_solvable(view):
    return False
