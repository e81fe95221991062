"""A policy is found from how it is written: `greedy:hide_until=10`, `grandma.txt` or `bots.py:timid:keep=2`."""

import functools
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from simcards.core.game import SomeGame
from simcards.core.inputs import as_list, parse_settings
from simcards.core.policy import Policy
from simcards.errors import InputError, brief, unknown
from simcards.players import sources
from simcards.players.command import is_command, program_policy
from simcards.players.entrant import Entrant, with_distinct_labels
from simcards.players.policy_files import of_game, policies_in, policy_in
from simcards.players.pool import Pool
from simcards.players.remote import loading_limit, reporting_load_failure
from simcards.players.strategy import is_a_strategy, obeying, read_strategy
from simcards.players.weights import read_weights
from simcards.text import listed, read_path

_Load = Callable[[], tuple[list[Policy], list[str]]]  # gives policies, and the files that they imported
PolicyLike = str | Path | Policy
Policies = PolicyLike | Sequence[PolicyLike]

MAX_FOLDER_FILES = 500
_MOST_BASES = 8  # strategy files, each of which plays like the next

_FROM_WEIGHTS = re.compile(r"(?P<file>.+\.npz)(?::(?P<settings>.*))?", re.IGNORECASE | re.DOTALL)
_FROM_SENTENCES = re.compile(r"(?P<file>.+?\.txt)(?::(?P<settings>.*))?", re.IGNORECASE | re.DOTALL)
_FROM_FILE = re.compile(r"(?P<file>.+?\.py)(?::(?P<name>[^:=]*))?(?::(?P<settings>.*))?", re.IGNORECASE | re.DOTALL)


def policy_list(given: Policies | None) -> list[PolicyLike]:
    return as_list(cast(Iterable[PolicyLike] | None, given))


def read_entrants(game: SomeGame, given: Sequence[PolicyLike], pool: Pool, folder: Path | None = None) -> list[Entrant]:
    """Returns an entrant for each policy. A file runs once, however often it is named in the same way."""
    loaded: dict[object, Entrant] = {}
    keys = [each if isinstance(each, str | Path) else id(each) for each in given]
    for key, each in zip(keys, given, strict=True):
        if key not in loaded:
            loaded[key] = read_entrant(game, each, pool, folder)
    return with_distinct_labels(loaded[key] for key in keys)


def read_entrant(game: SomeGame, given: PolicyLike, pool: Pool, folder: Path | None = None) -> Entrant:
    """Returns an entrant that plays in the pool's workers, unless it is built in. No file is run in this process."""
    if _strategy_named(given):
        base, bases_folder, build = _unravelled(game, str(given), folder)
        entrant = read_entrant(game, base, pool, bases_folder)
        return entrant.playing(build(entrant.policy))
    if file := file_named(given):
        [entrant], _ = _load_in_worker(functools.partial(_one_policy, game, given, folder), str(file), pool)
        return entrant
    return _admitted(*sources.packed(Entrant.of(find_policy(game, given, folder)), is_named=False), pool)


def read_file_entrants(game: SomeGame, file: Path, pool: Pool) -> tuple[list[Entrant], list[str]]:
    """Returns an entrant for each policy that a file makes, and the paths of the neighbours that it imported."""
    return _load_in_worker(functools.partial(policies_in, game, file), str(file), pool)


def _one_policy(game: SomeGame, given: PolicyLike, folder: Path | None) -> tuple[list[Policy], list[str]]:
    return [find_policy(game, given, folder)], []


def _load_in_worker(load: _Load, label: str, pool: Pool) -> tuple[list[Entrant], list[str]]:
    with pool.borrowed() as worker, reporting_load_failure(label):
        found, imported = worker.call(functools.partial(_packed, load, pool.feeds_cluster), loading_limit(pool))
    return [_admitted(entrant, source, pool) for entrant, source in found], imported


def _packed(load: _Load, for_cluster: bool) -> tuple[list[tuple[Entrant, sources.PolicySource | None]], list[str]]:
    policies, imported = load()
    found = [sources.packed(Entrant.of(policy), True, for_cluster) for policy in policies]
    for (entrant, source), policy in zip(found[:1], policies, strict=False):  # the others share its globals
        sources.receive(entrant.fingerprint, source, policy)
    return found, imported


def _admitted(entrant: Entrant, source: sources.PolicySource | None, pool: Pool) -> Entrant:
    if entrant.is_built_in:
        return entrant
    pool.sources[entrant.fingerprint] = source
    return replace(entrant, pool=pool)


def without_repeats(entrants: Sequence[Entrant]) -> list[Entrant]:
    return list({entrant.label: entrant for entrant in entrants}.values())


def find_policy(game: SomeGame, given: PolicyLike, folder: Path | None = None) -> Policy:
    """Returns the policy that is written so. A path counts from `folder`, or else from the working directory."""
    if isinstance(given, Policy):
        return of_game(game, given)
    given = str(given) if isinstance(given, Path) else given
    if not isinstance(given, str):
        name = getattr(given, "__name__", brief(given))
        raise InputError(f"{name} is not a policy. Give a policy's name, or a function under @{game.name}.policy.")
    if is_command(given):
        return program_policy(game.name, given, folder or Path())
    if _strategy_named(given):
        base, bases_folder, build = _unravelled(game, given, folder)
        return build(find_policy(game, base, bases_folder))
    if match := _FROM_WEIGHTS.fullmatch(given.strip()):
        policy, settings = read_weights(game, _path_from(folder, match["file"])).as_policy(), match["settings"]
    elif match := _FROM_FILE.fullmatch(given.strip()):
        policy, settings = policy_in(game, _path_from(folder, match["file"]), match["name"]), match["settings"]
    else:
        name, _, settings = given.partition(":")
        built_in = {policy.name: policy for policy in game.policies}
        if name.strip().lower() not in built_in:
            if is_folder(game, given):
                raise InputError(f"{given} is a folder. Only `tournament` and `check` take one: name a file in it.")
            own = 'FILE.txt, FILE.py:NAME, DIR/player.npz or "cmd:PROGRAM"'
            raise InputError(f"{unknown(f'{game.name} policy', name, built_in)} Or give your own: {own}.")
        policy = built_in[name.strip().lower()]
        _point_to_another(game, policy, settings)
    return policy.using(**parse_settings(settings or "", "parameter"))


def _point_to_another(game: SomeGame, policy: Policy, settings: str) -> None:
    """Refuses settings for a built-in policy that has no parameters, if another has them all."""
    names = set(parse_settings(settings, "parameter"))
    others = [f"{each.name}:{settings}" for each in game.policies if names <= set(each.parameters)]
    if names and others and not policy.parameters:
        raise InputError(f"{policy.name} has no parameters. Did you mean {listed(others, 'or')}?")


def _unravelled(
    game: SomeGame, given: str, folder: Path | None, depth: int = 0
) -> tuple[str, Path | None, Callable[[Policy], Policy]]:
    """Returns a strategy's base that is no strategy, the folder which that counts from, and what builds on it."""
    if not (match := _strategy_named(given)):
        return given, folder, lambda policy: policy
    path = _path_from(folder, match["file"])
    if depth == _MOST_BASES:
        raise InputError(f"{path} plays like itself, or is in a chain of more than {_MOST_BASES} strategy files.")
    written, settings = read_strategy(game, path), parse_settings(match["settings"] or "", "parameter")
    base, bases_folder, build = _unravelled(game, written.base, path.parent, depth + 1)
    return base, bases_folder, lambda policy: obeying(build(policy), written.sentences, str(path)).using(**settings)


def _path_from(folder: Path | None, written: str) -> Path:
    """Returns a path that counts from this folder, unless it starts at the root or at a home folder."""
    return Path(written) if folder is None or written.startswith("~") else folder / written


def _as_path(given: object) -> str:
    return str(given).strip() if isinstance(given, str | Path) and not is_command(given) else ""


def _strategy_named(given: object) -> re.Match[str] | None:
    return _FROM_SENTENCES.fullmatch(_as_path(given))


def file_named(given: object) -> Path | None:
    """Returns the policy file or strategy file, if this is a policy of one."""
    text = _as_path(given)
    match = None if _FROM_WEIGHTS.fullmatch(text) else _strategy_named(text) or _FROM_FILE.fullmatch(text)
    return Path(match["file"]) if match else None


def is_folder(game: SomeGame, given: object) -> bool:
    """Returns whether this names a folder, and no built-in policy."""
    if not isinstance(given, str | Path) or given in ("", *(policy.name for policy in game.policies)):
        return False
    return not is_command(given) and os.path.isdir(os.path.expanduser(given))  # noqa: PTH111, PTH112 (never raise)


def files_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """Returns a folder's policy files by name, and all else in it but what is hidden or made by Python."""
    try:
        names = sorted(each.name for each in read_path(folder).iterdir() if not each.name.startswith((".", "__")))
    except OSError as error:
        raise InputError(f"the folder {folder} can't be read: {error.strerror}.") from None
    paths = [folder / name for name in names]
    files = [each for each in paths if _may_hold_a_policy(each)]
    if not files:
        raise InputError(f"the folder {folder} has no .py file and no strategy directly in it.")
    if len(files) > MAX_FOLDER_FILES:
        raise InputError(f"the folder {folder} has {len(files):,} policy files, and the limit is {MAX_FOLDER_FILES}.")
    return files, [each for each in paths if each not in files]


def _may_hold_a_policy(path: Path) -> bool:
    suffix = "" if read_path(path).is_dir() else path.suffix.lower()
    return is_a_strategy(path) if suffix == ".txt" else suffix in (".py", ".npz")
