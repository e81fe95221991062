"""A player's file, format 2: its networks and beliefs as 16-bit integers, and what they were trained on."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcards.ai.perception import BeliefLayout, Layout, vectors_for
from simcards.errors import InputError, brief
from simcards.jit.vectors import LANES, aligned
from simcards.text import read_path

FORMAT = 2
MAX_BYTES = 8 * 2**20  # unpacked
LATER_PHASES = "later-phases"  # a shipped file with an `actor`'s rows for those, and the `names` that share them
_MOST_TABLES = 1_000
_MALFORMED = (KeyError, TypeError, ValueError, OverflowError)

Network = NDArray[np.int16]

_shipped_actors: dict[str, Network] = {}


class PlayerFile(NamedTuple):
    """The content of a player's file."""

    tables: list[tuple[int, str]]  # the players and the rules of each that it was trained at
    actor: Network
    critic: Network
    beliefs: Network

    @property
    def for_playing(self) -> Network:
        """The actor, with the beliefs as further rows."""
        return aligned(np.concatenate([self.actor, self.beliefs]))


def as_file(stored: PlayerFile, game: str, layout: Layout) -> bytes:
    players, rules = zip(*stored.tables, strict=True)
    about = {"format": FORMAT, "game": game, "features": layout.SIGNATURE, "players": players, "rules": rules}
    arrays = {"actor": stored.actor, "critic": stored.critic, "beliefs": stored.beliefs}
    np.savez_compressed(buffer := io.BytesIO(), **arrays, **about)  # type: ignore[arg-type]
    return buffer.getvalue()


def read_file(path: str | Path, game: str, layout: Layout, beliefs: BeliefLayout) -> PlayerFile:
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
    rows = {layout.SIGNATURE: layout.ACTOR_ROWS, **layout.EARLIER_LAYOUTS}.get(features)
    if rows is None:
        raise InputError(f"{path} was trained on other features than this simcards has. Upgrade it, or train again.")
    if version == 1:
        arrays["beliefs"] = no_beliefs(beliefs)
    added = layout.ACTOR_ROWS - rows
    try:
        phases = 1 if len(arrays["actor"]) == rows else layout.PHASES  # one network may serve them all
        sizes = {"actor": phases * rows, "critic": layout.CRITIC_ROWS - added, "beliefs": vectors_for(beliefs)}
        # Compiled code would read past the end of a smaller network.
        fits = all(arrays[key].shape == (size, LANES) and arrays[key].dtype == np.int16 for key, size in sizes.items())
        if not (fits and 0 < len(arrays["players"]) <= _MOST_TABLES):
            raise _damaged(path)
        tables = [(int(size), str(rules)) for size, rules in zip(arrays["players"], arrays["rules"], strict=True)]
    except _MALFORMED:
        raise _damaged(path) from None
    actor = np.tile(_widened(arrays["actor"], phases, layout), (layout.PHASES // phases, 1))
    critic = np.insert(arrays["critic"], [rows] * added, 0, axis=0)
    return PlayerFile(tables, *map(np.ascontiguousarray, (actor, critic, arrays["beliefs"])))


def _widened(actor: Network, phases: int, layout: Layout) -> Network:
    """Returns the networks of so many phases, each with rows of zeros for the features that were added since."""
    added = layout.ACTOR_ROWS - len(actor) // phases
    return np.pad(actor.reshape(phases, -1, LANES), [(0, 0), (0, added), (0, 0)]).reshape(-1, LANES)


def no_beliefs(beliefs: BeliefLayout) -> Network:
    """Returns the beliefs that hold every table to be as likely as the next."""
    return np.zeros((vectors_for(beliefs), LANES), np.int16)


def shipped_path(game: str, name: str) -> Path:
    return Path(__file__).parents[1] / "games" / game / "networks" / f"{name}.npz"


def read_shipped(game: str, name: str, layout: Layout, beliefs: BeliefLayout) -> PlayerFile:
    """Returns one of `master`'s players. Those that share their later phases get them from one file."""
    stored = read_file(shipped_path(game, name), game, layout, beliefs)
    if layout.PHASES > 1:
        with np.load(shipped_path(game, LATER_PHASES)) as shared:
            if name in shared["names"]:
                stored.actor[layout.ACTOR_ROWS :] = _widened(shared["actor"], layout.PHASES - 1, layout)
    return stored


def shipped_actors(game: str, layout: Layout, beliefs: BeliefLayout, names: Sequence[str]) -> Network:
    """Returns a game's actors one after another, always in the same array, since compiled code keeps its address."""
    if game not in _shipped_actors:
        actors = [read_shipped(game, name, layout, beliefs).for_playing for name in names]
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
