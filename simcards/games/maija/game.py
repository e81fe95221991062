"""Musta Maija's side of the game contract."""

from simcards.core.game import Game
from simcards.core.house_rules import declared_in
from simcards.games.maija import engine, moves, notation, rules, view
from simcards.games.maija.policies import baselines, styles
from simcards.games.maija.policies.expert import expert
from simcards.games.maija.policies.grandmaster import grandmaster
from simcards.games.maija.policies.handbook import handbook
from simcards.games.maija.policies.master import master
from simcards.games.maija.policies.primer import primer
from simcards.games.maija.policies.search import search

STARTER = '''\
"""A Musta Maija policy to make your own."""

from typing import Annotated

from simcards import Range, cards, maija


@maija.policy
def {name}(view, rng, hide_until: Annotated[int, Range(-1, 52)] = 4):
    """Beats what it can, and keeps Maija until the stock is nearly gone."""
    # `view` is all that you may know: hand, table, trumps, stock_size, limit, hand_sizes, known, discards...
    # Cards come in sets: a | b joins two, a & b is what they share, and `cards` has helpers such as count and lowest.
    # For chance, use rng.below(n), rng.random() or rng.card(some_cards).

    if view.table:
        # Defend: return the cards that you beat together with their beaters. cards.NONE picks everything up.
        return maija.cheapest_defence(view.table, view.hand, view.trumps)

    # Attack: return 1 to view.limit cards of one suit.
    if view.hand & maija.MAIJA and view.stock_size <= hide_until:
        return maija.maija_attack(view)
    return maija.greedy(view, rng, hide_until=-1)  # otherwise as greedy would, with Maija kept for last
'''

GAME = Game(
    name="maija",
    title="Musta Maija",
    table_sizes=range(2, 7),
    counts_losses=True,
    options=declared_in(rules.Rules),
    variants=rules.VARIANTS,
    rules_in_words=rules.in_words,
    new_state=engine.new_state,
    unusual_end="stalemate",
    flags_unusual_end=True,
    engine=engine,
    view=view.view_for,
    legal_moves=moves.each_legal_move,
    notation=notation,
    policies=(
        baselines.random,
        baselines.greedy,
        baselines.hider,
        baselines.saver,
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
        "hider": "who holds Maija back",
        "saver": "who saves trumps",
        "cautious": "who keeps high cards",
        "aggressive": "who leads high cards",
        "expert": "a card counter",
        "search": "which looks ahead",
        "master": "a neural network",
        "grandmaster": "a network that looks ahead",
        "primer": "a few simple rules",
        "handbook": "ten rules of thumb",
    },
    starter=STARTER,
)
