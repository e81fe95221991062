"""A view tells a player nothing that they may not know.

Each test deals a game again with the cards that one player never saw in other places, and repeats its moves.
"""

from operator import eq
from random import Random

import pytest
from reference.maija import MAIJA, Maija
from tables import MAIJA_RULES, SEDMA_RULES, NamedTable, named

from simcards import maija, sedma
from simcards.core.streams import stream


def rearrangements(deck, hidden, chance):
    places = [card for card in deck if card in hidden]
    for _ in range(10_000):
        swaps = dict(zip(places, chance.sample(places, len(places)), strict=True))
        yield [swaps.get(card, card) for card in deck]


def play_a_while(table, deck, policy, chance, longest):
    """Some moves, after which the deal is not yet over."""
    moves, rng, length = [], stream(chance.getrandbits(32)), chance.randint(1, longest)
    table.deal(deck)
    while not table.end and len(moves) < length:
        moves.append(table.choice(policy, rng))
        table.play(moves[-1])
    return moves[:-1]


def views(table, deck, moves):
    """The views of whoever is to move after these moves, from the deal on."""
    seen = [table.deal(deck).view, *(table.play(move).view for move in moves)]
    return [view for view in seen if view.seat == table.turn]


def announcements(table, deck, moves):
    """Trumps and the cards known to be in each hand, at the deal and after each move."""
    game = Maija(*table.split(deck), table.setup.rules)
    yield game.trump, game.known
    for move in moves:
        game.play(move)
        yield game.trump, game.known


def could_be_dealt(table, deck):
    return not table.setup.rules["maija_dealt"] or MAIJA not in table.split(deck)[1]


@pytest.mark.parametrize("players", range(2, 7))
def test_maija_views_ignore_hidden_cards(players):
    chance, changed = Random(players), 0
    for rules in MAIJA_RULES:
        table = NamedTable("maija", players, rules)
        deck = table.shuffled(chance.getrandbits(32))
        moves = play_a_while(table, deck, chance.choice([maija.random, maija.greedy]), chance, 24)
        before, hands = views(table, deck, moves), table.hands
        public = list(announcements(table, deck, moves))
        shown = [cards for _, known in public for cards in known]
        hidden = set(deck).difference(named(before[-1].hand | before[-1].trump_card), *shown, *moves)
        other = next(
            other
            for other in rearrangements(deck, hidden, chance)
            if could_be_dealt(table, other) and all(map(eq, announcements(table, other, moves), public))
        )
        assert views(table, other, moves) == before
        changed += table.hands != hands
    assert changed > len(MAIJA_RULES) / 2


def turns(table, deck, moves):
    """Whose move it is and what the trick holds, after each move. Everybody sees a leader stop to choose."""
    table.deal(deck)
    for move in moves:
        yield table.play(move).turn, table.state.trick


@pytest.mark.parametrize("players", [2, 3, 4])
def test_sedma_views_ignore_hidden_cards(players):
    chance, changed = Random(players), 0
    for rules in SEDMA_RULES:
        table = NamedTable("sedma", players, rules)
        deck = table.shuffled(chance.getrandbits(32))
        moves = play_a_while(table, deck, sedma.random, chance, 30)
        public = list(turns(table, deck, moves))
        before, hands = views(table, deck, moves), table.hands
        hidden = set(deck).difference(named(before[-1].hand | before[-1].partner_hand), *moves)
        others = rearrangements(deck, hidden, chance)
        other = next(other for other in others if all(map(eq, turns(table, other, moves), public)))
        assert views(table, other, moves) == before
        changed += table.hands != hands
    assert changed > len(SEDMA_RULES) / 2
