"""Loads the entrants of a cup or a check, of which some may be whole folders, and some may be broken."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from simcards.core.game import Setup
from simcards.core.shell import command
from simcards.errors import InputError
from simcards.players import loading
from simcards.players.command import MissingProgram
from simcards.players.entrant import Entrant, with_distinct_labels
from simcards.players.failures import EntrantError, FailureSummary, Status
from simcards.players.loading import PolicyLike
from simcards.players.pool import Pool
from simcards.players.remote import prepare
from simcards.players.weights import is_a_player
from simcards.report.blocks import Block, CommandBlock, Paragraph, TextTable
from simcards.report.rows import MultiSizeRow, Tables
from simcards.run.executors import map_in_order
from simcards.text import listed, read_path

_Loaded = tuple[Sequence[Entrant | FailureSummary], Sequence[str]]  # with the files that they imported


@dataclass
class Roster:
    """All that was entered: each policy that loaded, and the failure of each that didn't."""

    entries: list[Entrant | FailureSummary]  # in the order given, and a folder's files by name
    warnings: list[str]  # of what a folder holds that neither enters nor is imported

    @property
    def entrants(self) -> list[Entrant]:
        return [each for each in self.entries if isinstance(each, Entrant)]


@dataclass(frozen=True)
class _FolderFile:
    """A file that was found in a folder, and so enters all its policies."""

    path: Path

    def __str__(self) -> str:
        return str(self.path)


def enter(setup: Setup, given: Sequence[PolicyLike], pool: Pool, jobs: int, is_lenient: bool) -> Roster:
    """Returns the loaded entrants. One that doesn't load or compile raises an error, unless `is_lenient` is set."""
    sources: dict[object, PolicyLike | _FolderFile] = {}
    others: list[Path] = []
    for each in given:
        if loading.is_folder(setup.game, each):
            files, rest = loading.files_in(Path(str(each)))
            sources |= {_FolderFile(file): _FolderFile(file) for file in files}
            others += rest
        else:
            sources[each if isinstance(each, str | Path) else id(each)] = each
    load = _load_leniently if is_lenient else _load
    found = list(map_in_order([functools.partial(load, setup, each, pool) for each in sources.values()], jobs))
    entries = [entry for loaded, _ in found for entry in loaded]
    imported = [file for _, files in found for file in files]
    empty = [Path(str(source)) for source, (loaded, _) in zip(sources.values(), found, strict=True) if not loaded]
    return Roster(_labelled(entries), _unused_file_warnings(setup, empty, others, imported))


def _labelled(entries: Sequence[Entrant | FailureSummary]) -> list[Entrant | FailureSummary]:
    """Returns the entries without repeats, and with a different label for each entrant."""
    entrants = iter(with_distinct_labels(each for each in entries if isinstance(each, Entrant)))
    relabelled = [next(entrants) if isinstance(each, Entrant) else each for each in entries]
    return list({each.label: each for each in relabelled}.values())


def _unused_file_warnings(
    setup: Setup, empty: Sequence[Path], others: Sequence[Path], imported: Sequence[str]
) -> list[str]:
    """Returns warnings of the files without a policy, and of a folder's other contents, unless they were imported."""
    used = {place for file in imported for place in (Path(file), *Path(file).parents)}
    unused = [each for each in (*empty, *others) if read_path(each).absolute() not in used]
    python_files = [file for file in unused if file in empty and file.suffix.lower() == ".py"]
    game = setup.game.name
    warnings = [f"{file} has no {game} policy. Is @{game}.policy missing?" for file in python_files]
    if skipped := [file for file in unused if file not in python_files]:
        warnings.append(f"only policies and trained players enter, so this leaves out {listed(skipped)}.")
    return warnings


def with_replay(summary: FailureSummary, setup: Setup, spec: str) -> FailureSummary:
    """Returns the failure with a command that shows it. One that came before any deal shows in any replay."""
    again = command("replay", setup.game.name, spec, players=setup.players, rule=setup.changed_rules)
    return summary._replace(replay=summary.replay or again)


def _load(setup: Setup, source: PolicyLike | _FolderFile, pool: Pool) -> _Loaded:
    if not isinstance(source, _FolderFile):
        return [loading.read_entrant(setup.game, source, pool)], []
    if source.path.suffix.lower() == ".py":
        return loading.read_file_entrants(setup.game, source.path, pool)
    is_data = source.path.suffix.lower() == ".npz" and not is_a_player(source.path)
    return [] if is_data else [loading.read_entrant(setup.game, source.path, pool)], []


def _load_leniently(setup: Setup, source: PolicyLike | _FolderFile, pool: Pool) -> _Loaded:
    """Returns what `_load` does, but with a failure in place of each policy that is broken."""
    name, file = str(source).strip(), loading.file_named(source)
    try:
        loaded, imported = _load(setup, source, pool)
    except EntrantError as error:
        return [with_replay(error.summary._replace(label=name), setup, name)], []
    except InputError as error:
        is_there = isinstance(source, _FolderFile) or (file and read_path(file).is_file())
        if not (is_there or isinstance(error, MissingProgram)):
            raise
        return [with_replay(FailureSummary.of(name, Status.DOESNT_LOAD, str(error)), setup, name)], []
    return [_compiled(setup, each) if isinstance(each, Entrant) else each for each in loaded], imported


def _compiled(setup: Setup, entrant: Entrant) -> Entrant | FailureSummary:
    """Returns the entrant if it compiles, or else its failure."""
    try:
        if entrant.pool and entrant.policy.compiled:
            with entrant.pool.borrowed() as worker:
                prepare(entrant.pool, worker, setup, entrant)
    except EntrantError as error:
        return with_replay(error.summary, setup, entrant.spec)
    return entrant


@dataclass(frozen=True)
class Disqualified(MultiSizeRow):
    """An entrant that was put out, and why."""

    table = "disqualified"
    policy: str
    status: str
    reason: str
    deal: int | None
    replay: str

    @classmethod
    def brief(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield TextTable("Disqualified", ["policy", "why"], [[row.policy, row.status] for row in rows])
        yield from reason_blocks(rows)


def reason_blocks(rows: Sequence[Disqualified]) -> Iterator[Block]:
    """Yields each row's reason, and the command that shows it."""
    for row in rows:
        yield Paragraph(f"{row.policy} - {row.reason}")
        yield CommandBlock(row.replay)
