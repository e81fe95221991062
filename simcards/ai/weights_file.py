"""A player's file, format 1: its networks as 16-bit integers, and what they were trained on."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcards.ai.perception import Layout
from simcards.errors import InputError, brief
from simcards.jit.vectors import LANES, aligned
from simcards.text import read_path

FORMAT = 1
MAX_BYTES = 8 * 2**20  # unpacked
_MOST_TABLES = 1_000
_MALFORMED = (KeyError, TypeError, ValueError, OverflowError)

Network = NDArray[np.int16]

_shipped_actors: dict[str, Network] = {}


class PlayerFile(NamedTuple):
    """The content of a player's file."""

    tables: list[tuple[int, str]]  # the players and the rules of each that it was trained at
    actor: Network
    critic: Network


def as_file(stored: PlayerFile, game: str, layout: Layout) -> bytes:
    players, rules = zip(*stored.tables, strict=True)
    about = {"format": FORMAT, "game": game, "features": layout.SIGNATURE, "players": players, "rules": rules}
    np.savez_compressed(buffer := io.BytesIO(), actor=stored.actor, critic=stored.critic, **about)  # type: ignore[arg-type]
    return buffer.getvalue()


def read_file(path: str | Path, game: str, layout: Layout) -> PlayerFile:
    """Returns a file's networks. Raises InputError unless they fit this game and its features."""
    arrays = _arrays(path)
    try:
        version, name, features = int(arrays["format"]), str(arrays["game"]), str(arrays["features"])
    except _MALFORMED:
        raise InputError(f"{path} is not a player that `simcards train` made.") from None
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, and this simcards reads format {FORMAT}. Upgrade simcards.")
    if name != game:
        raise InputError(f"{path} is a player of {brief(name)}, and can't play {game}.")
    if features != layout.SIGNATURE:
        raise InputError(f"{path} was trained on other features than this simcards has. Upgrade it, or train again.")
    shapes = {"actor": (layout.ACTOR_ROWS, LANES), "critic": (layout.CRITIC_ROWS, LANES)}
    try:
        # Compiled code would read past the end of a smaller network.
        fits = all(arrays[key].shape == shape and arrays[key].dtype == np.int16 for key, shape in shapes.items())
        if not (fits and 0 < len(arrays["players"]) <= _MOST_TABLES):
            raise _damaged(path)
        tables = [(int(size), str(rules)) for size, rules in zip(arrays["players"], arrays["rules"], strict=True)]
    except _MALFORMED:
        raise _damaged(path) from None
    return PlayerFile(tables, np.ascontiguousarray(arrays["actor"]), np.ascontiguousarray(arrays["critic"]))


def shipped_path(game: str, name: str) -> Path:
    return Path(__file__).parents[1] / "games" / game / "networks" / f"{name}.npz"


def shipped_actors(game: str, layout: Layout, names: Sequence[str]) -> Network:
    """Returns a game's actors one after another, always in the same array, since compiled code keeps its address."""
    if game not in _shipped_actors:
        actors = [read_file(shipped_path(game, name), game, layout).actor for name in names]
        _shipped_actors.setdefault(game, aligned(np.stack(actors)))  # another thread may have been quicker
    return _shipped_actors[game]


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
