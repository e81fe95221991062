"""Finding a policy from how it is written: `greedy`, `greedy:hide_until=10` or `bots.py:timid:keep=2`."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from simcards.compiling.snapshot import digest
from simcards.core.game import SomeGame
from simcards.core.inputs import as_list, parse_settings
from simcards.core.policy import Policy
from simcards.errors import InputError, SimcardsError, brief, unknown
from simcards.players.command import is_command, program_policy
from simcards.players.entrant import Entrant, with_distinct_labels
from simcards.players.fouls import not_loaded
from simcards.players.neighbours import Loaded, run_file
from simcards.players.tracebacks import users_traceback
from simcards.players.venue import Venue
from simcards.text import read_path, read_source

PolicyLike = str | Path | Policy
Policies = PolicyLike | Sequence[PolicyLike]

MAX_FOLDER_FILES = 500

_FROM_WEIGHTS = re.compile(r"(?P<file>.+\.npz)(?::(?P<settings>.*))?", re.IGNORECASE | re.DOTALL)
_FROM_FILE = re.compile(r"(?P<file>.+?\.py)(?::(?P<name>[^:=]*))?(?::(?P<settings>.*))?", re.IGNORECASE | re.DOTALL)


def policy_list(given: Policies | None) -> list[PolicyLike]:
    return as_list(cast(Iterable[PolicyLike] | None, given))


def read_entrants(
    game: SomeGame, given: Sequence[PolicyLike], venue: Venue, folder: Path | None = None
) -> list[Entrant]:
    # A file runs once, however often it is named in the same way.
    loaded: dict[object, Entrant] = {}
    keys = [each if isinstance(each, str | Path) else id(each) for each in given]
    for key, each in zip(keys, given, strict=True):
        if key not in loaded:
            loaded[key] = Entrant.of(find_policy(game, each, folder), venue)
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
    if is_command(given):
        return program_policy(game.name, given, folder or Path())
    if match := _FROM_WEIGHTS.fullmatch(given.strip()):
        from simcards.players.weights import read_weights  # imports NumPy

        policy, settings = read_weights(game, (folder or Path()) / match["file"]).as_policy(), match["settings"]
    elif match := _FROM_FILE.fullmatch(given.strip()):
        policy, settings = policy_in(game, (folder or Path()) / match["file"], match["name"]), match["settings"]
    else:
        name, _, settings = given.partition(":")
        built_in = {policy.name: policy for policy in game.policies}
        if name.strip().lower() not in built_in:
            if is_folder(game, given):
                raise InputError(f"{given} is a folder. Only `tournament` and `check` take one: name a file in it.")
            own = 'FILE.py:NAME, DIR/player.npz or "cmd:PROGRAM"'
            raise InputError(f"{unknown(f'{game.name} policy', name, built_in)} Or give your own: {own}.")
        policy = built_in[name.strip().lower()]
    return policy.using(**parse_settings(settings or "", "parameter"))


def file_named(given: object) -> Path | None:
    """The policy file, if this is a policy of one."""
    text = str(given).strip() if isinstance(given, str | Path) and not is_command(given) else ""
    match = None if _FROM_WEIGHTS.fullmatch(text) else _FROM_FILE.fullmatch(text)
    return Path(match["file"]) if match else None


def is_folder(game: SomeGame, given: object) -> bool:
    """A built-in policy's name is not taken for a folder's."""
    if not isinstance(given, str | Path) or given in ("", *(policy.name for policy in game.policies)):
        return False
    return not is_command(given) and os.path.isdir(os.path.expanduser(given))  # noqa: PTH111, PTH112 (never raise)


def files_in(folder: Path) -> list[Path]:
    """Its Python files by name, but for hidden ones, such as those that macOS puts in a zip."""
    try:
        found = (each for each in read_path(folder).iterdir() if each.suffix.lower() == ".py" and not each.is_dir())
        names = sorted(each.name for each in found if not each.name.startswith("."))
    except OSError as error:
        raise InputError(f"the folder {folder} can't be read: {error.strerror}.") from None
    if not names:
        raise InputError(f"the folder {folder} has no .py file directly in it.")
    if len(names) > MAX_FOLDER_FILES:
        raise InputError(f"the folder {folder} has {len(names):,} .py files, and the limit is {MAX_FOLDER_FILES}.")
    return [folder / name for name in names]


def policies_in(game: SomeGame, path: Path) -> tuple[list[Policy], list[str]]:
    """Those that a file makes itself, and the paths of the neighbours that it imported."""
    loaded = _run(path)
    imported = [each for module in loaded.neighbours for each in vars(module).values() if isinstance(each, Policy)]
    names = {each: name for name, each in reversed(_policies_of(game, loaded).items()) if each not in imported}
    files = [str(module.__file__) for module in loaded.neighbours]
    return [_as_from(path, loaded, name) for name in reversed(names.values())], files


def policy_in(game: SomeGame, path: Path, name: str | None) -> Policy:
    loaded = _run(path)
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
    find_policy(game, members[name])
    return _as_from(path, loaded, name)


def _policies_of(game: SomeGame, loaded: Loaded) -> dict[str, Policy]:
    members = {name: each for name, each in vars(loaded.module).items() if isinstance(each, Policy)}
    return {name: each for name, each in members.items() if each.game == game.name and each not in game.policies}


def _as_from(path: Path, loaded: Loaded, name: str) -> Policy:
    policy: Policy = vars(loaded.module)[name]
    source = digest(loaded.source, policy.source) if policy.source else loaded.source  # it may load another file
    home = str(read_path(path).absolute()), name
    return replace(policy.preset(f"{path}:{name}", policy.summary), home=home, source=source)


def _run(path: Path) -> Loaded:
    source = read_source(path, "policy file")
    try:
        return run_file(read_path(path), source)
    except (Exception, SystemExit) as error:
        raise not_loaded(str(path), users_traceback(error, with_kind=not isinstance(error, SimcardsError))) from None
