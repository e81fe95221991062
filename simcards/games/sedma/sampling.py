"""From a Sedma view back to a whole table, with the hidden cards dealt at random."""

from simcards import cards
from simcards.core.game import PLAYING
from simcards.core.streams import Rng
from simcards.core.world import make_imagine
from simcards.games.sedma import engine
from simcards.games.sedma.moves import sides_with_tricks, unseen
from simcards.games.sedma.rules import pack_for
from simcards.games.sedma.scoring import match_unit
from simcards.games.sedma.state import SEATS, State, side_mask_for
from simcards.games.sedma.view import View, view_for


def sample(view: View, rng: Rng, state: State) -> None:
    """Fills in a state, at random among those that give this view."""
    _restore_public(view, state)
    hidden = unseen(view)
    # Every seat has been given equally many cards.
    given = cards.count(view.hand | view.played[view.seat])
    for seat in range(SEATS):
        hand = view.hand if seat == view.seat else cards.NONE
        if seat == view.seat ^ 2 and view.partner_hand:
            hand = view.partner_hand
        elif seat != view.seat and seat < view.players:
            for _ in range(given - cards.count(view.played[seat])):
                hand |= rng.card(hidden ^ hand)
            hidden ^= hand
        state.hands[seat] = hand
    stack_deck(rng, state, hidden)


def stack_deck(rng: Rng, state: State, undrawn: int) -> None:
    """Makes a stock of these cards, in random order."""
    for place in range(state.drawn, state.deck_size):
        state.deck[place] = card = rng.card(undrawn)
        undrawn ^= card


def _restore_public(view: View, state: State) -> None:
    state.players, state.rules, state.side_mask = view.players, view.rules, side_mask_for(view.rules)
    state.opener, state.end = 0, PLAYING
    state.seat = (view.leader + cards.count(view.trick)) % view.players
    state.trick, state.led, state.leads = view.trick, view.led, view.leads
    state.leader, state.holder = view.leader, view.holder
    state.deck_size = cards.count(pack_for(view.players, view.rules))
    state.drawn = state.deck_size - view.stock_size
    state.deals_played = view.deals_played
    state.takers = sides_with_tricks(view)
    for seat in range(SEATS):
        state.played[seat], state.order[seat] = view.played[seat], view.order[seat]
        is_side = seat <= state.side_mask
        state.points[seat] = view.points[seat] * is_side
        state.match_score[seat] = int(view.match_score[seat] * match_unit(view.rules.match) + 0.5) * is_side


imagine = make_imagine(State, engine, view_for, sample)
