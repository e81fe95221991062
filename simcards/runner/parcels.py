"""Plans and entrants on their way to another process, which may be on another machine.

A compiled policy travels as its snapshot. A user's policy that plays in a worker process needs its own function there:
that is loaded again from its file, or else unpickled.
"""

import contextlib
import io
import pickle
from dataclasses import replace
from pathlib import Path
from typing import Any

from simcards.compiling.snapshot import take_snapshot
from simcards.core.game import Setup
from simcards.core.policy import Policy
from simcards.errors import InputError
from simcards.games import find_game
from simcards.players.entrant import Entrant
from simcards.players.fouls import not_loaded
from simcards.players.loading import policy_in
from simcards.players.venue import Venue

_ONE_JOB = "Move it to a policy file, or play it with jobs=1."

_arrived: dict[str, Entrant] = {}  # by fingerprint, those whose functions this process has got


def pack(value: object, with_functions: bool) -> bytes:
    """The venue stays behind. Without their functions, only compiled policies can play."""
    import cloudpickle

    class Packer(cloudpickle.Pickler):
        def persistent_id(self, value: object) -> str | None:
            return "venue" if isinstance(value, Venue) else None

        def reducer_override(self, value: object) -> object:
            if isinstance(value, Setup):
                return _setup, (value.game.name, value.players, value.rules)
            if isinstance(value, Entrant):
                return _entrant, (vars(_travelling(value, with_functions)) | {"identity": value.identity},)
            return super().reducer_override(value)

    Packer(parcel := io.BytesIO()).dump(value)
    return parcel.getvalue()


def unpack(parcel: bytes, venue: Venue, arriving: bool = False) -> Any:
    """`arriving` is for the process in which its entrants are to play."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, key: object) -> Venue:
            return venue

        def find_class(self, module: str, name: str) -> Any:
            found = super().find_class(module, name)
            return (lambda fields: _arrive(_entrant(fields))) if arriving and found is _entrant else found

    return Unpacker(io.BytesIO(parcel)).load()


def settle_in(entrant: Entrant) -> None:
    """For one that was loaded in this process, so that it isn't loaded again when it comes back."""
    _arrived[entrant.fingerprint] = entrant


def _setup(game: str, players: int, rules: dict[str, object]) -> Setup:
    return find_game(game).setup(players, rules)


def _entrant(fields: dict[str, object]) -> Entrant:
    entrant = object.__new__(Entrant)
    vars(entrant).update(fields)
    return entrant


def _elsewhere(*arguments: object) -> int:
    raise TypeError("this policy's plain function is in another process")


def _travelling(entrant: Entrant, with_function: bool) -> Entrant:
    policy = entrant.policy
    if entrant.is_program or policy.function is _elsewhere:
        return entrant
    stripped = replace(entrant, policy=replace(policy, function=_elsewhere))
    if entrant.is_built_in or not with_function:
        return stripped
    return replace(stripped, frozen=None, pickled=_pickled(entrant))


def _pickled(entrant: Entrant) -> bytes:
    """Empty for one that its file will do for."""
    if entrant.policy.home and not entrant.venue.on_cluster:
        return b""
    try:
        return pickle.dumps(entrant.policy)
    except Exception as error:
        if entrant.policy.home:
            return b""
        raise not_loaded(entrant.label, f"It can't be sent to a worker process: {error}. {_ONE_JOB}") from None


def _arrive(entrant: Entrant) -> Entrant:
    if entrant.frozen or entrant.is_program:
        return entrant
    if entrant.fingerprint not in _arrived:
        function = _fetch(entrant).function
        frozen = take_snapshot(function) if entrant.policy.compiled else None
        settle_in(replace(entrant, policy=replace(entrant.policy, function=function), frozen=frozen))
    known = _arrived[entrant.fingerprint]
    return replace(entrant, policy=replace(entrant.policy, function=known.policy.function), frozen=known.frozen)


def _fetch(entrant: Entrant) -> Policy:
    if home := entrant.policy.home:
        with contextlib.suppress(InputError):  # the file isn't on this machine
            policy = policy_in(find_game(entrant.policy.game), Path(home[0]), home[1])
            if policy.source == entrant.policy.source:
                return policy
    if not entrant.pickled:
        raise not_loaded(
            entrant.label, "Its file is gone or has changed since the run began, or is on another machine."
        )
    try:
        unpickled: Policy = pickle.loads(entrant.pickled)
    except Exception as error:
        advice = "Put its files on the worker." if home else _ONE_JOB
        raise not_loaded(entrant.label, f"A worker process can't unpickle it: {error!r}. {advice}") from None
    return unpickled
