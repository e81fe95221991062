"""Sedma's side of the game contract."""

from simcards.core.game import Game
from simcards.core.house_rules import declared_in
from simcards.games.sedma import engine, matches, moves, notation, rules, scoring, state, view
from simcards.games.sedma.policies import baselines, styles
from simcards.games.sedma.policies.expert import expert
from simcards.games.sedma.policies.grandmaster import grandmaster
from simcards.games.sedma.policies.handbook import handbook
from simcards.games.sedma.policies.master import master
from simcards.games.sedma.policies.primer import primer
from simcards.games.sedma.policies.search import search

STARTER = '''\
"""A Sedma policy to make your own."""

from typing import Annotated

from simcards import Range, cards, sedma


@sedma.policy
def {name}(view, rng, worth_a_seven: Annotated[int, Range(1, 4)] = 2):
    """Plays as greedy would, but spends a seven only on a rich trick."""
    # `view` is all that you may know: hand, legal, trick, led, holder, can_stop, played, points, stock_size...
    # Cards come in sets: a | b joins two, a & b is what they share, and `cards` has helpers such as count and lowest.
    # For chance, use rng.below(n), rng.random() or rng.card(some_cards).
    # Return one card of view.legal or, when view.can_stop, sedma.STOP.

    card = sedma.greedy(view, rng)
    at_stake = cards.count(view.trick & sedma.POINT_CARDS)
    if card & sedma.SEVENS and view.trick and view.stock_size > 0 and at_stake < worth_a_seven:
        return sedma.STOP if view.can_stop else sedma.cheapest(view.hand)
    return card
'''

GAME = Game(
    name="sedma",
    title="Sedma",
    table_sizes=range(2, 5),
    options=declared_in(rules.Rules),
    rules_in_words=rules.in_words,
    new_state=state.new_state,
    count_sides=rules.count_sides,
    open_partner=rules.open_partner,
    unusual_end="burn",
    engine=engine,
    view=view.view_for,
    legal_moves=moves.legal_moves,
    notation=notation,
    policies=(
        baselines.random,
        baselines.greedy,
        styles.cautious,
        styles.aggressive,
        expert,
        search,
        master,
        grandmaster,
        primer,
        handbook,
    ),
    roles={
        "random": "pure chance",
        "greedy": "a beginner",
        "cautious": "who leads blanks",
        "aggressive": "who fights every trick",
        "expert": "a card counter",
        "search": "which looks ahead",
        "master": "a neural network",
        "grandmaster": "a network that looks ahead",
        "primer": "a few simple rules",
        "handbook": "ten rules of thumb",
    },
    starter=STARTER,
    scores={"points": scoring.points, "stakes": scoring.stake},
    matches=matches,
    is_public=lambda move: move != moves.STOP,  # a stop would tell that the leader held a taking card
    is_trick_over=engine.is_trick_over,
)
