"""Making a player."""

import os
from pathlib import Path
from typing import Unpack

from simcards.api.result import Result
from simcards.api.running import Run, Running, identify
from simcards.core import inputs
from simcards.core.game import Setup, Variant
from simcards.core.inputs import Count, Players, Rules
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError, PolicyError, brief
from simcards.games import find_game
from simcards.players.loading import PolicyLike, read_entrants
from simcards.players.weights import Weights, masters_weights, read_weights
from simcards.runner.checkpoint import read_tallies
from simcards.runner.plan import Plan, among
from simcards.runner.replaying import SEE_AGAIN
from simcards.runner.store import PLAYER_FILE, OtherRun
from simcards.runner.tally import Tally
from simcards.studies.train import DEFAULT_GAMES, Training

_TRAINING_ON = "To train a player for more --games, name it with --start."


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
    with Run(running) as run:
        setups = inputs.read_setups(find_game(game), players, rules, variant)
        setup = inputs.one_setup(setups, "a player is trained for one table size. Give --players one number.")
        [field] = read_entrants(setup.game, ["expert" if against is None else against], run.venue)
        length = DEFAULT_GAMES if games is None else inputs.read_count(games)
        weights = None if start is None else _read_start(setup, start)
        return carry_out(Training([setup], inputs.read_seed(seed), length, field, against is not None, weights), run)


def _read_start(setup: Setup, start: str | Path) -> Weights:
    if str(start).strip().lower() == "master":
        return masters_weights(setup)
    if not (str(start).lower().endswith(".npz") or os.path.lexists(start)):
        raise InputError(f"--start takes master, a player.npz or its folder, not {brief(str(start))}.")
    return read_weights(setup.game, Path(start, PLAYER_FILE) if os.path.isdir(start) else start)  # noqa: PTH112 (never raises)


def carry_out(training: Training, run: Run) -> Result:
    setup, identity = training.setup, identify("train", training.settings, plans=[])
    try:
        with run.opened(f"train-{setup.game.name}", identity, training.restore):
            run.write_plan("train", training.command)
            try:
                run.try_policies([Plan(setup, 0, 0, (among(setup, training.field, training.field),))])
                training.learn(run.jobs, run.folder, run.progress)
            except KeyboardInterrupt:
                raise run.interrupted(training.findings_so_far()) from None
            study = training.confirmation(run.folder)
            saved = read_tallies(run.folder, identity, study.plans) if run.folder else None
            return run.complete(study, saved or list(map(Tally.empty, study.plans)))
    except OtherRun as error:
        raise OtherRun(f"{error} {_TRAINING_ON}") from None
    except PolicyError as error:
        if run.folder and run.folder.has(PLAYER_FILE):
            raise PolicyError(f"{error}\nThe player so far is in {run.folder.path / PLAYER_FILE}.") from None
        raise PolicyError(str(error).partition(SEE_AGAIN)[0]) from None  # the command would need the player's file
