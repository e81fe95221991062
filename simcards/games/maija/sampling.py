"""From a Musta Maija view back to a whole table, with the hidden cards dealt at random."""

from simcards import cards
from simcards.core.game import MAX_SEATS, PLAYING
from simcards.core.streams import Rng, draw_below
from simcards.core.world import make_imagine
from simcards.games.maija import engine
from simcards.games.maija.engine import DECK_SIZE, State, marriages
from simcards.games.maija.moves import unseen
from simcards.games.maija.rules import MAIJA
from simcards.games.maija.view import View, view_for


def sample(view: View, rng: Rng, state: State) -> None:
    """Fills in a state, at random among those that give this view."""
    _restore_public(view, state)
    while True:  # The real deal is among those that pass.
        undrawn = _deal_hands(view, rng, state)
        if view.trumps or _could_be_unmarried(view, state):
            break
    finish_dealing(view, rng, state, undrawn)


def _restore_public(view: View, state: State) -> None:
    state.players, state.rules = view.players, view.rules
    state.opener, state.end = 0, PLAYING
    state.seat = view.defender if view.table else view.attacker
    state.table, state.attacker, state.defender = view.table, view.attacker, view.defender
    state.trumps, state.trump_card = view.trumps, view.trump_card
    # The view doesn't say whether the attacker has just drawn, so a count of idle attacks may start one too high.
    state.idle, state.drew_or_went_out = view.idle, view.hand_sizes[view.attacker] == 0
    state.drawable = DECK_SIZE if view.rules.stock else view.players * view.rules.hand
    state.drawn = state.drawable - view.stock_size
    state.public = view.table | view.trump_card | MAIJA * view.rules.open_maija
    state.active = 0
    for seat in range(MAX_SEATS):
        state.public |= view.known[seat]
        state.active |= (view.hand_sizes[seat] > 0) << seat


def _deal_hands(view: View, rng: Rng, state: State) -> int:
    """Deals every hand, and returns the unseen cards that are left."""
    hidden = unseen(view)
    # The rules may tell where an unseen Maija is: in no hand if she is open, and in some hand if she was dealt.
    placed = hidden & MAIJA * (view.rules.open_maija | view.rules.maija_dealt)
    pool, vacancies = hidden ^ placed, 0
    for seat in range(MAX_SEATS):
        state.hands[seat] = view.hand if seat == view.seat else view.known[seat]
        vacancies += view.hand_sizes[seat] - cards.count(state.hands[seat])
    until_maija = draw_below(rng, vacancies) if placed and view.rules.maija_dealt else -1
    for seat in range(view.players):
        hand = state.hands[seat]
        for _ in range(view.hand_sizes[seat] - cards.count(hand)):
            card = MAIJA if until_maija == 0 else rng.card(pool)
            hand, pool, hidden = hand | card, pool & ~card, hidden ^ card
            until_maija -= 1
        state.hands[seat] = hand
    return hidden


def _could_be_unmarried(view: View, state: State) -> bool:
    unshown = cards.NONE
    for seat in range(view.players):
        unshown |= marriages(state.hands[seat]) * view.unmarried[seat]
    return unshown == cards.NONE


def finish_dealing(view: View, rng: Rng, state: State, undrawn: int) -> None:
    """Orders the stock. A turned card that nobody has drawn is not among the unseen ones, and stays at the bottom."""
    for seat in range(MAX_SEATS):
        state.unmarried[seat] = state.hands[seat] * view.unmarried[seat]
    union = cards.ALL ^ undrawn ^ (view.trump_card if state.drawn < DECK_SIZE else cards.NONE)
    for place in range(state.drawn, DECK_SIZE):
        state.top[place] = union
        card = rng.card(undrawn)
        union, undrawn = union | card, undrawn ^ card
    state.top[DECK_SIZE] = cards.ALL


imagine = make_imagine(State, engine, view_for, sample)
