"""Sedma, one worked position for each rule and option."""

from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.sedma import deck as pack
from tables import SEDMA_RULES, NamedTable, mask, named, repeatable

import simcards
from simcards import sedma
from simcards.core.streams import stream

STOP = ""
LEADER, SECOND, THIRD, FOURTH = "AC AD 7C 9C", "AH 7D 10C JC", "KC KD 10D 9D", "QC QD 7H JD"
NINES, KINGS, QUEENS, JACKS = "9C 9D 9H 9S", "KC KD KH KS", "QC QD QH QS", "JC JD JH JS"


def deal(*hands, top="", **rules):
    table = NamedTable("sedma", len(hands), rules)
    return table.deal(table.stacked(hands, top))


def play(table, moves):
    """One card a move, and a dash to stop."""
    return table.play(*(move.strip("-") for move in moves.split()))


def play_tricks(table, tricks):
    """Plays a deal of one-round tricks, each written as its cards by seat, with a deck that allows just that."""
    rounds = [trick.split() for trick in tricks.split(",")]
    leader, moves, drawn = table.upcoming.opener, [], []
    for number, trick in enumerate(rounds):
        order = [(leader + step) % len(trick) for step in table.seats]
        moves += [trick[seat] for seat in order]
        leader = [seat for seat in order if trick[seat][:-1] in (trick[leader][:-1], "7")][-1]
        if number + 4 < len(rounds):
            drawn += [rounds[number + 4][(leader + step) % len(trick)] for step in table.seats]
    hands = [" ".join(trick[seat] for trick in rounds[:4]) for seat in table.seats]
    return table.deal(table.stacked(hands, " ".join(drawn))).play(*moves)


# Whole deals for `play_tricks`, opened by seat 0.
EVERY_TRICK = (
    "7C 8C 8D 8H, 7D 9C 9D 9H, 7H JC JD JH, 7S QC QD QH, 8S KC KD KH, 9S AC AD AH, JS 10C 10D 10H, QS KS AS 10S"
)
EVERY_POINT = (
    "8C 8D 9C 9D, 7C JC JD JH, 7D QC QD QH, 7H KC KD KH, 7S AC AD AH, 8H 10C 10D 10H, 8S AS 10S 9H, 9S JS QS KS"
)
# Three players: the first two, or all three, finish level.
TWO_LEVEL = "7C AC AD, 9C AH AS, JC 7D 10C, 10D QC 10H, 10S KC JD, 8H 8S 7H, 9D 9H 7S, QD QH 9S, KD KH JH, KS JS QS"
ALL_LEVEL = "AC AD 7C, 7D 9C AH, AS 10C JC, 10D 10H QC, JD 7H 10S, 9D 8S 8H, 9H 9S KC, JH JS KD, QD QH KH, QS KS 7S"


@pytest.mark.parametrize(("players", "stock"), [(2, 24), (3, 18), (4, 16)])
def test_the_deal(players, stock):
    view = deal(*[LEADER, SECOND, THIRD, FOURTH][:players]).view
    assert view.seat == 0
    assert view.hand == mask(LEADER)
    assert view.stock_size == stock
    assert bool(sedma.unseen(view) & mask("8C 8D")) == (players != 3)


@pytest.mark.parametrize(
    ("moves", "holder"), [("AC JC KC QC", 0), ("AC AH KC QC", 1), ("AC 7D KC QC", 1), ("AC AH KC 7H", 3)]
)
def test_the_last_card_of_the_led_rank_or_seven_holds_the_trick(moves, holder):
    assert play(deal(LEADER, SECOND, THIRD, FOURTH), moves).view.holder == holder


@pytest.mark.parametrize(("reply", "holder"), [("AH", 0), ("7D", 1)])
def test_a_led_seven_is_taken_only_by_a_seven(reply, holder):
    assert deal(LEADER, SECOND).play("7C", reply).view.holder == holder


def test_the_leader_may_continue_with_a_taking_card_and_everybody_plays_again():
    table = play(deal(LEADER, SECOND), "AC AH")
    assert sorted(sedma.legal_moves(table.view)) == [sedma.STOP, mask("7C"), mask("AD")]
    view = table.play("7C").view
    assert view.seat == 1
    assert view.holder == 0
    assert view.trick == mask("AC AH 7C")
    assert not view.can_stop


def test_stopping_gives_the_holder_the_points_and_the_lead():
    view = play(deal(LEADER, SECOND), "AC AH -").view
    assert view.seat == 1
    assert view.trick == 0
    assert view.points == (0, 20, 0, 0)


def test_a_leader_with_no_taking_card_has_no_move():
    view = play(deal(THIRD, SECOND), "10D 10C").view
    assert view.seat == 1
    assert view.trick == 0
    assert view.points == (0, 20, 0, 0)


@pytest.mark.parametrize(
    ("moves", "move", "words"),
    [
        ("", "KS", "KS is not in seat 0's hand"),
        ("", "AC AD", "one card, not 2"),
        ("", STOP, "a card must be played"),
        ("AC", STOP, "only the leader may stop"),
        ("AC AH", "9C", "9C doesn't take: the leader continues only with the led rank or a seven"),
    ],
)
def test_illegal_moves_are_explained(moves, move, words):
    assert words in play(deal(LEADER, SECOND), moves).objection(move)


@pytest.mark.parametrize(
    ("rules", "offered"),
    [
        ({"continuation": "always"}, [True, True, True]),
        ({"continuation": "behind"}, [False, True, False]),
        ({"continuation": "behind", "pairs": False}, [False, True, True]),
        ({"continuation": "never"}, [False, False, False]),
    ],
)
def test_continuation_when_the_leader_an_opponent_or_the_seat_opposite_holds_the_trick(rules, offered):
    tricks = ["9C JC KC QC", "9C 7D KC QC", "9C JC 9D QC"]
    assert [play(deal(LEADER, SECOND, THIRD, FOURTH, **rules), trick).view.can_stop for trick in tricks] == offered


def test_players_draw_one_at_a_time_from_the_winner_on():
    table = play(deal(LEADER, SECOND, THIRD, top="8H 8S 9H 9S JH JS"), "AC AH KC AD 7D KD -")
    assert table.hands == [{"7C", "9C", "9H", "JS"}, {"10C", "JC", "8H", "9S"}, {"10D", "9D", "8S", "JH"}]


@pytest.mark.parametrize(("pairs", "points"), [(True, (10, 0, 10, 0)), (False, (0, 0, 10, 0))])
def test_partners_share_their_points(pairs, points):
    assert play(deal(LEADER, SECOND, THIRD, FOURTH, pairs=pairs), "9C 10C 9D QC -").view.points == points


@pytest.mark.parametrize(
    ("tricks", "points", "stakes", "scores"),
    [
        (EVERY_TRICK, [90, 0, 90, 0], [3, 0, 3, 0], [1, 0, 1, 0]),
        (EVERY_POINT, [90, 0, 90, 0], [2, 0, 2, 0], [1, 0, 1, 0]),
        (TWO_LEVEL, [40, 40, 10], [1, 1, 0], [Fraction(1, 2), Fraction(1, 2), 0]),
        (ALL_LEVEL, [30, 30, 30], [0, 0, 0], [Fraction(1, 3)] * 3),
    ],
    ids=["every trick", "every point", "two level", "all level"],
)
def test_points_stakes_and_shares(tricks, points, stakes, scores):
    table = play_tricks(NamedTable("sedma", len(points), {"continuation": "never"}), tricks)
    assert table.end == "finished"
    assert table.result == {"points": points, "stakes": stakes}
    assert table.settle() == scores


@pytest.mark.parametrize(
    ("pairs", "points", "stakes"), [(True, [94, 0, 94, 0], [4, 0, 4, 0]), (False, [90, 0, 0, 0], [1, 0, 0, 0])]
)
def test_four_of_a_rank_from_one_player_burn_at_once(pairs, points, stakes):
    table = play(deal(NINES, KINGS, QUEENS, JACKS, pairs=pairs), "9C KC QC JC 9D KD QD JD 9H KH QH JH 9S")
    assert table.end == "burn"
    assert table.result == {"points": points, "stakes": stakes}


def test_a_follower_can_burn_with_a_rank_that_does_not_take_and_wipes_out_earlier_points():
    table = deal("AC 9C 9D 9H", "10C KC KD KH", top="7C KS")
    play(table, "AC 10C 9C KC 9D KD 9H KH 7C")
    assert table.end is None
    assert table.view.points[0] == 20
    assert table.play("KS").end == "burn"
    assert table.result["points"] == [0, 90]
    assert table.settle() == [0, 1]


@pytest.mark.parametrize(("hand", "end"), [("7C 7D 7H 7S", "burn"), ("9C 9D 9H 7S", None)])
def test_four_sevens_burn_but_a_seven_stands_in_for_nothing(hand, end):
    first, second, third, fourth = hand.split()
    assert deal(hand, KINGS).play(first, "KC", second, "KD", third, "KH", fourth).end == end


def test_four_of_a_rank_over_two_tricks_do_not_burn():
    assert play(deal(NINES, KINGS), "9C KC - 9D KD 9H KH 9S").end is None


@pytest.mark.parametrize("burn", ["player", "side", "in-a-row", "off"])
@pytest.mark.parametrize(
    ("hands", "moves", "burner", "readings"),
    [
        ((NINES, KINGS, QUEENS, JACKS), "9C KC QC JC 9D KD QD JD 9H KH QH JH 9S", 0, ["player", "side"]),
        (("9C 9D QC QD", KINGS, "9H 9S QH QS", JACKS), "9C KC 9H JC 9D KD 9S", 0, ["side"]),
        (("9C KC QC JC", "9D KD QD JD", "9H KH QH JH", "9S KS QS JS"), "9C 9D 9H 9S", 1, ["in-a-row"]),
        (("9C KC QC JC", "9D KD QD JD", "9H KH QH JH", "9S KS QS JS"), "9C 9D 9H KS", None, []),
        (("9C 7C QC JC", "9D KD QD JD", "9H KH QH JH", "9S KS QS JS"), "9C 9D 9H KS 7C KD KH 9S", None, []),
    ],
    ids=["one player", "partners", "round the table", "three only", "interrupted"],
)
def test_readings_of_the_burn(burn, hands, moves, burner, readings):
    table = play(deal(*hands, burn=burn), moves)
    assert table.end == ("burn" if burn in readings else None)
    if table.end:
        assert table.result["points"][burner] == 94


def test_a_row_may_run_over_two_rounds():
    table = play(deal("7C 7D 9C 9D", "7H 7S KC KD", burn="in-a-row"), "9C 7H 7C 7S 7D")
    assert table.end == "burn"
    assert table.result["points"] == [90, 0]


def win_by_burning(table, winner):
    """Two players, of whom the winner has all the kings."""
    hands = ["9C 9D 9H 7C", "9C 9D 9H 7C"]
    hands[winner] = KINGS
    table.deal(table.stacked(hands))
    while not table.end:
        hand = table.hands[table.turn]
        table.play([max(hand)])
    return table.settle()


@pytest.mark.parametrize(
    ("match", "winners", "scores"),
    [
        ("deal", [1], [0, 1]),
        ("deals:3", [0, 0, 1], [1, 0]),
        ("deals:2", [0, 1], [Fraction(1, 2)] * 2),
        ("points:50", [1], [0, 1]),
        ("points:180", [0, 1, 1], [0, 1]),
        ("points:181", [0, 1, 1, 1], [0, 1]),
        ("wins:2", [1, 0, 0], [1, 0]),
        ("stakes:3", [0, 1, 0, 1, 1], [0, 1]),
    ],
)
def test_a_match_ends_when_its_target_is_reached(match, winners, scores):
    table = NamedTable("sedma", 2, {"match": match})
    assert [win_by_burning(table, winner) for winner in winners] == [*[None] * (len(winners) - 1), scores]


@pytest.mark.parametrize(
    ("match", "totals"), [("points:40", (40, 40, 10, 0)), ("stakes:1", (1, 1, 0, 0)), ("wins:1", (0.5, 0.5, 0, 0))]
)
def test_a_match_goes_on_while_the_top_is_shared(match, totals):
    table = play_tricks(NamedTable("sedma", 3, {"continuation": "never", "match": match}), TWO_LEVEL)
    assert table.settle() is None
    view = table.deal(pack(3)).view
    assert view.match_score == totals
    assert view.deals_played == 1
    assert view.seat == 1


@pytest.mark.parametrize(("pairs", "opener"), [(True, 2), (False, 0)])
def test_the_next_winner_clockwise_opens_and_the_last_opener_comes_last(pairs, opener):
    table = play_tricks(
        NamedTable("sedma", 4, {"continuation": "never", "match": "deals:2", "pairs": pairs}), EVERY_TRICK
    )
    table.settle()
    assert table.deal(pack(4)).turn == opener


def test_seats_take_turns_to_open_whoever_wins():
    table = NamedTable("sedma", 2, {"match": "deals:9", "next_opener": "rotate"})
    openers = [(win_by_burning(table, 0), table.upcoming.opener)[1] for _ in range(3)]
    assert openers == [1, 0, 1]


def test_without_the_last_trick_there_are_eighty_points():
    rules = {"continuation": "never", "last_trick": "off"}
    assert play_tricks(NamedTable("sedma", 4, rules), EVERY_POINT).result == {
        "points": [80, 0] * 2,
        "stakes": [2, 0] * 2,
    }
    for players, burn in ((2, 80), (4, 84)):
        tables = simcards.simulate(
            "sedma", "greedy", players=players, rules={"last_trick": "off", "burn": "in-a-row"}, games=3000
        ).tables
        rates = tables["points"].query("side == 0").set_index("points").rate
        assert rates.index[-1] == burn
        assert rates[burn] > 0
        assert rates[40] > 0
        assert tables["seats"].win_rate[0] == pytest.approx(rates[rates.index > 40].sum() + rates[40] / 2)


def test_open_partners_change_only_what_is_seen():
    rules = {"open_partners": True}
    open_, closed = (
        simcards.simulate("sedma", "expert", rules=each, games=500).tables["seats"] for each in (rules, {})
    )
    assert open_.win_rate.equals(closed.win_rate)
    table = simcards.Table("sedma", rules=rules)
    assert sedma.imagine(table.view(), stream(1)).view(2).hand == table.view(2).hand
    assert f"Seat 2: {' '.join(table.record()['hands'][2])}" in table.narrate(seat=0, symbols=False)
    assert "Seat 1: 4 cards" in table.narrate(seat=0)
    assert sedma.position("7C 8C 9C AC", "AS KD", partner_hand="7D 7H 7S", rules=rules).partner_hand == mask("7D 7H 7S")


def test_a_new_game_forgets_the_last_match():
    table = NamedTable("sedma", 2, {"match": "wins:2"})
    win_by_burning(table, 1)
    state, _ = table.table.settled()
    assert state.opener == 1
    assert state.deals_played == 1
    assert any(state.match_score)
    table.setup.game.engine.begin_game(state)
    assert state.opener == 0
    assert state.deals_played == 0
    assert not any(state.match_score)


@pytest.mark.parametrize(
    ("moves", "choice"),
    [
        ("", "AC"),  # its longest rank
        ("AC", "AH"),  # the led rank before a seven
        ("9C", "JC"),  # no seven for a trick without points
        ("AC JC", "10D"),  # points for its partner
        ("AC JC 10D", "7H"),
        ("AC JC 10D 7H", "AD"),
        ("AC JC 10D QC", STOP),
        ("9C 7D KC QC", STOP),
    ],
)
def test_greedy(moves, choice):
    assert play(deal(LEADER, SECOND, THIRD, FOURTH), moves).choice(sedma.greedy) == set(choice.split())


@pytest.mark.parametrize("moves", ["", "AC AH"])
def test_random_gives_every_legal_move_the_same_chance(moves):
    view, rng = play(deal(LEADER, SECOND), moves).view, stream(1)
    shares = {move: count / 2000 for move, count in Counter(sedma.random(view, rng) for _ in range(2000)).items()}
    legal = sedma.legal_moves(view)
    assert shares == pytest.approx(dict.fromkeys(legal, 1 / len(legal)), abs=0.04)


@settings(repeatable, max_examples=80)
@given(st.integers(2, 4), st.sampled_from(SEDMA_RULES), st.integers(0, 2**32))
def test_cards_are_conserved_hands_stay_level_and_a_deal_has_all_its_points(players, rules, seed):
    table, rng = NamedTable("sedma", players, rules), stream(seed)
    deck = table.shuffled(seed)
    table.deal(deck)
    while not table.end:
        view, hands = table.play(table.choice(sedma.random, rng)).view, table.hands
        seen = [card for cards in (*hands, *map(named, view.played)) for card in cards]
        assert sorted(seen + deck[len(deck) - view.stock_size :]) == sorted(pack(players))
        if not view.trick:
            assert len({len(hand) for hand in hands}) == 1
            assert len(hands[0]) == 4 or not view.stock_size
    sides, total = table.setup.sides, 80 if rules.get("last_trick") == "off" else 90
    assert sum(table.result["points"][:sides]) == total + 4 * (table.end == "burn" and sides < players)
    assert sum(table.deal_scores[:sides]) == 1


def test_an_objection_can_be_addressed_to_the_player():
    table = deal(LEADER, SECOND)
    assert table.objection("AH") == "AH is not in seat 0's hand"
    assert table.objection("AH", owner="your") == "AH is not in your hand"
