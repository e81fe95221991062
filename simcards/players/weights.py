"""A trained network as a player: a user's, or one of those that `master` ships with."""

import functools
import hashlib
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from simcards.compiling.vectors import aligned
from simcards.core.game import Setup, SomeGame
from simcards.core.inputs import parse_settings
from simcards.core.policy import Policy
from simcards.errors import InputError
from simcards.games import learner_of, perception_of
from simcards.learning import files
from simcards.learning.playing import ONE
from simcards.text import read_path


@dataclass(frozen=True)
class Weights:
    name: str
    setups: tuple[Setup, ...]
    actor: files.Network
    critic: files.Network  # only for training on

    @classmethod
    def rounded(cls, name: str, setups: Iterable[Setup], *networks: NDArray[np.float32]) -> "Weights":
        actor, critic = (np.clip(np.rint(each * ONE), -32767, 32767).astype(np.int16) for each in networks)
        return cls(name, tuple(dict.fromkeys(setups)), actor, critic)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.actor.tobytes() + self.critic.tobytes()).hexdigest()

    def as_policy(self) -> Policy:
        learner = learner_of(self.setups[0].game)
        policy = learner.master.preset(self.name, "A network that `simcards train` made.")
        return replace(policy, function=learner.trained, weights=aligned(self.actor), trained_for=self.setups)

    def as_file(self) -> bytes:
        game, tables = self.setups[0].game, [(setup.players, setup.rules_text) for setup in self.setups]
        return files.as_file(files.Stored(tables, self.actor, self.critic), game.name, perception_of(game))


def read_weights(game: SomeGame, path: str | Path) -> Weights:
    tables, actor, critic = files.read_file(path, game.name, perception_of(game))
    try:
        setups = tuple(game.setup(players, parse_settings(rules, "rule")) for players, rules in tables)
    except InputError as error:
        raise InputError(
            f"{path} is for a table that this simcards doesn't know. Upgrade simcards. ({error})"
        ) from None
    return Weights(str(path), setups, actor, critic)


def is_a_player(path: Path) -> bool:
    """Returns whether a NumPy archive is meant as a trained player, rather than being some policy's own data."""
    try:
        with zipfile.ZipFile(read_path(path)) as archive:
            return {"actor.npy", "features.npy"} <= set(archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return True  # reading it will say what is wrong


def masters_weights(setup: Setup) -> Weights:
    """Those that it plays with at this table."""
    learner = learner_of(setup.game)
    return _shipped(setup.game, learner.NETWORKS[learner.network_for(setup.game.view(setup.new_state(), 0))])


@functools.cache
def _shipped(game: SomeGame, name: str) -> Weights:
    return replace(read_weights(game, files.shipped_path(game.name, name)), name="master")
