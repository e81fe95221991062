"""Beliefs, the outlook in a match, and `grandmaster`, which uses both."""

import functools

import numpy as np
import pytest
from test_search import (
    MAIJA,
    SEDMA,
    after,
    all_moves,
    both_games,
    brute_force,
    every_setup,
    maija_endgames,
    positions,
    sedma_endgames,
    view_of,
)

import simcards
from simcards import cards, maija, sedma
from simcards.ai.beliefs import EVEN, Piles, make_believe
from simcards.ai.lookahead import SURE
from simcards.core.game import FINISHED, PLAYING
from simcards.core.streams import Rng, stream
from simcards.games import beliefs_of
from simcards.games.sedma.moves import sides_with_tricks
from simcards.games.sedma.outlook import outlook, reward
from simcards.jit.compiler import compile_entry
from simcards.jit.entries import words_of
from simcards.jit.snapshot import take_snapshot
from simcards.jit.structs import scratch
from simcards.players.compiled import CompiledPlayer
from simcards.players.entrant import Entrant
from simcards.players.weights import beliefs_about, masters_weights
from simcards.run.playouts import imagined_state, solve
from simcards.table.playthrough import Playthrough

view_for = believe = None  # filled in when `believe_into` is compiled


def believe_into(state, imagined, rng, forgotten, address):
    piles = scratch(Piles)
    piles.loose, piles.is_forgetful = forgotten, forgotten != 0
    believe(view_for(state, state.seat), rng, piles, address, imagined)
    return 0


@functools.cache
def believing(game):
    snapshot = take_snapshot(believe_into, view_for=game.view, believe=make_believe(beliefs_of(game)))
    return compile_entry(snapshot, (game.state_class, game.state_class, Rng, int, int), "a test")


def believed(setup, state, key, forgotten=cards.NONE, is_even=False):
    game, imagined = setup.game, words_of(setup.new_state())
    address = EVEN if is_even else masters_weights(setup).beliefs.ctypes.data
    believing(game)(words_of(state), imagined, words_of(stream(key)), forgotten, address)
    return game.state_class.unpack(imagined)


@every_setup
def test_a_believed_table_gives_back_the_view(setup):
    for key, state in enumerate(positions(setup)[::3]):
        assert view_of(setup.game, believed(setup, state, key)) == view_of(setup.game, state)


@every_setup
def test_forgotten_cards_move_but_counts_points_and_named_cards_stay(setup):
    game, moved = setup.game, 0
    for key, state in enumerate(positions(setup)[::3]):
        view = view_of(game, state)
        gone = view.discards if game is MAIJA else sum(view.played) & ~view.trick
        forgotten = gone & ~cards.lowest(gone) & ~getattr(view, "trump_card", 0)
        imagined = believed(setup, state, key, forgotten)
        other = view_of(game, imagined)
        now_gone = other.discards if game is MAIJA else sum(other.played) & ~other.trick
        moved += now_gone != gone
        assert (other.hand, other.stock_size) == (view.hand, view.stock_size)
        assert cards.count(now_gone) == cards.count(gone)
        assert now_gone & cards.lowest(gone) == cards.lowest(gone)
        assert list(map(cards.count, imagined.hands)) == list(map(cards.count, state.hands))
        assert not now_gone & sum(imagined.hands)
        if game is SEDMA:
            assert cards.count(now_gone & sedma.POINT_CARDS) == cards.count(gone & sedma.POINT_CARDS)
            assert all(sedma.recent(other, seat) & ~other.played[seat] == 0 for seat in range(4))
        else:
            assert not now_gone & maija.MAIJA
    assert moved


@pytest.mark.parametrize(
    ("setup", "hoarded"), [(MAIJA.setup(3), lambda view: view.trumps), (SEDMA.setup(2), lambda view: sedma.SEVENS)]
)
def test_beliefs_know_that_masters_hoard_their_best_cards(setup, hoarded):
    held = np.zeros(3)
    for number in range(150):
        table = Playthrough(setup, 2, number)
        while len(table.moves) < 16 and not table.over:
            table.play(table.ask("master"))
        view = table.view()
        for index, state in enumerate(
            [table.state, *(believed(setup, table.state, number, is_even=even) for even in (False, True))]
        ):
            held[index] += cards.count(sum(state.hands) & ~view.hand & hoarded(view))
    real, by_belief, evenly = held
    assert abs(by_belief - real) < (real - evenly) / 2


def test_beliefs_know_that_a_master_who_gave_up_a_trick_with_points_had_no_seven():
    setup, sevens = SEDMA.setup(4), np.zeros(3)
    for number in range(600):
        table, leader, theirs = Playthrough(setup, 2, number), 0, 0
        while not table.over:
            view = table.view()
            if not view.trick:
                if view.points[leader ^ 1] > theirs and not view.stock_size and cards.count(view.hand) in (2, 3):
                    imagined = (believed(setup, table.state, number, is_even=even) for even in (False, True))
                    sevens += [cards.count(each.hands[leader] & sedma.SEVENS) for each in (table.state, *imagined)]
                leader, theirs = view.seat, view.points[view.seat ^ 1]
            table.play(table.ask("master"))
    real, by_belief, evenly = sevens
    assert abs(by_belief - real) < (evenly - real) / 2


@pytest.mark.parametrize(
    ("name", "values", "is_known"),
    [("master", {}, True), ("grandmaster", {}, True), ("master", {"count_cards": False}, False), ("expert", {}, False)],
)
def test_only_those_who_play_as_master_are_believed_to(name, values, is_known):
    entrant = Entrant.of(MAIJA.built_in(name).using(**values))
    assert (beliefs_about(entrant, MAIJA.setup()) is not None) == is_known


# Matches


def finished(match, score, points, deals_played=0):
    state = SEDMA.setup(2, {"match": match}).new_state()
    state.match_score[:2], state.points[:2], state.deals_played = score, points, deals_played
    state.end, state.takers = FINISHED, 0b11
    return state


def test_a_deal_that_ends_the_match_is_worth_its_result_whoever_won_the_deal():
    state = finished("deals:3", (120, 60), (30, 60), deals_played=2)
    assert (outlook(state, 0), outlook(state, 1)) == (SURE, 0)


def test_every_point_counts_in_a_long_match():
    states = [finished("deals:10", (0, 0), (own, 90 - own)) for own in range(0, 100, 10)]
    rewards = [reward(state, 0) for state in states]
    assert rewards == sorted(set(rewards))
    assert (rewards[0], rewards[-1]) == (0, 1)
    assert [outlook(state, 0) + outlook(state, 1) for state in states] == [SURE] * 10


def test_the_outlook_in_a_race_for_wins_is_near_that_of_tossing_coins():
    assert outlook(finished("wins:2", (0, 0), (50, 40)), 0) / SURE == pytest.approx(3 / 4, abs=0.025)
    assert outlook(finished("wins:4", (0, 0), (50, 40)), 0) / SURE == pytest.approx(21 / 32, abs=0.025)


@pytest.mark.parametrize("setup", [SEDMA.setup(3), SEDMA.setup(4)])
def test_a_view_tells_which_sides_have_won_a_trick(setup):
    assert all(sides_with_tricks(view_of(SEDMA, state)) == state.takers for state in positions(setup, 16))


def test_endings_are_solved_for_the_match():
    states = [state for state in positions(SEDMA.setup(2, {"match": "points:200"}), 2) if state.drawn == 32]

    def value(state, seat):
        if state.end != PLAYING:
            return outlook(state, seat)
        choose = max if state.seat == seat else min
        return choose(value(after(SEDMA, state, move), seat) for move in all_moves(SEDMA, state))

    for state in states:
        view, moves = view_of(SEDMA, state), all_moves(SEDMA, state)
        state = imagined_state(SEDMA, view)
        expected = [value(after(SEDMA, state, move), state.seat) / SURE for move in moves]
        assert solve(SEDMA, view, moves) == pytest.approx(expected, abs=2 / SURE)
    assert len(states) > 20


@pytest.mark.parametrize("players", [2, 4])
def test_master_fights_for_points_in_a_match(players):
    for_the_deal = masters_weights(SEDMA.setup(players)).as_policy()
    result = simcards.compare("sedma", "master", for_the_deal, players=players, rules={"match": "deals:10"}, games=2000)
    assert result.tables["effects"].ci_low[0] > 0.05


# grandmaster


@functools.cache
def grandmaster(game):
    return CompiledPlayer(game, Entrant.of(game.built_in("grandmaster").using(playouts=4)))


@both_games
def test_it_plays_endings_perfectly(game):
    for state in maija_endgames(30) if game is MAIJA else sedma_endgames():
        value = brute_force(game, state.seat)
        best = max(value(after(game, state, move)) for move in all_moves(game, state))
        assert value(after(game, state, grandmaster(game).choose(state, stream(1)))) == best


@every_setup
def test_hidden_cards_have_no_bearing_on_its_move(setup):
    player = grandmaster(setup.game)
    for key, state in enumerate(positions(setup)[::7]):
        assert player.choose(believed(setup, state, key), stream(key)) == player.choose(state, stream(key))


def test_it_beats_master():
    effects = simcards.compare("maija", "grandmaster:playouts=30", "master", games=1200).tables["effects"]
    assert effects.ci_low[0] > 0


def test_it_beats_master_in_paired_sedma():
    effects = simcards.compare("sedma", "grandmaster:playouts=30", "master", games=8000).tables["effects"]
    assert effects.ci_low[0] > 0
