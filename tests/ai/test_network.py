"""The network: its features, its gradient, and its two forms."""

import importlib.util
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import simcards
from simcards.ai import gradients
from simcards.ai import network as playing
from simcards.ai.beliefs import PLACES, Piles
from simcards.ai.perception import OUTPUT_ROW, Choices, RowAllocator, actor_size
from simcards.ai.weights_file import read_file, read_shipped
from simcards.commands.check import every_setup
from simcards.games import beliefs_of, find_game, learner_of, perception_of
from simcards.jit.snapshot import digest
from simcards.jit.vectors import LANES
from simcards.players.weights import Weights, masters_weights, read_weights
from simcards.table.playthrough import Playthrough

GAMES = ["maija", "sedma"]


def positions(setups):
    """Of games between random players, whose moves never change."""
    for setup in setups:
        table = Playthrough(setup, 1, 0)
        while not table.over:
            yield table
            table.play(table.ask("random"))


def with_idle_twins(tables):
    """Random players never come near a stalemate, so each Maija position is also given as if they had."""
    for table in tables:
        yield table
        if hasattr(table.state, "idle"):
            twin = table.copy()
            twin.state.idle = 50
            yield twin


def rows_of(describe, *arguments):
    features = gradients.FeatureList()
    describe(*arguments, features)
    return features.rows[: features.count]


def perceived(table, perception=None, is_earlier=False):
    """Under habits that are drawn as in training."""
    perception, view, choices = perception or perception_of(table.setup.game), table.view(), Choices()
    habits = perception.random_habits(simcards.Rng(view.hand))
    if is_earlier and "signals" in habits._fields:
        habits = habits._replace(signals=False)
    perception.propose(view, habits, choices)
    seen = view, perception.look(view, habits)
    moves = {move: rows_of(perception.describe_move, *seen, move) for move in choices.moves[: choices.count]}
    assert len(moves) == choices.count
    return rows_of(perception.describe_view, *seen), moves, rows_of(perception.describe_hidden, table.state, *seen)


def signature(game, rules, actor_rows):
    """Returns the digest of the features of a layout that had only so many of the actor's rows."""
    added, found = perception_of(game).ACTOR_ROWS - actor_rows, []

    def kept(rows):
        return [row for row in rows if row < actor_rows]

    setups = [*map(game.setup, game.table_sizes), *(game.setup(4, each) for each in rules)]
    knows_idling = actor_rows > getattr(perception_of(game), "STIRRING", 0)
    tables = with_idle_twins(positions(setups)) if knows_idling else positions(setups)
    for seen, moves, hidden in (perceived(table, is_earlier=added > 0) for table in tables):
        found.append((kept(seen), {move: kept(rows) for move, rows in moves.items()}, [row - added for row in hidden]))
    return digest(found)


SEDMAS_RULES = [
    {"open_partners": True},
    {"continuation": "behind", "burn": "side", "last_trick": "off", "match": "points:120"},
    {"match": "stakes:3"},
    {"match": "deals:3"},
]


@pytest.mark.parametrize(("game", "rules"), [("maija", [{"trump": "marriage"}]), ("sedma", SEDMAS_RULES)])
def test_the_signature_in_weights_files_is_that_of_the_features(game, rules):
    game = find_game(game)
    perception = perception_of(game)
    assert signature(game, rules, perception.ACTOR_ROWS) == perception.SIGNATURE
    for earlier, actor_rows in perception.EARLIER_LAYOUTS.items():
        assert signature(game, rules[:1], actor_rows) == earlier


def believed_rows(table, is_forgetful):
    """The rows that the real piles pick, for each pile."""
    beliefs, view, piles = beliefs_of(table.setup.game), table.view(), Piles()
    piles.is_forgetful = is_forgetful
    piles.loose = beliefs.unseen(view) | beliefs.forgotten(view, simcards.Rng(view.hand)) * is_forgetful
    beliefs.gather(view, table.state, piles)
    return [rows_of(beliefs.describe_pile, view, piles, place, simcards.cards.ALL) for place in range(PLACES)]


@pytest.mark.parametrize(("game", "stored"), [("maija", "50f782936b0b29b0f6ba"), ("sedma", "906c12c0755a617ba1fb")])
def test_beliefs_keep_the_features_that_stored_players_learned_them_on(game, stored):
    game = find_game(game)
    tables = positions(map(game.setup, game.table_sizes))
    piles = [pile for table in tables for is_forgetful in (0, 1) for pile in believed_rows(table, is_forgetful)]
    assert {row for pile in piles for row in pile} <= set(range(beliefs_of(game).BELIEF_ROWS))
    assert digest(piles) == stored


@pytest.mark.parametrize("game", GAMES)
def test_under_every_rule_candidates_are_legal_and_features_are_rows_of_their_network(game):
    perception = perception_of(find_game(game))
    for table in with_idle_twins(positions(every_setup(find_game(game)))):
        seen, moves, hidden = perceived(table)
        for move, rows in moves.items():
            table.copy().play(move)
            assert min(seen + rows) > OUTPUT_ROW
            assert max(seen + rows) < perception.ACTOR_ROWS
        assert moves
        assert [row for row in hidden if not perception.ACTOR_ROWS <= row < perception.CRITIC_ROWS] == []


@pytest.mark.parametrize("game", GAMES)
def test_no_feature_runs_into_the_rows_of_the_next_group(game, monkeypatch):
    """With the groups set far apart, each row shows which group it was meant for."""
    sizes, apart = {}, 10_000

    def take(rows, count):
        rows.count += apart
        sizes[rows.count // apart] = count
        return rows.count // apart * apart

    monkeypatch.setattr(RowAllocator, "take", take)
    spec = perception_of(find_game(game)).__spec__
    spec.loader.exec_module(spaced := importlib.util.module_from_spec(spec))
    used = set()
    for table in with_idle_twins(positions(every_setup(find_game(game)))):
        seen, moves, hidden = perceived(table, spaced)
        used.update(seen, hidden, *moves.values())
    assert [row for row in used if row % apart >= sizes[row // apart]] == []
    assert {row // apart for row in used} == set(sizes)


def test_the_gradient_is_the_outputs_slope():
    weights, features = np.random.default_rng(1).normal(0, 0.3, 24 * LANES), gradients.FeatureList()
    features.count, features.rows[:3] = 3, [18, 21, 21]

    def total():
        return gradients.summed(weights, features, np.zeros(LANES))

    found = np.zeros(len(weights), np.int32)
    gradients.spread(found, features, gradients.backward(weights, found, total(), 2.0))
    slopes, before = [], gradients.output(weights, total())
    for index in range(len(weights)):
        weights[index] += 1e-6
        slopes.append(2 * (gradients.output(weights, total()) - before) / 1e-6)
        weights[index] -= 1e-6
    assert np.count_nonzero(found) > 500
    assert found / gradients.GRADIENT_ONE == pytest.approx(slopes, abs=1e-4)


def test_integers_score_as_floats_do():
    rounded, features = np.random.default_rng(1).integers(-80, 80, 24 * LANES).astype(np.int16), gradients.FeatureList()
    features.count, features.rows[:2], exact = 2, [18, 21], rounded / playing.ONE
    score = playing.score(rounded, gradients.summed(rounded, features, np.zeros(LANES, np.int16))) / playing.ONE**3
    output = gradients.output(exact, gradients.summed(exact, features, np.zeros(LANES)))
    assert score + exact[gradients.OUTPUT_BIAS] == pytest.approx(output, abs=1e-3)


@pytest.mark.parametrize("game", GAMES)
def test_a_network_moves_the_same_compiled_as_in_plain_python(game):
    setup, perception = find_game(game).setup(), perception_of(find_game(game))
    sizes, chance = (actor_size(perception), perception.CRITIC_ROWS), np.random.default_rng(1)
    actor, critic = (chance.normal(0, 0.2, (rows, LANES)).astype(np.float32) for rows in sizes)
    policy = Weights.rounded("net", [setup], actor, critic).as_policy()
    for table in positions([setup]):
        assert table.ask(policy) == policy(table.view(), simcards.Rng.unpack([table.stream_key]))


@pytest.mark.parametrize("signature", perception_of(find_game("maija")).EARLIER_LAYOUTS)
def test_a_network_of_an_earlier_layout_plays_every_phase(signature):
    game = find_game("maija")
    perception, rows = perception_of(game), perception_of(game).EARLIER_LAYOUTS[signature]
    critic_rows = perception.CRITIC_ROWS - perception.ACTOR_ROWS + rows
    earlier = np.random.default_rng(1).integers(-99, 99, (critic_rows, LANES), np.int16)
    about = {"format": 1, "game": "maija", "features": signature, "players": [4], "rules": [""]}
    np.savez("earlier.npz", actor=earlier[:rows], critic=earlier, **about)
    phases = read_weights(game, "earlier.npz").actor.reshape(perception.PHASES, -1, LANES)
    assert (phases[:, :rows] == earlier[:rows]).all()
    assert not phases[:, rows:].any()


def test_files_with_several_phases_still_open_once_features_are_added():
    game = find_game("maija")
    now, beliefs = perception_of(game), beliefs_of(game)
    later = SimpleNamespace(
        SIGNATURE="later",
        PHASES=now.PHASES,
        ACTOR_ROWS=now.ACTOR_ROWS + 4,
        CRITIC_ROWS=now.CRITIC_ROWS + 4,
        EARLIER_LAYOUTS={now.SIGNATURE: now.ACTOR_ROWS},
    )
    weights = masters_weights(game.setup(4))
    Path("mine.npz").write_bytes(weights.as_file())
    for stored in (read_file("mine.npz", "maija", later, beliefs), read_shipped("maija", "4", later, beliefs)):
        phases = stored.actor.reshape(now.PHASES, later.ACTOR_ROWS, LANES)
        assert np.array_equal(phases[:, :-4].reshape(-1, LANES), weights.actor)
        assert not phases[:, -4:].any()


def test_the_usual_tables_of_three_or_more_share_just_the_races_networks():
    game = find_game("maija")
    three, four, six = (np.split(masters_weights(game.setup(players)).actor, 3) for players in (3, 4, 6))
    for other in (three, six):
        assert [np.array_equal(*pair) for pair in zip(four, other, strict=True)] == [False, True, True]
    assert not np.array_equal(four[1], four[2])
    opening, *races = np.split(masters_weights(game.setup(4, {"hand": 6})).actor, 3)
    assert all(np.array_equal(opening, race) for race in races)


def test_each_phase_is_played_by_its_own_network():
    setup = find_game("maija").setup(4)
    perception, weights, heard = perception_of(setup.game), masters_weights(setup), set()
    for silent in range(perception.PHASES):
        actor = weights.actor.copy()
        actor.reshape(perception.PHASES, -1)[silent] = 0
        address = actor.ctypes.data
        for table in positions([setup, setup.game.setup(3)]):
            view = table.view()
            scores = [score for _, score in learner_of(setup.game).rated_by(view, address)]
            racers = 0 if view.stock_size else sum(size > 0 for size in view.hand_sizes)
            if len(scores) > 1:
                assert any(scores) == (silent != (racers > 2) + (racers > 3))
                heard.add(racers)
    assert heard == {0, 2, 3, 4}
