"""Views from a few words."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import DECK
from tables import MAIJA_RULES, SEDMA_RULES

from simcards import InputError, Rng, Table, cards, maija, sedma
from simcards.games import find_game
from simcards.table.playthrough import Playthrough

HAND = "QS 3S 9H 4C KD"


def play_out(game, view):
    world = game.imagine(view, rng := Rng(1))
    assert world.view() == view
    hands = [world.view(seat).hand for seat in range(view.players)]
    assert cards.count(sum(hands)) == sum(map(cards.count, hands))
    while not world.over:
        world.play(game.greedy(world.view(), rng))


def test_a_maija_position_has_what_was_given_and_a_plausible_rest():
    view = maija.position(hand=HAND, table="5H 8H", trump="clubs", stock=7, players=3)
    assert view.hand == cards.parse(HAND)
    assert view.table == cards.parse("5H 8H")
    assert view.trumps == cards.CLUBS
    assert view.seat == 0
    assert view.attacker == 2
    assert view.defender == 0
    assert view.stock_size == 7
    assert view.limit == 5
    assert view.hand_sizes == (5, 5, 5, 0, 0, 0)
    assert cards.count(view.discards) == 28
    assert maija.greedy(view, Rng()) == cards.parse("5H 9H 8H 4C")
    opening = maija.position(HAND, trump="7♦")
    assert opening.stock_size == 32
    assert opening.discards == 0
    assert opening.trump_card == cards.parse("7D")


def test_discards_are_the_whole_pile_where_they_can_be():
    left = cards.parse("QS 3S 9H 4C KD 2D 2H 5H")
    assert maija.position("QS 3S", discards=cards.ALL ^ left, players=2).hand_sizes[:2] == (2, 6)
    some = maija.position("QS 3S", discards="AC AD", players=2)
    assert some.hand_sizes[:2] == (2, 6)
    assert some.discards & cards.parse("AC AD") == cards.parse("AC AD")


def test_a_sedma_position_has_what_was_given_and_a_plausible_rest():
    view = sedma.position(hand="7C AH 9S KD", trick="AS 8D", players=4)
    assert view.leader == 2
    assert view.holder == 2
    assert view.led == cards.ACES
    assert view.stock_size == 16
    assert not view.can_stop
    assert sedma.recent(view, 3) == cards.parse("8D")
    late = sedma.position("7C 9S", "AS AH", players=2, points=[30, 20], played="10C")
    assert late.can_stop
    assert late.legal == cards.parse("7C")
    assert late.holder == 1
    assert late.stock_size == 0
    assert late.points == (30, 20, 0, 0)
    assert cards.count(sum(late.played) & sedma.POINT_CARDS) == 7


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"hand": ""}, "no cards"),
        ({"hand": "QS QS"}, "QS twice"),
        ({"table": "9H"}, "9H can't be in two places"),
        ({"table": "5H 5D"}, "one suit"),
        ({"hand": "2C", "table": "5H 6H"}, "at most 1 card"),
        ({"trump": "spades"}, "never trumps"),
        ({"trump": "clovers"}, "must be a suit"),
        ({"trump": "4C", "stock": 7}, "under the stock"),
        ({"trump": "clubs", "rules": {"trump": "hearts"}}, "another suit"),
        ({"stock": 33}, "from 0 to 32"),
        ({"hand": "2C", "stock": 3}, "drawn up to 5"),
        ({"sizes": [4, 5]}, "own 5"),
        ({"sizes": [5, 0]}, "nobody else"),
        ({"sizes": [5, 40], "stock": 10}, "more than the pack"),
        ({"sizes": [5, 1], "known": {1: "2C 3C"}}, "more cards than its size"),
        ({"sizes": [5, 5], "players": 3}, "each seat"),
        ({"known": {0: "2C"}}, "not in the hand"),
        ({"hand": "2C", "discards": "QS 2D"}, "never leaves"),
        ({"hand": "2C", "sizes": [1, 1], "known": ["", "3C"]}, "Maija must be somewhere"),
        ({"discards": "2C", "sizes": [5, 5], "stock": 41}, "in pairs"),
    ],
)
def test_an_impossible_maija_position_is_refused_with_the_reason(changes, reason):
    with pytest.raises(InputError, match=reason):
        maija.position(**{"hand": HAND, **changes})


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"hand": "7C 8C 9C 10C JC"}, "more than 4"),
        ({"hand": "2C"}, "not in this game's pack"),
        ({"trick": "7C"}, "two places"),
        ({"trick": cards.parse("AS 8D")}, "has no order"),
        ({"players": 2, "played": "AS AC", "points": [0, 20], "stock": 22}, "too few"),
        ({"hand": "8C 9C JC", "trick": "AS AH", "players": 2}, "would have ended with AH"),
        ({"hand": "8C 9C JC", "trick": "AS KH QH", "players": 2}, "would have ended"),
        ({"hand": "8C 9C JC", "stock": 4}, "begins with 4"),
        ({"stock": 3}, "multiple of 4"),
        ({"stock": 16, "played": "8C"}, "too few"),
        ({"points": [15, 0]}, "in tens"),
        ({"points": [10, 0, 20, 0]}, "partners"),
        ({"points": [0, 0], "played": "AC"}, "not those of the aces and tens"),
        ({"points": [40, 40]}, "not those of the aces and tens"),
    ],
)
def test_an_impossible_sedma_position_is_refused_with_the_reason(changes, reason):
    with pytest.raises(InputError, match=reason):
        sedma.position(**{"hand": "7C AH 9S KD", **changes})


@settings(max_examples=40)
@given(st.integers(2, 6), st.sampled_from(MAIJA_RULES), st.integers(0, 1000))
def test_every_real_maija_position_can_be_described(players, rules, deal):
    table, rng = Table("maija", players, rules, deal=deal), Rng(deal)
    while not table.over:
        real = table.view()
        sizes, known = (
            [each[(real.seat + step) % players] for step in range(players)] for each in (real.hand_sizes, real.known)
        )
        given = {"trump": real.trump_card or real.trumps or None, "stock": real.stock_size, "rules": rules}
        view = maija.position(real.hand, real.table, sizes=sizes, known=known, discards=real.discards, **given)
        assert view[:5] == real[:5]
        assert view.limit == real.limit
        assert maija.unseen(view) == maija.unseen(real)
        table.play(maija.greedy(real, rng) if rng.below(3) else maija.random(real, rng))


@settings(max_examples=40)
@given(
    st.integers(2, 4), st.sampled_from([each for each in SEDMA_RULES if each["match"] == "deal"]), st.integers(0, 1000)
)
def test_every_real_sedma_position_can_be_described(players, rules, deal):
    table, rng = Playthrough(find_game("sedma").setup(players, rules), 1, deal), Rng(deal)
    while not table.over:
        real = table.view()
        trick = [move.cards for move in table.moves if move.cards & real.trick]
        played, points = (
            [each[(real.seat + step) % players] for step in range(players)] for each in (real.played, real.points)
        )
        view = sedma.position(
            real.hand, trick, players=players, played=played, points=points, partner_hand=real.partner_hand, rules=rules
        )
        assert view[:4] == real[:4]
        assert view.can_stop == real.can_stop
        assert view.stock_size == real.stock_size
        assert view.holder == (real.holder - real.seat) % players
        table.play(sedma.random(real, rng))


def some(pack, most):
    return st.lists(st.sampled_from(pack), max_size=most, unique=True).map(" ".join)


@settings(max_examples=400)
@given(
    st.fixed_dictionaries(
        {"hand": some(DECK, 8), "players": st.integers(2, 6), "rules": st.sampled_from(MAIJA_RULES)},
        optional={
            "table": some(DECK[2::4], 3),
            "stock": st.integers(0, 12),
            "discards": some(DECK, 4),
            "known": st.fixed_dictionaries({1: some(DECK, 3)}),
            "trump": st.sampled_from(["hearts", "5H", "AC"]),
        },
    )
)
def test_any_maija_description_is_refused_or_can_be_played_out(description):
    try:
        view = maija.position(**description)
    except InputError:
        return
    play_out(maija, view)


@settings(max_examples=400)
@given(
    st.fixed_dictionaries(
        {"hand": some(DECK[20:], 4), "players": st.integers(2, 4)},
        optional={
            "trick": some(DECK[20:], 5),
            "played": some(DECK[20:], 5),
            "stock": st.sampled_from([0, 4, 6, 12]),
            "points": st.lists(st.sampled_from([0, 10, 30]), min_size=2, max_size=3),
        },
    )
)
def test_any_sedma_description_is_refused_or_can_be_played_out(description):
    try:
        view = sedma.position(**description)
    except InputError:
        return
    play_out(sedma, view)
