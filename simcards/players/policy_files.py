"""The policies that a Python file makes."""

from dataclasses import replace
from pathlib import Path

from simcards.core.game import SomeGame
from simcards.core.policy import Policy
from simcards.errors import InputError, SimcardsError, unknown
from simcards.jit.snapshot import digest
from simcards.players.failures import not_loaded
from simcards.players.neighbours import Loaded, run_file
from simcards.players.tracebacks import users_traceback
from simcards.players.worker import note_users_python
from simcards.text import read_path, read_source


def of_game(game: SomeGame, policy: Policy) -> Policy:
    """Returns the policy, unless it is for another game."""
    if policy.game != game.name:
        raise InputError(f"{policy.name} is a {policy.game} policy, and can't play {game.name}.")
    return policy


def policies_in(game: SomeGame, path: Path) -> tuple[list[Policy], list[str]]:
    """Returns the policies that a file makes itself, and the paths of the neighbours that it imported."""
    loaded = _run(path)
    imported = [each for module in loaded.neighbours for each in vars(module).values() if isinstance(each, Policy)]
    names = {each: name for name, each in reversed(_policies_of(game, loaded).items()) if each not in imported}
    files = [str(module.__file__) for module in loaded.neighbours]
    return [_as_from(path, loaded, name) for name in reversed(names.values())], files


def policy_in(game: SomeGame, path: Path, name: str | None, is_copy: bool = False) -> Policy:
    """Runs a file and returns one of its policies. A copy leaves earlier loads of the file as they are."""
    loaded = _run(path, is_copy)
    members, found = vars(loaded.module), _policies_of(game, loaded)
    name = (name or "").strip()
    if not (name or found):
        raise InputError(f"{path} has no {game.name} policy. Is @{game.name}.policy missing above its function?")
    if not name and len(found) > 1:
        raise InputError(f"say which {game.name} policy of {path} to use, as {path}:NAME. It has: {', '.join(found)}.")
    name = name or next(iter(found))
    if name not in members:
        raise unknown(f"{game.name} policy", name, found, where=f"{path}: ")
    if not isinstance(members[name], Policy):
        raise InputError(f"{path}: {name} is not a policy. Put @{game.name}.policy on the line above it.")
    of_game(game, members[name])
    return _as_from(path, loaded, name)


def _policies_of(game: SomeGame, loaded: Loaded) -> dict[str, Policy]:
    members = {name: each for name, each in vars(loaded.module).items() if isinstance(each, Policy)}
    return {name: each for name, each in members.items() if each.game == game.name and each not in game.policies}


def _as_from(path: Path, loaded: Loaded, name: str) -> Policy:
    """Returns a file's policy, named after the file and with what a worker needs to load it again."""
    policy: Policy = vars(loaded.module)[name]
    source = digest(loaded.source, policy.source) if policy.source else loaded.source  # it may load another file
    home = str(read_path(path).absolute()), name
    return replace(policy.preset(f"{path}:{name}", policy.summary), home=home, source=source)


def _run(path: Path, is_copy: bool = False) -> Loaded:
    source = read_source(path, "policy file")
    note_users_python()
    try:
        return run_file(read_path(path), source, is_copy)
    except (Exception, SystemExit) as error:
        raise not_loaded(str(path), users_traceback(error, with_kind=not isinstance(error, SimcardsError))) from None
