"""NumPy's integers, as a row of `positions` or an array of moves has them, work as Python's do."""

import functools
import inspect

import numpy as np
import pytest

import simcards
from simcards import cards, maija, sedma

pytestmark = pytest.mark.filterwarnings("error")  # NumPy only warns of an overflow

HAND = cards.parse("2C 7H 7S 10D QS AS")
FACES = {"maija": maija, "sedma": sedma}
ON_CARDS = [
    name for name in cards.__all__ if inspect.isfunction(getattr(cards, name)) and name not in ("parse", "of_rank")
]


def in_numpy(value):
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(in_numpy, value))
    return np.array(value)[()]


def outcome(function, *arguments):
    found = function(*arguments)
    return list(found) if inspect.isgenerator(found) else found


@functools.cache
def views(game):
    """Pairs of the same view, in Python's numbers and in NumPy's, from the start of a deal to its end."""
    rules = {"maija": [{}, {"trump": "marriage"}], "sedma": [{}, {"open_partners": True, "match": "deals:1"}]}[game]
    found = []
    for players, own in zip((2, 4), rules, strict=True):
        table = simcards.Table(game, players=players, rules=own)
        while not table.over:
            found.append(table.view())
            table.play(FACES[game].greedy(found[-1], simcards.Rng(1)))
    return [(view, in_numpy(view)) for view in found[:: len(found) // 20]]


@pytest.mark.parametrize("name", ON_CARDS)
def test_functions_of_cards(name):
    function = getattr(cards, name)
    for held in (cards.NONE, cards.parse("AS"), HAND, cards.ALL):
        known = {"cards": held, "card": cards.lowest(held), "preferred": held, "n": 2}
        parameters = inspect.signature(function).parameters
        arguments = [known.get(each, cards.SPADES) for each in parameters if each != "symbols"]
        assert outcome(function, *map(np.int64, arguments)) == outcome(function, *arguments)


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.int32, np.int64, np.uint64])
def test_counts_and_ranks_of_any_width(kind):
    assert cards.of_rank(kind(14)) == cards.ACES
    assert cards.nth(cards.ALL, kind(51)) == cards.parse("AS")
    assert cards.lowest_n(cards.ALL, kind(48)) == cards.ALL ^ cards.ACES
    assert cards.highest_n(cards.ALL, kind(4)) == cards.ACES
    assert cards.highest_n(HAND, kind(9)) == HAND


@pytest.mark.parametrize("game", FACES)
def test_helpers_and_policies_that_take_a_view(game):
    face = FACES[game]
    public = [getattr(face, name) for name in face.__all__]
    policies = [
        each for each in public if isinstance(each, simcards.Policy) and each not in (face.search, face.grandmaster)
    ]
    helpers = [
        each for each in public if inspect.isfunction(each) and [*inspect.signature(each).parameters] == ["view"]
    ]
    for view, twin in views(game):
        for helper in helpers:
            assert helper(twin) == helper(view), helper
        for policy in policies:
            assert policy(twin, simcards.Rng(1)) == policy(view, simcards.Rng(1)), policy


@pytest.mark.parametrize("game", FACES)
def test_moves_are_judged_and_played(game):
    face = FACES[game]
    for view, twin in views(game):
        for move in (cards.NONE, cards.ALL, view.hand, *face.legal_moves(view)[:5]):
            assert face.is_legal(view, np.int64(move)) == face.is_legal(view, move)
            assert face.is_legal(view, np.uint64(move)) == face.is_legal(view, move)
            assert face.is_legal(twin, move) == face.is_legal(view, move)
        world, other = face.imagine(view, simcards.Rng(1)), face.imagine(twin, simcards.Rng(1))
        world.play(move)
        other.play(np.int64(move))
        assert other.view() == world.view()


@pytest.mark.parametrize("game", FACES)
def test_search(game):
    search = FACES[game].search.using(playouts=4)
    for view, twin in views(game)[::3]:
        assert search(twin, simcards.Rng(1)) == search(view, simcards.Rng(1))


def test_helpers_of_one_game():
    for view, twin in views("maija"):
        assert maija.cheapest_defence(*twin[1::-1], twin.trumps) == maija.cheapest_defence(*view[1::-1], view.trumps)
        assert maija.beaters(np.int64(1), twin.hand, twin.trumps) == maija.beaters(1, view.hand, view.trumps)
    for view, twin in views("sedma"):
        assert sedma.cheapest(twin.hand) == sedma.cheapest(view.hand)
        assert sedma.is_ours(twin, twin.holder) == sedma.is_ours(view, view.holder)
        assert sedma.recent(twin, twin.leader, np.int8(3)) == sedma.recent(view, view.leader, 3)


def test_random_numbers():
    assert simcards.Rng(np.int64(3)).below(np.int64(1000)) == simcards.Rng(3).below(1000)
    assert simcards.Rng(3).card(np.int64(HAND)) == simcards.Rng(3).card(HAND)


@pytest.mark.parametrize("game", FACES)
def test_a_row_of_positions_makes_a_view(game):
    face, [record] = FACES[game], simcards.replay(game, "greedy")
    row = simcards.positions([record]).iloc[3]
    view = simcards.Table.from_record(record, moves=3).view()
    assert face.rated_moves(face.View(*row[list(face.View._fields)])) == face.rated_moves(view)
    assert face.is_legal(view, row["move"])
