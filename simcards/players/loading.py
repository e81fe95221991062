"""Finding a policy from how it is written: `greedy`, `greedy:hide_until=10` or `bots.py:timid:keep=2`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import cast

from simcards.core.game import SomeGame
from simcards.core.inputs import as_list, parse_settings
from simcards.core.policy import Policy
from simcards.errors import InputError, PolicyError, SimcardsError, brief, unknown
from simcards.players.entrant import Entrant, with_distinct_labels
from simcards.players.neighbours import run_file
from simcards.players.tracebacks import users_traceback
from simcards.text import read_path, read_source

PolicyLike = str | Path | Policy
Policies = PolicyLike | Sequence[PolicyLike]

_FROM_WEIGHTS = re.compile(r"(?P<file>.+\.npz)(?::(?P<settings>.*))?", re.IGNORECASE | re.DOTALL)
_FROM_FILE = re.compile(r"(?P<file>.+?\.py)(?::(?P<name>[^:=]*))?(?::(?P<settings>.*))?", re.IGNORECASE | re.DOTALL)


def policy_list(given: Policies | None) -> list[PolicyLike]:
    return as_list(cast(Iterable[PolicyLike] | None, given))


def read_entrants(
    game: SomeGame, given: Sequence[PolicyLike], move_timeout: float, folder: Path | None = None
) -> list[Entrant]:
    # A file runs once, however often it is named in the same way.
    loaded: dict[object, Entrant] = {}
    keys = [each if isinstance(each, str | Path) else id(each) for each in given]
    for key, each in zip(keys, given, strict=True):
        if key not in loaded:
            loaded[key] = Entrant.of(find_policy(game, each, folder), move_timeout)
    return with_distinct_labels(loaded[key] for key in keys)


def without_repeats(entrants: Sequence[Entrant]) -> list[Entrant]:
    return list({entrant.label: entrant for entrant in entrants}.values())


def find_policy(game: SomeGame, given: PolicyLike, folder: Path | None = None) -> Policy:
    """A file's path counts from `folder`, or else from the working directory."""
    if isinstance(given, Policy):
        if given.game != game.name:
            raise InputError(f"{given.name} is a {given.game} policy, and can't play {game.name}.")
        return given
    given = str(given) if isinstance(given, Path) else given
    if not isinstance(given, str):
        name = getattr(given, "__name__", brief(given))
        raise InputError(f"{name} is not a policy. Give a policy's name, or a function under @{game.name}.policy.")
    if match := _FROM_WEIGHTS.fullmatch(given.strip()):
        from simcards.players.weights import read_weights  # imports NumPy

        policy, settings = read_weights(game, (folder or Path()) / match["file"]).as_policy(), match["settings"]
    elif match := _FROM_FILE.fullmatch(given.strip()):
        policy, settings = _from_file(game, (folder or Path()) / match["file"], match["name"]), match["settings"]
    else:
        name, _, settings = given.partition(":")
        built_in = {policy.name: policy for policy in game.policies}
        if name.strip().lower() not in built_in:
            raise InputError(
                f"{unknown(f'{game.name} policy', name, built_in)} Or give your own: FILE.py:NAME, or DIR/player.npz."
            )
        policy = built_in[name.strip().lower()]
    return policy.using(**parse_settings(settings or "", "parameter"))


def _from_file(game: SomeGame, path: Path, name: str | None) -> Policy:
    module, source = _run(path)
    members = vars(module)
    own = {key: each for key, each in members.items() if isinstance(each, Policy) and each not in game.policies}
    found = {key: each for key, each in own.items() if each.game == game.name}
    name = (name or "").strip()
    if not name and len(found) != 1:
        raise InputError(
            f"say which {game.name} policy of {path} to use, as {path}:NAME. It has: {', '.join(found) or 'none'}."
        )
    name = name or next(iter(found))
    if name not in members:
        raise unknown(f"{game.name} policy", name, found, where=f"{path}: ")
    if not isinstance(members[name], Policy):
        raise InputError(f"{path}: {name} is not a policy. Put @{game.name}.policy on the line above it.")
    policy = find_policy(game, members[name])
    return replace(policy.preset(f"{path}:{name}", policy.summary), source=source)


def _run(path: Path) -> tuple[ModuleType, str]:
    source = read_source(path, "policy file")
    try:
        return run_file(read_path(path), source)
    except (Exception, SystemExit) as error:
        explanation = users_traceback(error, with_kind=not isinstance(error, SimcardsError))
        raise PolicyError(f"{path} could not be loaded.\n{explanation}") from None
