"""What every game and every built-in policy must do. A new one is picked up from the registry."""

import json

import pytest
from tables import setup_id

import simcards
from simcards.commands.check import every_setup
from simcards.core.game import LEGAL
from simcards.core.streams import game_key, seat_key, stream
from simcards.games import NAMES, all_games
from simcards.table.playthrough import Playthrough

HASTY = {"search": {"playouts": 8}, "grandmaster": {"playouts": 1}}
POLICIES = [policy.using(**HASTY.get(policy.name, {})) for game in all_games() for policy in game.policies]
SETUPS = [setup for game in all_games() for setup in every_setup(game)]
SETUPS += [game.setup(3, variant=name) for game in all_games() for name in game.variants]

every_policy = pytest.mark.parametrize("policy", POLICIES, ids=lambda policy: f"{policy.game}-{policy.name}")
every_table = pytest.mark.parametrize("setup", SETUPS, ids=setup_id)


def options(setup):
    return {"players": setup.players, "rules": setup.rules}


@every_policy
def test_a_policy_moves_legally_under_every_rule(policy):
    for setup in SETUPS:
        if setup.game.name == policy.game:
            seats = [policy, "random", "greedy", policy, policy, policy][: setup.players]
            assert simcards.simulate(policy.game, seats, games=60, jobs=1, **options(setup)).games == 60


@every_policy
def test_a_policy_plays_the_same_compiled_as_in_python(policy):
    [record] = simcards.replay(policy.game, [policy, "random"], seed=5, deal=2)
    rng, history = stream(seat_key(game_key(5, 2), 0)), Playthrough.from_record(record).history()
    pairs = [(policy(table.view(), rng), move) for table, move in history if table.seat == 0]
    assert len(pairs) > 5
    in_python, compiled = zip(*pairs, strict=True)
    assert in_python == compiled


@every_policy
def test_a_policy_explains_itself(policy):
    assert policy.summary.endswith(".")
    for parameter in policy.parameters.values():
        assert parameter.meaning
        assert parameter.range or parameter.kind is bool


@every_table
def test_records_are_refereed_back_to_themselves_and_can_be_told(setup, tmp_path):
    records = simcards.replay(setup.game.name, "random", games=4, **options(setup))
    (tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert list(simcards.referee("games.jsonl")) == records
    story = simcards.narrate(records[0], symbols=False)
    assert story.isascii()
    assert f"{len(records[0]['moves'])}. Seat" in story


@every_table
def test_the_engine_keeps_its_contract(setup):
    engine = setup.game.engine
    played = Playthrough.from_record(simcards.replay(setup.game.name, "random", **options(setup))[0])
    for table, move in played.history():
        before = table.state.pack()
        assert engine.fault(table.state, move) == LEGAL
        assert engine.fault(table.state, -1) != LEGAL
        assert table.view().seat == table.seat
        assert table.state.pack() == before
    assert played.over


@every_table
def test_partners_score_alike_and_the_described_shares_add_up(setup):
    tables = simcards.simulate(setup.game.name, "greedy", games=300, **options(setup)).tables
    rates = tables["seats"].win_rate.tolist()
    assert rates == rates[: setup.sides] * (setup.players // setup.sides)
    for name, by in {
        "endings": "game",
        "length": "game",
        "finishing": "seat",
        "points": "side",
        "stakes": "side",
    }.items():
        if name in tables:
            assert tables[name].groupby(by).rate.sum().to_numpy() == pytest.approx(1)


@pytest.mark.parametrize("game", NAMES)
def test_the_starter_policy_runs_as_it_is(game, cli):
    assert cli(f"new-policy {game} my-bot.py").code == 0
    checked = cli(f"check {game} my-bot.py:my_bot --games 50 --jobs 1 --format json").json
    assert "passed" in checked["answer"]
    assert checked["tables"]["speed"][0]["games_per_second"] > 0
    assert "won't be overwritten" in cli(f"new-policy {game} my-bot.py").err
