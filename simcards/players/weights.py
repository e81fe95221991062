"""A trained network as a player, and the notice that it is playing at a table that it never learned."""

import functools
import hashlib
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from simcards.ai import weights_file as files
from simcards.ai.network import ONE
from simcards.ai.perception import actor_size
from simcards.core.game import Setup, SomeGame
from simcards.core.inputs import parse_settings
from simcards.core.policy import Policy
from simcards.core.shell import command
from simcards.errors import InputError
from simcards.games import beliefs_of, learner_of, perception_of
from simcards.players.entrant import Entrant
from simcards.text import notices, read_path


@dataclass(frozen=True)
class Weights:
    """A player's two networks, its beliefs, and the tables that they were trained for."""

    name: str
    setups: tuple[Setup, ...]
    actor: files.Network
    critic: files.Network  # only for training on
    beliefs: files.Network

    @classmethod
    def rounded(cls, name: str, setups: Iterable[Setup], *networks: NDArray[np.float32]) -> "Weights":
        """Returns the weights of an actor and a critic, rounded to 16-bit integers, as yet without beliefs."""
        actor, critic = (np.clip(np.rint(each * ONE), -32767, 32767).astype(np.int16) for each in networks)
        tables = tuple(dict.fromkeys(setups))
        return cls(name, tables, actor, critic, files.no_beliefs(beliefs_of(tables[0].game)))

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.actor.tobytes() + self.critic.tobytes()).hexdigest()

    def as_policy(self) -> Policy:
        learner = learner_of(self.setups[0].game)
        policy = learner.master.preset(self.name, "A network that `simcards train` made.")
        policy = replace(policy, function=learner.trained, rater=learner.rated_by)
        return replace(policy, weights=self._stored.for_playing, trained_for=self.setups)

    def as_file(self) -> bytes:
        return files.as_file(self._stored, self.setups[0].game.name, perception_of(self.setups[0].game))

    @property
    def _stored(self) -> files.PlayerFile:
        tables = [(setup.players, setup.rules_text) for setup in self.setups]
        return files.PlayerFile(tables, self.actor, self.critic, self.beliefs)


def read_weights(game: SomeGame, path: str | Path) -> Weights:
    """Returns the weights in a player's file."""
    return _weights(game, str(path), files.read_file(path, game.name, perception_of(game), beliefs_of(game)))


def _weights(game: SomeGame, name: str, stored: files.PlayerFile) -> Weights:
    tables, *arrays = stored
    try:
        setups = tuple(game.setup(players, parse_settings(rules, "rule")) for players, rules in tables)
    except InputError as error:
        raise InputError(
            f"{name} is for a table that this simcards doesn't know. Upgrade simcards. ({error})"
        ) from None
    return Weights(name, setups, *arrays)


def is_a_player(path: Path) -> bool:
    """Returns whether a NumPy archive is meant as a trained player, rather than being some policy's own data."""
    try:
        with zipfile.ZipFile(read_path(path)) as archive:
            return {"actor.npy", "features.npy"} <= set(archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return True  # reading it will say what is wrong


def masters_weights(setup: Setup) -> Weights:
    """Returns the weights that `master` plays with at this table."""
    learner = learner_of(setup.game)
    return _shipped(setup.game, learner.NETWORKS[learner.network_for(setup.game.view(setup.new_state(), 0))])


@functools.cache
def _shipped(game: SomeGame, name: str) -> Weights:
    return _weights(game, "master", files.read_shipped(game.name, name, perception_of(game), beliefs_of(game)))


def beliefs_about(entrant: Entrant, setup: Setup) -> files.Network | None:
    """Returns what an entrant's play tells of the hidden cards, if it is one whose play has been learned."""
    policy, beliefs = entrant.policy, None
    if policy.weights is not None:
        beliefs = policy.weights[actor_size(perception_of(setup.game)) :]
    elif entrant.is_built_in and entrant.code.calls_master:
        beliefs = masters_weights(setup).beliefs
    if beliefs is None or policy.strategy:
        return None
    usual = learner_of(setup.game).master.values
    has_habits = any(policy.values.get(name, value) != value for name, value in usual.items())
    return None if has_habits or not beliefs.any() else beliefs


def mention_untrained(tables: Iterable[tuple[Entrant, Setup]], already: Iterable[str] = ()) -> list[str]:
    """Warns once for each network, at the first table that it never learned. Returns all that has been said."""
    found: dict[str, str] = {}
    for entrant, setup in tables:
        found = _notice(entrant, setup) | found
    said = list(already)
    for notice in found.values():
        if notice not in said:
            said.append(notice)
            notices.warning("%s", notice)
    return said


def _notice(entrant: Entrant, setup: Setup) -> dict[str, str]:
    """Returns a notice under the network's name, or nothing if the entrant has no network or it knows this table."""
    if entrant.policy.trained_for:
        name, tables = entrant.policy.name, entrant.policy.trained_for
    elif entrant.code.calls_master:
        name, tables = "master", masters_weights(setup).setups
    else:
        return {}
    essence = perception_of(setup.game).essence
    if essence(setup) in map(essence, tables):
        return {}
    remedy = command("train", setup.game.name, start=name, players=setup.players, rule=setup.changed_rules)
    table = f"{setup.players} players under {setup.rules_label}"
    return {name: f"{name} wasn't trained for {table}. To train it: {remedy}"}
