"""Making a player."""

from pathlib import Path
from typing import Unpack

from simcards.api.result import Result
from simcards.api.running import Run, Running, identify
from simcards.core import inputs
from simcards.core.game import Variant
from simcards.core.inputs import Count, Players, Rules
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError
from simcards.games import find_game
from simcards.players.loading import PolicyLike, read_entrants
from simcards.players.weights import read_weights
from simcards.runner.checkpoint import read_tallies
from simcards.runner.plan import Plan, among
from simcards.runner.tally import Tally
from simcards.studies.train import DEFAULT_GAMES, Training


def train(
    game: str,
    *,
    against: PolicyLike | None = None,
    start: str | Path | None = None,
    players: Players | None = None,
    rules: Rules | None = None,
    variant: Variant | None = None,
    games: Count | None = None,
    seed: Count = DEFAULT_SEED,
    **running: Unpack[Running],
) -> Result:
    """Trains a network by self-play, or `against` a policy, and saves it as player.npz in `out`."""
    run = Run(running)
    setup, *others = inputs.read_setups(find_game(game), players, rules, variant)
    if others:
        raise InputError("a player is trained for one table size. Give --players one number.")
    [field] = read_entrants(setup.game, ["expert" if against is None else against], run.move_timeout)
    weights = None if start is None else read_weights(setup.game, start)
    length = DEFAULT_GAMES if games is None else inputs.read_count(games)
    training = Training(setup, inputs.read_seed(seed), length, field, against is not None, weights)
    identity = identify("train", training.settings, plans=[])
    with run.opened(f"train-{setup.game.name}", identity, training.restore):
        run.write_plan("train", training.command)
        try:
            run.try_policies([Plan(setup, 0, 0, (among(setup, field, field),))])
            training.learn(run.jobs, run.folder, run.progress)
        except KeyboardInterrupt:
            raise run.interrupted(training.findings_so_far()) from None
        study = training.confirmation(run.folder)
        tallies = read_tallies(run.folder, identity, study.plans) if run.folder else list(map(Tally.empty, study.plans))
        return run.complete(study, tallies)
