"""`primer` is `greedy` and its rules, which need no memory."""

import pytest

import simcards
from simcards import Rng, maija, sedma
from simcards.table.playthrough import Playthrough

FORGETTING = {
    "maija": lambda view: view._replace(discards=0, known=(0,) * 6),
    "sedma": lambda view: view._replace(played=(0,) * 4, order=(0,) * 4, leads=0, points=(0,) * 4),
}

both_games = pytest.mark.parametrize("primer", [maija.primer, sedma.primer], ids=lambda policy: policy.game)


@both_games
def test_with_every_switch_off_it_is_greedy(primer):
    bare = primer.using(**dict.fromkeys(primer.parameters, False))
    effects = simcards.compare(primer.game, bare, "greedy", field="random", players="2-4", games=3_000).tables[
        "effects"
    ]
    assert effects.never_differed.all()


@both_games
def test_it_needs_no_memory(primer):
    for record in simcards.replay(primer.game, primer, games=10):
        for table, move in Playthrough.from_record(record).history():
            assert primer(FORGETTING[primer.game](table.view()), Rng(1)) == move


@pytest.mark.parametrize(
    ("game", "players", "field", "floor"),
    [
        ("maija", 2, "expert", 0.68),
        ("maija", 3, "expert", 0.78),
        ("maija", 4, "expert", 0.70),
        ("sedma", 2, "greedy", 0.64),
        ("sedma", 4, "greedy", 0.58),
    ],
)
def test_it_beats_the_player_that_it_was_measured_against(game, players, field, floor):
    assert (
        simcards.compare(game, "primer", field, players=players, games=100_000).tables["effects"].policy_rate[0] > floor
    )
