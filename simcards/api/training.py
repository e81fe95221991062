"""Making a player."""

import os
from pathlib import Path
from typing import Unpack, cast

from simcards.api.result import Result
from simcards.api.running import Run, Running, Tallying, folder_name, identify
from simcards.core import inputs
from simcards.core.game import Setup, Variant
from simcards.core.inputs import Count, Players, Rules
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError, PolicyError, brief
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.loading import PolicyLike, read_entrants
from simcards.players.weights import Weights, masters_weights, read_weights
from simcards.results.findings import Findings
from simcards.runner.replaying import SEE_AGAIN
from simcards.runner.store import PLAYER_FILE, OtherRun, RunFolder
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
        [field] = read_entrants(setup.game, ["expert" if against is None else against], run.pool)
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
    try:
        return run.carry_out(_TrainingWork(training))
    except OtherRun as error:
        raise OtherRun(f"{error} {_TRAINING_ON}") from None
    except PolicyError as error:
        if run.folder and run.folder.has(PLAYER_FILE):
            raise PolicyError(f"{error}\nThe player so far is in {run.folder.path / PLAYER_FILE}.") from None
        raise PolicyError(str(error).partition(SEE_AGAIN)[0]) from None  # the command would need the player's file


class _TrainingWork:
    def __init__(self, training: Training) -> None:
        self._training, self._confirming = training, cast(Tallying | None, None)
        self.identity = identify("train", training.settings, plans=[])
        self.name = folder_name("train", training.setup.game.name, self.identity)

    def restore(self, folder: RunFolder) -> list[Entrant]:
        return [self._training.field] if self._training.restore(folder) else []

    def perform(self, run: Run) -> Findings:
        training = self._training
        run.write_plan("train", training.command)
        run.try_policies([(training.field, training.setup)])
        training.learn(run.jobs, run.folder, run.progress)
        self._confirming = Tallying(training.confirmation(run.folder))
        if run.folder:
            self._confirming.restore(run.folder)
        return self._confirming.perform(run)

    def so_far(self) -> Findings:
        return self._confirming.so_far() if self._confirming else self._training.findings_so_far()
