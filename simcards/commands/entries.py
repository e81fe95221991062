"""Taking in the entrants of a cup or a check, of which some may be whole folders, and some may be broken."""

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
from simcards.report.blocks import Block, Command, Paragraph, TextTable
from simcards.report.rows import Spanning, Tables
from simcards.run.executors import map_in_order
from simcards.text import listed, read_path

_Found = tuple[Sequence[Entrant | FailureSummary], Sequence[str]]  # with the files that they imported


@dataclass
class Entries:
    outcomes: list[Entrant | FailureSummary]  # in the order given, and a folder's files by name
    warnings: list[str]  # of what a folder holds that neither enters nor is imported

    @property
    def entrants(self) -> list[Entrant]:
        return [each for each in self.outcomes if isinstance(each, Entrant)]


@dataclass(frozen=True)
class _FolderFile:
    path: Path

    def __str__(self) -> str:
        return str(self.path)


def enter(setup: Setup, given: Sequence[PolicyLike], pool: Pool, jobs: int, is_lenient: bool) -> Entries:
    """Loads the entrants. One that doesn't load or compile raises an error, unless `is_lenient`."""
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
    outcomes = [each for own, _ in found for each in own]
    labelled = iter(with_distinct_labels(each for each in outcomes if isinstance(each, Entrant)))
    by_label = {each.label: each for each in (next(labelled) if isinstance(one, Entrant) else one for one in outcomes)}

    imported = {place for _, files in found for file in files for place in (Path(file), *Path(file).parents)}
    idle = [Path(str(each)) for each, (own, _) in zip(sources.values(), found, strict=True) if not own]
    unused = [each for each in (*idle, *others) if read_path(each).absolute() not in imported]
    advice = f"has no {setup.game.name} policy. Is @{setup.game.name}.policy missing?"
    warnings = [f"{file} {advice}" for file in unused if file.suffix.lower() == ".py" and file in idle]
    if skipped := [file for file in unused if file.suffix.lower() != ".py" or file not in idle]:
        warnings.append(
            f"only policy files, strategies and trained players enter, so this leaves out {listed(skipped)}."
        )
    return Entries(list(by_label.values()), warnings)


def with_replay(blame: FailureSummary, setup: Setup, spec: str) -> FailureSummary:
    """Adds a command that shows the failure. One that failed before any deal fails in any replay."""
    again = command("replay", setup.game.name, spec, players=setup.players, rule=setup.changed_rules)
    return blame._replace(replay=blame.replay or again)


def _load(setup: Setup, source: PolicyLike | _FolderFile, pool: Pool) -> _Found:
    if not isinstance(source, _FolderFile):
        return [loading.read_entrant(setup.game, source, pool)], []
    if source.path.suffix.lower() == ".py":
        return loading.read_file_entrants(setup.game, source.path, pool)
    is_data = source.path.suffix.lower() == ".npz" and not is_a_player(source.path)
    return [] if is_data else [loading.read_entrant(setup.game, source.path, pool)], []


def _load_leniently(setup: Setup, source: PolicyLike | _FolderFile, pool: Pool) -> _Found:
    name, file = str(source).strip(), loading.file_named(source)
    try:
        loaded, imported = _load(setup, source, pool)
    except EntrantError as error:
        return [with_replay(error.blame._replace(label=name), setup, name)], []
    except InputError as error:
        is_there = isinstance(source, _FolderFile) or (file and read_path(file).is_file())
        if not (is_there or isinstance(error, MissingProgram)):
            raise
        return [with_replay(FailureSummary.of(name, Status.DOESNT_LOAD, str(error)), setup, name)], []
    return [_compiled(setup, each) if isinstance(each, Entrant) else each for each in loaded], imported


def _compiled(setup: Setup, entrant: Entrant) -> Entrant | FailureSummary:
    try:
        if entrant.pool and entrant.policy.compiled:
            with entrant.pool.borrowed() as worker:
                prepare(entrant.pool, worker, setup, entrant)
    except EntrantError as error:
        return with_replay(error.blame, setup, entrant.spec)
    return entrant


@dataclass(frozen=True)
class Disqualified(Spanning):
    table = "disqualified"
    policy: str
    status: str
    reason: str
    deal: int | None
    replay: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield TextTable("Disqualified", ["policy", "why"], [[row.policy, row.status] for row in rows])
        yield from _reasons(rows)


def _reasons(rows: Sequence[Disqualified]) -> Iterator[Block]:
    for row in rows:
        yield Paragraph(f"{row.policy} - {row.reason}")
        yield Command(row.replay)
