"""A trained player's file, format 1: its networks as 16-bit integers, and what they were trained on."""

import functools
import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from simcards.commands import command
from simcards.compiling.vectors import LANES
from simcards.core.game import Setup, SomeGame
from simcards.core.inputs import parse_settings
from simcards.core.policy import Policy
from simcards.errors import InputError, brief
from simcards.games import perception_of
from simcards.learning.playing import ONE, SECONDS_A_DEAL, make_choose
from simcards.text import read_path

FORMAT = 1
MAX_BYTES = 8 * 2**20  # unpacked


@dataclass(frozen=True)
class Weights:
    name: str
    setup: Setup
    actor: NDArray[np.int16]
    critic: NDArray[np.int16]  # only for training on

    @classmethod
    def rounded(cls, name: str, setup: Setup, *networks: NDArray[np.float32]) -> "Weights":
        return cls(name, setup, *(np.clip(np.rint(each * ONE), -32767, 32767).astype(np.int16) for each in networks))

    def as_policy(self) -> Policy:
        game = self.setup.game
        summary = f"A network trained for {self.setup.players} players under {self.setup.rules_label}."
        return Policy(
            game.name, self.name, summary, _chooser(game), {}, cost=_cost, weights=self.actor, trained_for=self.setup
        )

    def as_file(self) -> bytes:
        setup, buffer = self.setup, io.BytesIO()
        about = {"format": FORMAT, "game": setup.game.name, "features": perception_of(setup.game).SIGNATURE}
        about |= {"players": setup.players, "rules": setup.rules_text}
        np.savez_compressed(buffer, actor=self.actor, critic=self.critic, **about)  # type: ignore[arg-type]
        return buffer.getvalue()


def read_weights(game: SomeGame, path: str | Path) -> Weights:
    stored, perception = _arrays(path), perception_of(game)
    try:
        version, name, features = int(stored["format"]), str(stored["game"]), str(stored["features"])
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{path} is not a player that `simcards train` made.") from None
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, and this simcards reads format {FORMAT}. Upgrade simcards.")
    if name != game.name:
        raise InputError(f"{path} is a player of {brief(name)}, and can't play {game.name}.")
    if features != perception.SIGNATURE:
        raise InputError(f"{path} was trained on other features than this simcards has. Upgrade it, or train again.")
    try:
        setup = game.setup(int(stored["players"]), parse_settings(str(stored["rules"]), "rule"))
        for key, rows in (("actor", perception.ACTOR_ROWS), ("critic", perception.CRITIC_ROWS)):
            if stored[key].shape != (rows, LANES) or stored[key].dtype != np.int16:
                raise ValueError("compiled code would read past its end")
    except (KeyError, TypeError, ValueError):
        raise _damaged(path) from None
    return Weights(str(path), setup, np.ascontiguousarray(stored["actor"]), np.ascontiguousarray(stored["critic"]))


def untrained_notice(policy: Policy, setup: Setup) -> str:
    """Empty unless it is a network that was trained for another table."""
    if policy.trained_for in (None, setup):
        return ""
    remedy = command("train", setup.game.name, start=policy.name, players=setup.players, rule=setup.changed_rules)
    return f"{policy.name} wasn't trained for {setup.players} players under {setup.rules_label}. To train it: {remedy}"


def _arrays(path: str | Path) -> dict[str, NDArray[np.int16]]:
    file = read_path(path)
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"the player's file {path} is over the limit of {MAX_BYTES // 2**20} MB.")
            # Reading each member whole checks its checksum, which NumPy's own reading may not reach.
            members = {name.removesuffix(".npy"): io.BytesIO(archive.read(name)) for name in archive.namelist()}
        return {name: np.load(member, allow_pickle=False) for name, member in members.items()}
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"the player's file {path} does not exist. Check the path.") from None
    except Exception:  # NumPy and zipfile raise errors of a dozen kinds
        raise _damaged(path) from None


def _damaged(path: str | Path) -> InputError:
    return InputError(f"the player's file {path} is damaged, or is not one that `simcards train` made.")


@functools.cache
def _chooser(game: SomeGame) -> Callable[..., int]:
    return make_choose(perception_of(game))


def _cost(values: object) -> float:
    return SECONDS_A_DEAL
