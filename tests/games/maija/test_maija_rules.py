"""Musta Maija, one worked position for each rule and option."""

from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import DECK
from tables import MAIJA_RULES, NamedTable, mask, named, repeatable

from simcards import cards, maija
from simcards.core.streams import stream
from simcards.errors import InputError

PICK_UP = ""
ATTACKER, DEFENDER, THIRD = "3C 9C JC QS 4S", "5C 10C 2H KS 7D", "6C 6D 6H 6S 8D"


def deal(*hands, top="", bottom="8H", **rules):
    """Hearts are trumps unless the test says otherwise."""
    table = NamedTable("maija", len(hands), {"hand": len(hands[0].split())} | rules)
    return table.deal(table.stacked(hands, top, bottom))


def test_the_deal():
    view = deal(ATTACKER, DEFENDER, THIRD).view
    assert view.seat == 0
    assert view.hand == mask(ATTACKER)
    assert view.hand_sizes == (5, 5, 5, 0, 0, 0)
    assert view.stock_size == 37
    assert view.trump_card == mask("8H")
    assert view.trumps == cards.HEARTS


def test_a_spade_is_never_the_trump_card():
    with pytest.raises(InputError, match="spade: 8S"):
        deal(ATTACKER, DEFENDER, bottom="8S")


def test_the_attacker_draws_before_the_defence():
    table = deal(ATTACKER, DEFENDER, top="AC AD AH").play("3C 9C")
    assert table.hands[0] == {"JC", "QS", "4S", "AC", "AD"}
    assert table.turn == 1
    assert table.view.table == mask("3C 9C")
    assert table.view.stock_size == 40


def test_maija_attacks_as_a_spade():
    table = deal(ATTACKER, DEFENDER)
    assert table.allows("QS 4S")
    assert not table.allows("QS 3C")


@pytest.mark.parametrize(
    ("move", "words"),
    [
        ("3C 4C", "4C is not in seat 0's hand"),
        ("", "at least one card"),
        ("3C 4S", "one suit, and 4S is not the suit of 3C"),
    ],
)
def test_illegal_attacks_are_explained(move, words):
    assert words in deal(ATTACKER, DEFENDER).objection(move)


def test_an_attack_is_no_larger_than_the_defenders_hand():
    table = deal("2C 3C 9S", "5C 6C 7C", "2D 3D 4D", stock=False).play("2C 3C", PICK_UP)
    assert table.turn == 2
    assert table.view.defender == 0
    assert table.view.limit == 1
    assert table.allows("2D")
    assert "limit here is 1 card" in table.objection("2D 3D")


@pytest.mark.parametrize("size", [3, 4, 5, 6])
def test_hand_sets_the_deal_the_draw_and_the_attack_limit(size):
    clubs = [card for card in DECK if card.endswith("C")]
    mine, theirs = " ".join(clubs[:size]), " ".join(clubs[size : 2 * size])
    table = deal(mine, theirs, "2D 3D 4D 5D 6D 7D"[: 3 * size]).play(mine, PICK_UP, "2D", PICK_UP)
    assert table.view.hand_sizes[:3] == (size + 1, 2 * size, size)
    assert table.allows(clubs[:size])
    assert f"at most {size}" in table.objection(clubs[: size + 1])


@pytest.mark.parametrize("move", [PICK_UP, "3C 5C", "9C 10C", "JC 2H", "3C 2H", "3C 9C JC 5C 10C 2H"])
def test_a_defender_beats_any_number_with_higher_cards_or_trumps(move):
    table = deal(ATTACKER, DEFENDER).play("3C 9C JC", move)
    assert table.view.discards == mask(move)
    assert table.view.known[1] == mask("3C 9C JC") & ~mask(move)


@pytest.mark.parametrize(
    ("attack", "move", "words"),
    [
        ("3C 9C", "3C AC", "AC is neither on the table nor in seat 1's hand"),
        ("3C 9C", "3C", "beaten cards (3C) together with one beater for each (none)"),
        ("3C 9C", "3C 5C 10C", "one beater for each (5C 10C)"),
        ("3C 9C", "3C 7D", "7D can't beat 3C: neither its suit nor a trump"),
        ("3C 9C", "9C 5C", "5C can't beat 9C: a card of the same suit must be higher"),
        ("9C JC", "9C JC 5C 2H", "5C can't beat 9C"),
        ("QS 4S", "QS KS", "QS is Maija"),
        ("QS 4S", "QS 2H", "QS is Maija"),
    ],
)
def test_illegal_defences_are_explained(attack, move, words):
    assert words in deal(ATTACKER, DEFENDER).play(attack).objection(move)


def test_maija_beats_nothing():
    assert "QS is Maija" in deal("2S 3D 4D", "QS 5D 6D").play("2S").objection("2S QS")


def test_only_a_higher_trump_beats_a_trump():
    table = deal("9H 3D 4D", "2H 10H AS").play("9H")
    assert table.allows("9H 10H")
    assert not table.allows("9H 2H")
    assert not table.allows("9H AS")


@pytest.mark.parametrize("move", [1 << 52, -1])
def test_numbers_that_are_not_card_sets_are_illegal(move):
    table = deal(ATTACKER, DEFENDER)
    assert table.setup.game.engine.fault(table.state, move)
    assert table.setup.game.engine.fault(table.play("3C").state, move)


def test_the_defender_picks_up_and_then_draws():
    table = deal(ATTACKER, DEFENDER, top="2C 2D 2S AC AD").play("3C 9C JC", "3C 9C 5C 10C")
    assert table.hands[1] == {"2H", "KS", "7D", "JC", "AC"}


@pytest.mark.parametrize(("defence", "attacker"), [("3C 9C 5C 10C", 1), ("3C 5C", 2), (PICK_UP, 2)])
def test_only_a_defender_who_beat_everything_attacks_next(defence, attacker):
    assert deal(ATTACKER, DEFENDER, THIRD).play("3C 9C", defence).turn == attacker


def test_players_who_are_out_are_passed_over():
    table = deal("2C 3C 4C", "5C 6C 7C", "2D 3D QS", "5D 6D 7D", stock=False).play("2C 3C 4C", "2C 3C 4C 5C 6C 7C")
    assert table.turn == 2
    assert table.view.defender == 3
    table.play("2D", "2D 5D")
    assert table.turn == 3
    assert table.view.defender == 2


def test_the_last_holder_loses_but_only_after_the_defence():
    table = deal("2C 3C 4C", "5C 6C QS", stock=False).play("2C 3C 4C")
    assert table.end is None
    assert table.play("2C 3C 5C 6C").end == "finished"
    assert table.settle() == [1, 0]


def test_without_maija_the_last_two_can_both_win():
    table = deal("2C 3C 4C", "5C 6C 7C", stock=False).play("2C 3C 4C", "2C 3C 4C 5C 6C 7C")
    assert table.end == "finished"
    assert table.settle() == [1, 1]


def test_without_a_stock_nobody_draws_but_a_trump_is_turned():
    view = deal(ATTACKER, DEFENDER, stock=False).play("3C 9C").view
    assert view.stock_size == 0
    assert view.hand_sizes[0] == 3
    assert view.trumps == cards.HEARTS
    assert view.discards == 0


def test_the_trump_card_is_drawn_last_and_face_up():
    table = deal(ATTACKER, DEFENDER)
    while table.view.stock_size:
        assert not any("8H" in hand for hand in table.hands)
        drawer = table.turn
        table.play(table.choice(maija.greedy))
    assert "8H" in named(table.view.known[drawer])


def pass_a_card(table):
    return table.play([min(table.hands[table.turn])], PICK_UP)


def test_a_hundred_idle_attacks_are_a_stalemate_shared_by_those_with_cards():
    table = deal("2C 3C 4C", "5C 6C 7C", "2D 3D QS", "5D 6D 7D", stock=False).play("2C 3C 4C", PICK_UP)
    for idle in range(100):  # the first attack was not idle: its attacker went out
        assert table.end is None
        assert table.view.idle == idle
        pass_a_card(table)
    assert table.end == "stalemate"
    assert table.settle() == [1, *[Fraction(2, 3)] * 3]


def test_a_draw_or_a_discard_is_not_idle():
    table = deal(ATTACKER, DEFENDER, THIRD)
    assert [pass_a_card(table).view.idle for _ in range(5)] == [0, 0, 1, 2, 3]
    table = deal(ATTACKER, DEFENDER, THIRD, stock=False)
    assert table.play("3C", PICK_UP).view.idle == 1
    assert table.play("6C", "6C 9C").view.idle == 0


def test_maija_dealt_refuses_a_deck_with_her_in_the_stock():
    with pytest.raises(InputError, match="QS is in the stock"):
        deal(DEFENDER, THIRD, maija_dealt=True)


@pytest.mark.parametrize(
    ("name", "trumps"), [("clubs", cards.CLUBS), ("diamonds", cards.DIAMONDS), ("hearts", cards.HEARTS)]
)
def test_an_agreed_trump_turns_no_card(name, trumps):
    view = deal(ATTACKER, DEFENDER, bottom="8S", trump=name).view
    assert view.trumps == trumps
    assert view.trump_card == cards.NONE


def test_a_marriage_is_shown_when_its_holder_is_about_to_defend():
    table = deal("2C KS QS", "KD QD 2D", trump="marriage")
    assert table.view.trumps == cards.NONE
    assert table.view.known[:2] == (0, 0)
    table.play("2C")
    assert table.view.trumps == cards.DIAMONDS
    assert table.view.known[1] == mask("KD QD")
    assert table.allows("2C 2D")


def test_the_lowest_of_the_first_marriages_is_trumps_for_good():
    table = deal("KH QH KD QD 2S", "KC QC 3S 4S 5S", trump="marriage")
    assert table.view.trumps == cards.DIAMONDS
    assert table.view.known[0] == mask("KD QD")
    table.play("2S")
    assert table.view.trumps == cards.DIAMONDS
    assert table.view.known[1] == cards.NONE


def test_a_marriage_that_is_drawn_waits_for_its_holders_next_turn():
    table = deal("2C KH 3S", "4D 5D 6D", top="QH", trump="marriage").play("2C")
    assert table.view.trumps == cards.NONE
    assert table.play(PICK_UP).view.trumps == cards.HEARTS


@pytest.mark.parametrize(("is_open", "known"), [(False, ""), (True, "QS")])
def test_open_maija_is_known_when_dealt_and_when_drawn(is_open, known):
    assert deal(DEFENDER, ATTACKER, open_maija=is_open).view.known[1] == mask(known)
    assert deal(DEFENDER, THIRD, top="QS", open_maija=is_open).play("5C").view.known[0] == mask(known)


@pytest.mark.parametrize(
    ("variant", "rules"),
    [
        ("three-card", {"hand": 3, "stock": False}),
        ("three-card-maija", {"hand": 3, "stock": False, "maija_dealt": True}),
        ("six-card", {"hand": 6}),
        ("agreed-trump", {"trump": "hearts"}),
        ("marriage", {"trump": "marriage"}),
    ],
)
def test_variants(variant, rules):
    assert NamedTable("maija", 4).setup.game.setup(variant=variant).changed_rules == rules


@pytest.mark.parametrize(("hide_until", "move"), [(52, "QS 4S"), (42, "QS 4S"), (41, "3C 9C JC"), (-1, "3C 9C JC")])
def test_greedy_plays_maija_once_the_stock_is_small_enough(hide_until, move):
    assert deal(ATTACKER, DEFENDER).choice(maija.greedy.using(hide_until=hide_until)) == set(move.split())


def test_greedy_spends_trumps_one_at_a_time_and_the_saver_keeps_them():
    assert deal("2H 3H 4H", "5C 6C 7C").choice(maija.greedy) == {"2H"}
    table = deal(ATTACKER, DEFENDER).play("3C JC")
    assert table.choice(maija.greedy) == {"3C", "5C", "JC", "2H"}
    assert table.choice(maija.saver) == {"3C", "5C"}


@pytest.mark.parametrize(
    ("moves", "chances"),
    [
        ([], {"2C": 1 / 8, "4C": 1 / 8, "2C 4C": 1 / 4, "5D": 1 / 2}),
        (["2C 4C"], {"": 1 / 6, "4C 5C": 1 / 6, "2C 3C": 1 / 6, "2C 3C 4C 5C": 1 / 6, "2C 5C": 1 / 3}),
    ],
)
def test_random_makes_each_choice_in_turn(moves, chances):
    view, rng = deal("2C 4C 5D", "3C 5C 6D").play(*moves).view, stream(1)
    shares = {move: count / 2000 for move, count in Counter(maija.random(view, rng) for _ in range(2000)).items()}
    assert shares == pytest.approx({mask(move): chance for move, chance in chances.items()}, abs=0.04)


@settings(repeatable, max_examples=60)
@given(st.integers(2, 6), st.sampled_from(MAIJA_RULES), st.integers(0, 2**32))
def test_cards_are_conserved_and_the_loser_holds_maija(players, rules, seed):
    table, rng = NamedTable("maija", players, rules), stream(seed)
    deck = table.shuffled(seed)
    in_play = deck if rules["stock"] else deck[: players * rules["hand"]]
    table.deal(deck)
    while not table.end:
        table.play(table.choice(maija.greedy if rng.below(2) else maija.random, rng))
        view, held = table.view, [card for hand in table.hands for card in hand]
        stock = in_play[len(in_play) - view.stock_size :]
        assert sorted([*held, *named(view.table), *named(view.discards), *stock]) == sorted(in_play)
    assert ("QS" in held) == ("QS" in in_play)
    if table.end == "finished":
        assert table.settle() == [0 if hand else 1 for hand in table.hands]
        assert sum(map(bool, table.hands)) <= 1


def test_an_objection_can_be_addressed_to_the_player():
    table = deal(ATTACKER, DEFENDER)
    card = DEFENDER.split()[0]
    assert table.objection(card) == f"{card} is not in seat 0's hand"
    assert table.objection(card, owner="your") == f"{card} is not in your hand"
