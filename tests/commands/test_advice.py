"""`advise`."""

import io
import itertools
import random
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simcards
from simcards import InputError, cards, maija, sedma
from simcards.commands.adviser import _clearly_best, _could_be_best
from simcards.commands.reasons import why_better
from simcards.core.estimate import Estimate
from simcards.core.positions import plausibly
from simcards.games import dialogue_of, find_game
from simcards.games.maija import dialogue
from simcards.games.sedma.rules import PACK
from simcards.run.playouts import Weighed

DEFENCE = {"hand": "QS 3S 9H 4C KD", "attack": "5H 8H", "trump": "clubs", "stock": 7, "players": 3}


def test_it_ranks_every_move_with_its_interval_and_says_what_it_assumed(cli):
    typed = ["--hand", "q♠, 3s 9h 4♣ KD", "--attack", "5h 8H", "--trump", "Clubs"]
    found = cli("advise maija --stock 7 --players 3 --playouts 600 --format json --jobs 1", *typed).json
    rows = found["tables"]["advice"]
    legal = maija.legal_moves(maija.position("QS 3S 9H 4C KD", "5H 8H", trump="clubs"))
    assert sorted(row["move"] for row in rows) == sorted(map(cards.show, legal))
    assert [row["chance"] for row in rows[1:]] == sorted((row["chance"] for row in rows[1:]), reverse=True)
    for row in rows:
        assert row["ci_low"] < row["chance"] < row["ci_high"]
    assert "the others hold 5 and 5 cards; 28 cards that you didn't name left the game" in found["answer"]
    assert simcards.advise("maija", **DEFENCE, playouts=600, jobs=3).tables["advice"].to_dict("records") == rows


def test_a_chance_is_that_of_real_games_from_that_position():
    hand, rng, wins = cards.parse("7C AH 9S KD"), simcards.Rng(5), []
    view = sedma.position(hand, players=2)
    for _ in range(400):
        world = sedma.imagine(view, rng)
        world.play(cards.parse("AH"))
        while not world.over:
            world.play((sedma.greedy if world.seat == 0 else sedma.random)(world.view(), rng))
        wins.append(world.wins[0])
    advice = simcards.advise("sedma", hand, players=2, field="random", own="greedy").tables["advice"].set_index("move")
    assert advice.chance["AH"] == pytest.approx(sum(wins) / len(wins), abs=0.06)
    assert advice.chance["AH"] > 0.7


@pytest.mark.parametrize(
    ("face", "position", "made_up"),
    [
        (maija, DEFENCE | {"discards": "2H"}, lambda view: view.discards | view.trump_card),
        (sedma, {"hand": "7C AH 9S KD", "stock": 8, "players": 2, "played": "8H"}, lambda view: sum(view.played)),
    ],
)
def test_cards_that_were_not_given_are_dealt_afresh_for_each_playout(face, position, made_up):
    notes = Path("seen.txt").absolute()

    @face.policy(compiled=False)
    class spy:
        is_first = True

        def __call__(self, view, rng):
            if self.is_first and view.seat == 1:
                with notes.open("a") as file:
                    print(made_up(view), file=file)
            self.is_first = False
            return face.greedy(view, rng)

    simcards.advise(spy.game, **position, field=spy, playouts=30, jobs=1)
    seen = list(map(int, notes.read_text().split()))
    assert len(set(seen)) >= 30
    given = cards.parse(position.get("discards") or position["played"])
    assert [each for each in seen if not each & given] == []


def test_a_small_ending_is_exact_only_if_every_card_is_known(cli):
    ending = ["--hand", "QS 3S 10h", "--trump", "clubs", "--sizes", "3,3", "--stock", "0", "--format", "json"]
    found = cli("advise maija --known", "4S AH 2D", *ending).json
    assert [(row["move"], row["ci_low"], row["ci_high"]) for row in found["tables"]["advice"][:2]] == [
        ("3S QS", 1, 1),
        ("10H", 0, 0),
    ]
    assert found["lead"] == "Attack with 3S QS: it wins against perfect play."
    assert not cli("advise maija --playouts 50 --known", "1=4S AH", *ending).json["tables"]["advice"][0]["exact"]


def sedma_ending(hand, other):
    return {"hand": hand, "players": 2, "played": cards.above(cards.parse("6S")) & ~cards.parse(f"{hand} {other}")}


def test_a_guessed_score_varies_between_playouts_and_is_never_exact():
    ending = sedma_ending("AS KH", "10S KS")
    result = simcards.advise("sedma", **ending)
    assert "guess of the score" in result.lead
    assert "perfect play" not in result.answer
    assert not result.tables["advice"].exact.any()
    assert result.tables["advice"].chance.between(0.1, 0.9).all()
    assert simcards.advise("sedma", **ending, points="0,60").lead == "Every move loses against perfect play."


def test_an_order_of_play_that_was_not_given_is_made_up_afresh_each_time():
    played = "8C 8D 9C JC QC KC AS 10S"
    typed = dialogue_of(find_game("sedma")).read_position("7C AH 9S KD", 2, {}, played=played, points=[10, 10])
    draw = plausibly()
    views = [typed.fill(draw) for _ in range(200)]
    assert {sedma.recent(view, 1) for view in views} == set(cards.each(cards.parse(played)))
    assert {cards.count(view.leads & view.played[1]) for view in views} == {0, 1, 2, 3, 4}


def test_where_no_trick_is_continued_every_made_up_round_has_a_lead():
    view = sedma.position("7C AH", players=2, rules={"continuation": "never"})
    assert cards.count(view.leads) == 14


def test_of_moves_that_all_lose_a_solved_ending_the_advice_is_masters():
    ending = sedma_ending("7S KS", "7H 9D") | {"points": [10, 70]}
    advice = simcards.advise("sedma", **ending).tables["advice"]
    assert advice.chance.tolist() == [0, 0]
    assert advice.move[0] == cards.show(sedma.rated_moves(sedma.position(**ending))[0][0]) == "KS"


def test_a_score_of_nothing_is_no_guess():
    result = simcards.advise("sedma", **sedma_ending("AS AH 10C 10D", "AC AD 10H 10S"))
    assert result.tables["advice"].exact.all()
    assert "guess" not in result.lead


@pytest.mark.parametrize(
    ("played", "scores"),
    [
        ("AS 10S", {(20, 0)}),
        ("AS 10S AC 8C", {(30, 0), (20, 10), (10, 20)}),
        ("AS 10S 8D 8C", {(20, 0), (10, 10), (0, 20)}),
    ],
)
def test_every_possible_score_is_guessed_and_no_other(played, scores):
    typed, draw = dialogue_of(find_game("sedma")).read_position("7C AH 9S KD", 2, {}, played=played), plausibly()
    assert {typed.fill(draw).points[:2] for _ in range(200)} == scores
    assert typed.is_guessed == (len(scores) > 1)


@pytest.mark.parametrize(
    ("position", "is_exact"),
    [
        ({"trump": "clubs", "sizes": "3,3"}, True),
        ({"sizes": "3,3"}, False),
        ({"sizes": "3,3", "rules": {"trump": "marriage"}}, False),
        ({"sizes": "3,3", "rules": {"trump": "clubs"}}, True),
        ({"trump": "clubs", "known": "4S AH 2D"}, True),
        ({"trump": "clubs", "known": "4S AH"}, True),
        ({"trump": "clubs", "known": "4S"}, False),  # the other two may have left the game
    ],
)
def test_a_maija_ending_is_exact_only_if_trumps_and_sizes_are_given_or_forced(position, is_exact):
    ending = {"hand": "QS 3S 10H", "players": 2, "discards": cards.ALL ^ cards.parse("QS 3S 10H 4S AH 2D")}
    advice = simcards.advise("maija", **ending, **position, field="greedy", playouts=10).tables["advice"]
    assert set(advice.exact) == {is_exact}


def test_counts_that_leave_an_odd_number_of_discards_are_refused(cli):
    words = "advise maija --hand QS,3S,9H,4C,KD --trump clubs --stock 7 --field greedy --playouts 10 --sizes"
    code, _, err = cli(words, "5,5")
    assert code == 2
    assert "in pairs, but the hands, the table and the stock leave 35 gone" in err
    assert cli(words, "5,6").code == 0


def test_an_open_maija_that_was_not_named_may_be_in_any_hand():
    typed = dialogue.read_position("2H 3H 4H 9C KD", 4, {"open_maija": True}, stock=0, sizes="5,5,5,5")
    draw = plausibly()
    assert {typed.fill(draw).known.index(maija.MAIJA) for _ in range(40)} == {1, 2, 3}
    assert "Maija may be wherever the rules allow" in typed.assumed


@pytest.mark.parametrize(("game", "players"), [("maija", 2), ("maija", 4), ("sedma", 2), ("sedma", 3), ("sedma", 4)])
def test_no_position_of_a_real_game_is_refused_for_what_was_left_out(game, players):
    chance, read = random.Random(1), dialogue_of(find_game(game)).read_position
    for record in simcards.replay(game, "greedy", players=players, games=25):
        table, played = simcards.Table.from_record(record, moves=0), []
        for move in record["moves"]:
            view, seats = table.view(), [(table.seat + step) % players for step in range(players)]
            if game == "maija":
                needed = {"attack": view.table, "trump": cards.show(view.trump_card)}
                optional = {"sizes": [view.hand_sizes[seat] for seat in seats], "discards": view.discards}
            else:
                needed = {"trick": [card for card in played if cards.parse(card) & view.trick]}
                optional = {"points": [view.points[seat] for seat in seats], "played": sum(view.played)}
            given = {
                name: each for name, each in (optional | {"stock": view.stock_size}).items() if chance.random() < 0.5
            }
            assert read(view.hand, players, {}, **needed, **given).fill(plausibly()).hand == view.hand
            table.play(move["cards"])
            played += move["cards"]


def test_it_says_when_the_top_moves_are_too_close_to_call():
    close = simcards.advise("sedma", "8C 9C JC AH", trick="KS", players=2, field="greedy", playouts=100)
    assert "oo close to call" in close.lead
    assert close.tables["advice"].could_be_best.sum() > 1
    clear = simcards.advise("sedma", "AC AD 9C JC", trick="AS", players=2, field="greedy")
    assert clear.lead.startswith("Play an ace, for a chance of")
    assert list(clear.tables["advice"].could_be_best) == [True, True, False, False]


def test_a_game_without_a_master_is_advised_on_once_a_field_is_named(monkeypatch):
    game = find_game("sedma")
    monkeypatch.setitem(vars(game), "policies", [each for each in game.policies if each.name != "master"])
    with pytest.raises(InputError, match=r"has no master.*--field"):
        simcards.advise("sedma", "AC AD 9C JC", trick="AS", players=2)
    assert simcards.advise("sedma", "AC AD 9C JC", trick="AS", players=2, field="greedy").lead.startswith("Play an ace")


def test_of_very_many_moves_it_weighs_a_shortlist():
    hand = cards.HEARTS | cards.lowest_n(cards.CLUBS, 9)
    result = simcards.advise("maija", hand, players=2, trump="D", field="greedy", playouts=10)
    assert "that master considers" in result.answer
    assert 5 <= len(result.tables["advice"]) <= 80


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("maija --hand QS,QS", "QS twice"),
        ("maija --hand 1X", "not a card"),
        ("maija --hand 2C --attack 2C", "two places"),
        ("maija --hand 2C --attack 5H,6D", "one suit"),
        ("maija --hand 2C --stock 9", "drawn up to 5"),
        ("maija --hand 2C --stock many", "whole numbers"),
        ("maija --hand 2C --trump spades", "never trumps"),
        ("maija --hand 2C --sizes 1,0", "game is over"),
        ("maija --hand 2C --sizes 1,2 --players 3", "each seat"),
        ("maija --hand 2C --known 7=3C", "each seat"),
        ("maija --hand 2C --trick 3C", "has no --trick"),
        ("sedma --hand 2C", "not in this game's pack"),
        ("sedma --hand 7C,8C,9C,JC,QC", "more than 4"),
        ("sedma --hand 7C --players 2,3", "one size"),
        ("sedma --hand 7C --field greedy --field random", "one --field"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(cli, words, reason):
    code, out, err = cli(f"advise {words}")
    assert code == 2
    assert out == ""
    assert reason in err


@st.composite
def positions(draw):
    game = draw(st.sampled_from(["maija", "sedma"]))
    pack = iter(
        draw(
            st.permutations(
                list(cards.each(cards.ALL if game == "maija" else ~cards.below(sedma.SEVENS & cards.CLUBS)))
            )
        )
    )

    def some(most, among=cards.ALL):
        return list(itertools.islice((card for card in pack if card & among), draw(st.integers(0, most))))

    def maybe(values):
        return draw(st.none() | values)

    options = {"players": draw(st.integers(2, 4)), "stock": maybe(st.sampled_from([0, 1, 4, 12]))}
    if game == "sedma":
        options |= {
            "hand": some(4),
            "trick": some(5),
            "played": sum(some(20)),
            "rules": {"open_partners": draw(st.booleans())},
        }
        return game, options | {"points": maybe(st.sampled_from(["0,0", "10,30", "20,10,0"]))}
    rules = {"trump": draw(st.sampled_from(["turned", "marriage"])), "open_maija": draw(st.booleans())}
    rules |= {"stock": draw(st.booleans()), "maija_dealt": draw(st.booleans())}
    options |= {"hand": some(7), "known": {1: some(4)}, "discards": some(6), "attack": some(2, cards.SPADES)}
    return game, options | {"trump": maybe(st.sampled_from(["hearts", "5D"])), "rules": rules}


@settings(max_examples=150)
@given(positions())
def test_any_position_gets_advice_or_a_reason(position):
    game, options = position
    try:
        advice = simcards.advise(game, **options, field="random", playouts=10, jobs=1).tables["advice"]
    except InputError as error:
        assert re.search("can't arise|each seat", str(error))
    else:
        assert advice.chance.between(0, 1).all()


def test_a_sure_win_comes_first_and_is_called_so():
    result = simcards.advise("maija", "5C 6C 7C 8C 9C", trump="clubs", stock=0, sizes=[5, 5], field="random")
    assert result.answer.startswith("Attack with 5C 6C 7C 8C 9C: it is a sure win.")
    assert list(result.tables["advice"].sure_win) == [True] + [False] * 30


def test_advice_aims_at_the_stakes_of_a_match():
    ending = {"players": 2, "stock": 0, "points": [70, 0], "played": PACK & ~cards.parse("7H 9S 9H AS")}

    def chances(**match):
        advice = simcards.advise("sedma", "7H 9S", rules={"match": "stakes:2"}, **ending, **match).tables["advice"]
        return dict(zip(advice.move, advice.chance, strict=True))

    assert chances() == {"9S": 1, "7H": pytest.approx(0.75, abs=0.05)}
    assert chances(match_score="1,0") == {"9S": 1, "7H": 1}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"match_score": "10,0"}, "a game is one deal"),
        ({"match_score": "200,0", "rules": {"match": "points:200"}}, "won the match already"),
        ({"deals_played": 3, "rules": {"match": "deals:3"}}, "from 0 to 2"),
        ({"match_score": "1,0,1", "rules": {"match": "wins:3"}}, "a number for each"),
    ],
)
def test_a_match_that_cannot_be_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        simcards.advise("sedma", "7C AH 9S KD", players=2, **options)


@pytest.mark.parametrize("moves", [2, 10, 40])
def test_among_equal_moves_luck_seldom_makes_one_worse_or_overrules_the_favourite(moves):
    chance, sizes, trials = np.random.default_rng(1), np.full(256, 2), 200
    rounds = [
        [Estimate.of_ratio(chance.binomial(sizes, 0.6), sizes, sizes) for _ in range(moves)] for _ in range(trials)
    ]
    assert sum(not all(_could_be_best(each)) for each in rounds) / trials < 0.08
    assert sum(_clearly_best(each, favourite=1) != 1 for each in rounds) / trials < 0.12


def test_a_clearly_better_move_overrules_the_favourite():
    chance, sizes = np.random.default_rng(1), np.full(256, 8)
    chances = [Estimate.of_ratio(chance.binomial(sizes, rate), sizes, sizes) for rate in (0.5, 0.6, 0.7)]
    assert _clearly_best(chances, favourite=0) == 2


def test_going_out_comes_first_even_where_trumps_are_guessed():
    advice = simcards.advise("maija", "AC KC", stock=0, sizes=[2, 2], playouts=200).tables["advice"]
    assert advice.move[0] == "KC AC"
    assert advice.sure_win[0]
    assert advice.could_be_best.tolist() == (advice.chance == 1).tolist()


LAST_TRICKS = {"hand": "7H 9S", "stock": 0, "points": [70, 0], "played": PACK & ~cards.parse("7H 9S 9H AS")}


def test_a_match_that_is_decided_is_won_by_every_move():
    match = {"rules": {"match": "deals:3"}, "deals_played": 1, "match_score": [70, 20]}
    assert simcards.advise("sedma", **LAST_TRICKS, **match, players=2).tables["advice"].chance.tolist() == [1, 1]
    with pytest.raises(InputError, match="1 deal can't give that match score"):
        simcards.advise("sedma", **LAST_TRICKS, **match | {"match_score": [500, 20]}, players=2)


def test_a_stake_that_may_turn_on_an_empty_trick_is_not_exact():
    result = simcards.advise("sedma", **LAST_TRICKS, rules={"match": "stakes:3"}, players=2, playouts=20)
    assert "a side without points has won no trick" in result.answer
    assert not result.tables["advice"].exact.any()


def test_a_reason_states_what_the_playouts_found():
    advice = simcards.advise("sedma", "AC AD 9C JC", trick="AS", players=2, field="greedy").tables["advice"]
    assert advice.why[0] == advice.why[2]
    told = (
        r"An opponent takes points with this trick every time if you play a \w+, but . times in 10 if you play an ace"
    )
    assert re.match(f"{told}|Your side .* if you play an ace, but never if you play a ", advice.why[0])


def weighed(move, chance, share, wins_with_it):
    sizes = np.full(10, 100)
    return Weighed(
        move, Estimate.of_ratio(sizes * chance, sizes, sizes), np.eye(16)[1] * share, np.eye(16)[1] * wins_with_it
    )


@pytest.mark.parametrize(
    ("share", "wins_with_it", "told"),
    [
        (
            0.2,
            0.05,
            "The next player is out before your next turn 7 times in 10 if you attack with 9C, but 2 times in 10",
        ),
        (
            0.65,
            0.3,
            "No one thing stands out, but you win 20 more in 100 if you attack with 2C",
        ),  # it happens about as often
        (0.2, 0.2, "No one thing stands out"),  # it goes with winning
    ],
)
def test_a_reason_is_given_only_if_the_figures_bear_it_out(share, wins_with_it, told):
    view = maija.position("2C 9C", stock=0, sizes=[2, 1, 4], trump="hearts")
    better = weighed(cards.parse("2C"), 0.6, share, wins_with_it)
    worse = weighed(cards.parse("9C"), 0.4, 0.7, 0.35 if wins_with_it == 0.2 else 0.2)
    assert why_better(find_game("maija").setup(3), view, better, worse).startswith(told)


def test_going_out_is_the_reason_for_a_move_that_goes_out():
    whys = simcards.advise("maija", "2H 3H", trump="clubs", stock=0, sizes="2,4").tables["advice"].why
    assert whys[1].startswith("You go out at once every time if you attack with 2H 3H, but never if")


def test_a_guessed_score_is_not_shown_as_a_fact():
    position = {"players": 2, "stock": 0, "playouts": 20}
    assert "Points:" not in simcards.advise("sedma", "7 A", **position).answer
    assert "Points: 30 for you" in simcards.advise("sedma", "7 A", points=[30, 30], **position).answer


def test_advice_names_the_tip_that_it_follows_and_no_card_that_was_made_up():
    answer = simcards.advise("sedma", "7 A 9 K", trick="A", players=2).answer
    assert 'The tip "never play a seven' in answer
    assert "last of them" not in simcards.advise("maija", **DEFENCE, playouts=20).answer


def test_a_position_is_taken_as_it_is_typed_at_a_table(cli):
    plain = cli("advise maija --hand QS,3S,9H --attack 5H --trump diamonds --stock 0 --sizes 3,4 --playouts 50")
    typed = cli("advise maija --hand Q♠3♠ hertta 9 --attack ♥5 --trump káry --stock 0 --sizes 3 4 --playouts 50")
    assert typed == plain
    out = cli("advise --hand 7 7 A K sedma --trick A 8 --points 20:10 --stock 8 --playouts 50").out
    assert sorted(re.findall(r"^play an? (\w+) +\d", out, re.MULTILINE)) == ["ace", "king", "seven"]
    assert "a fifth seven" in cli("advise sedma --hand 7 7 7 7 --trick 7").err


def test_without_a_hand_it_asks_and_asks_again_after_a_mistake(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("7 A 9 K\n2\nbanana\nA\n\n"))
    asked = cli("advise sedma --playouts 50")
    assert "'banana' is not a card" in asked.err
    assert asked.out == cli("advise sedma --hand 7 A 9 K --players 2 --trick A --playouts 50").out
    monkeypatch.setattr(sys, "stdin", io.StringIO(""))
    assert cli("advise sedma").code == 2
