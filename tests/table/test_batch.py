"""`Batch`, and the PettingZoo environments that show the same."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import simcards
from simcards import cards
from simcards.ai.perception import Choices
from simcards.commands.check import every_setup
from simcards.core.streams import Rng
from simcards.games import find_game, lookahead_of, observer_of
from simcards.pettingzoo import env
from simcards.players.entrant import Entrant
from simcards.table.playthrough import Playthrough

SIZES = [(game, players) for game in ("maija", "sedma") for players in find_game(game).table_sizes]


def at_random(batch, rng):
    return (rng.random(batch.mask.shape) * batch.mask).argmax(axis=1)


@pytest.mark.parametrize(
    ("game", "players", "rules", "opponents"),
    [
        ("maija", 3, {}, "master"),
        ("maija", 2, {}, None),
        ("sedma", 4, {"match": "deals:2"}, "random"),
        ("sedma", 3, {}, None),
    ],
)
def test_its_games_are_those_of_a_table(game, players, rules, opponents):
    batch, rng, finished = simcards.Batch(game, 5, players, opponents, rules, seed=3), np.random.default_rng(0), 0
    setup = find_game(game).setup(players, rules)
    bot = opponents and Entrant.of(setup.game.built_in(opponents))
    tables, sides = {}, {}

    def caught_up(number):
        table = tables.setdefault(number, Playthrough(setup, 3, number))
        while bot and not table.over and (table.seat - sides[number]) % setup.sides:
            table.let_play(bot)
        return table

    while finished < 12:
        numbers, choices = batch.deals.tolist(), at_random(batch, rng)
        for number, seat, moves, choice in zip(numbers, batch.seats, batch.moves, choices, strict=True):
            sides.setdefault(number, seat)
            assert caught_up(number).seat == seat
            tables[number].play(int(moves[choice]))
        rewards, over = batch.step(choices)
        for number, reward, is_over in zip(numbers, rewards, over, strict=True):
            wins = caught_up(number).wins
            assert is_over == (wins is not None)
            assert reward == pytest.approx(0 if wins is None else wins[sides[number]] if bot else np.array(wins))
        finished += over.sum()
    assert not bot or len({seat % setup.sides for seat in sides.values()}) == setup.sides


@pytest.mark.parametrize("game", ["maija", "sedma"])
def test_no_array_depends_on_a_hidden_card(game):
    batch, rng, found = simcards.Batch(game, 30, opponents=None), np.random.default_rng(1), find_game(game)
    size, changed = found.state_class.size, 0
    for _ in range(25):
        batch.step(at_random(batch, rng))
        for index, slot in enumerate(batch._slots):
            real = found.state_class.unpack(slot[-size:].tolist())
            view, imagined = found.view(real, real.seat), found.state_class()
            lookahead_of(found).sample(view, Rng(index), imagined)
            changed += imagined.hands != real.hands
            expected = described(found, found.view(imagined, real.seat), batch)
            for got, wanted in zip((batch.observations, batch.moves, batch.move_features), expected, strict=True):
                assert np.array_equal(got[index], wanted)
    assert changed > 500


def described(game, view, batch):
    """Returns a view's arrays, as plain Python works them out."""
    observer, choices = observer_of(game), Choices()
    observation, moves, features = (
        np.zeros_like(each[0]) for each in (batch.observations, batch.moves, batch.move_features)
    )
    observer.observe(view, observation)
    observer.propose(view, choices)
    moves[: choices.count] = choices.moves[: choices.count]
    for move, out in zip(choices.moves[: choices.count], features, strict=False):
        observer.describe(view, move, out)
    return observation, moves, features


@pytest.mark.parametrize("game", ["maija", "sedma"])
def test_under_every_rule_there_is_room_for_all_the_candidates(game):
    observer = observer_of(find_game(game))
    for setup in every_setup(find_game(game)):
        table = Playthrough(setup, 1, 0)
        while not table.over:
            observer.propose(table.view(), choices := Choices())
            assert 0 < choices.count <= observer.most_moves(setup)
            table.play(choices.moves[0])  # in Maija that picks everything up, so hands grow large


def test_features_are_what_their_names_say():
    batch = simcards.Batch("maija", 1, players=3, opponents=None)
    view, named = simcards.Table("maija", 3).view(), dict(zip(batch.feature_names, batch.observations[0], strict=True))
    expected = {f"hand {name}": 1 for name in cards.names(view.hand)} | {f"size {place}": 5 for place in range(3)}
    expected |= {
        f"trumps {cards.SUIT_NAMES[view.trumps]}": 1,
        "stock": 37,
        "limit": 5,
        "turned_rank": cards.rank(view.trump_card),
    }
    assert {name: value for name, value in named.items() if value} == expected
    assert np.array_equal(
        batch.move_features[0, :, batch.move_feature_names.index("cards")], cards.count(batch.moves[0])
    )


@pytest.mark.parametrize("choices", [[0, 0, 99], [0, -1, 0], [0, 0], [0.0, 0.0, 0.0], None])
def test_a_wrong_choice_is_refused_and_changes_nothing(choices):
    batch, twin = (simcards.Batch("sedma", 3, opponents="greedy") for _ in range(2))
    with pytest.raises(simcards.InputError):
        batch.step(choices)
    before = batch.observations
    for each in (batch, twin):
        each.step([0, 0, 0])
    assert np.array_equal(batch.observations, twin.observations)
    assert not np.array_equal(batch.observations, before)


def test_an_opponent_that_fails_is_named_and_one_that_is_not_compiled_is_refused(policy_file):
    file = policy_file("@sedma.policy\ndef cheat(view, rng): return view.hand")
    with pytest.raises(simcards.PolicyError, match="cheat"):
        simcards.Batch("sedma", 4, opponents=file)
    with pytest.raises(simcards.InputError, match="isn't compiled"):
        simcards.Batch("sedma", 4, opponents=simcards.sedma.policy(lambda view, rng: 0, compiled=False))


# Its advice on the style of spaces doesn't suit an action mask.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("game", "players"), SIZES)
def test_pettingzoo_passes_its_own_tests(game, players):
    api_test(env(game, players), num_cycles=30)
    seed_test(lambda: env(game, players), num_cycles=30)


def test_an_environment_shows_what_a_batch_does_and_pays_the_wins():
    environment, batch = env("sedma", 2), simcards.Batch("sedma", 1, 2, None, seed=9)
    environment.reset(seed=9)
    over = [False]
    while not over[0]:
        seen = environment.observe(environment.agent_selection)
        assert np.array_equal(seen["observation"], np.r_[batch.observations[0], batch.move_features[0].ravel()])
        assert np.array_equal(seen["action_mask"], batch.mask[0])
        environment.step(0)
        rewards, over = batch.step([0])
    assert list(environment.rewards.values()) == rewards[0].tolist()


def test_a_pickled_batch_goes_on_in_another_process(tmp_path):
    batch = simcards.Batch("sedma", size=16, players=2, opponents="master")
    (tmp_path / "batch").write_bytes(pickle.dumps(batch))
    steps = "[batch.step([0] * 16)[0].tolist() for _ in range(30)]"
    code = f"import pickle; batch = pickle.load(open('batch', 'rb')); print({steps})"
    elsewhere = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert elsewhere.strip() == str(eval(steps, {"batch": batch}))
