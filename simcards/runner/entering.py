"""Taking in the entrants of a cup or a check, of which some may be whole folders, and some may be broken."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from simcards.commands import command
from simcards.core.game import Setup
from simcards.errors import InputError
from simcards.players import loading
from simcards.players.command import MissingProgram
from simcards.players.entrant import Entrant, with_distinct_labels
from simcards.players.fouls import Blame, EntrantError, Status
from simcards.players.loading import PolicyLike
from simcards.players.venue import Venue
from simcards.runner import confined, worker
from simcards.runner.parcels import settle_in
from simcards.runner.pool import Pool, deadline
from simcards.runner.workers import map_in_order
from simcards.text import read_path


@dataclass
class Entries:
    """In the order given, and a folder's files by name."""

    outcomes: list[Entrant | Blame] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # of a folder's files that have no policy, and that none imports

    @property
    def entrants(self) -> list[Entrant]:
        return [each for each in self.outcomes if isinstance(each, Entrant)]


@dataclass(frozen=True)
class _WholeFile:
    path: Path

    def __str__(self) -> str:
        return str(self.path)


def enter(setup: Setup, given: Sequence[PolicyLike], venue: Venue) -> Entries:
    """In a venue that confines them all, one that doesn't load or compile gives a Blame. Elsewhere it raises."""
    sources: dict[object, PolicyLike | _WholeFile] = {}
    for each in given:
        if loading.is_folder(setup.game, each):
            sources |= {_WholeFile(file): _WholeFile(file) for file in loading.files_in(Path(str(each)))}
        else:
            sources[each if isinstance(each, str | Path) else id(each)] = each
    if venue.confines_all:
        tasks = [functools.partial(_vet, setup, each, venue) for each in sources.values()]
        found = list(map_in_order(tasks, venue.jobs))
    else:
        found = [_load(setup, each, venue) for each in sources.values()]
    imported = {Path(file).resolve() for _, files in found for file in files}
    idle = [each for each, (own, _) in zip(sources.values(), found, strict=True) if not own]
    outcomes = [each for own, _ in found for each in own]
    labelled = iter(with_distinct_labels(each for each in outcomes if isinstance(each, Entrant)))
    by_label = {each.label: each for each in (next(labelled) if isinstance(one, Entrant) else one for one in outcomes)}
    unused = [str(each) for each in idle if read_path(str(each)).resolve() not in imported]
    advice = f"has no {setup.game.name} policy. Is @{setup.game.name}.policy missing?"
    return Entries(list(by_label.values()), [f"{file} {advice}" for file in unused])


def with_replay(blame: Blame, setup: Setup, spec: str) -> Blame:
    """One that failed before any deal fails in any replay."""
    again = command("replay", setup.game.name, spec, players=setup.players, rule=setup.changed_rules)
    return blame._replace(replay=blame.replay or again)


def _load(
    setup: Setup, source: PolicyLike | _WholeFile, venue: Venue
) -> tuple[Sequence[Entrant | Blame], Sequence[str]]:
    """Its entrants, and the files that it imported."""
    if isinstance(source, _WholeFile):
        policies, files = loading.policies_in(setup.game, source.path)
        return [Entrant.of(policy, venue) for policy in policies], files
    return [Entrant.of(loading.find_policy(setup.game, source), venue)], []


def _load_in_worker(setup: Setup, source: PolicyLike | _WholeFile) -> tuple[Sequence[Entrant | Blame], Sequence[str]]:
    loaded, files = _load(setup, source, worker.venue)
    for entrant in loaded:
        if isinstance(entrant, Entrant):
            settle_in(entrant)
    return loaded, files


def _vet(
    setup: Setup, source: PolicyLike | _WholeFile, venue: Venue
) -> tuple[Sequence[Entrant | Blame], Sequence[str]]:
    name, named = str(source).strip(), loading.file_named(source)
    if not (isinstance(source, _WholeFile) or (named and read_path(named).is_file())):
        try:
            return _load(setup, source, venue)
        except MissingProgram as error:
            return [with_replay(Blame.of(name, Status.DOESNT_LOAD, str(error)), setup, name)], []
    try:
        with Pool.of(venue).borrowed(venue) as process, confined.loading(name):
            look = deadline(max(venue.move_timeout, confined.LOADING_SECONDS))
            loaded, files = process.call(venue, (_load_in_worker, (setup, source)), look)
    except EntrantError as error:
        return [with_replay(error.blame._replace(label=name), setup, name)], []
    except InputError as error:
        return [with_replay(Blame.of(name, Status.DOESNT_LOAD, str(error)), setup, name)], []
    return [_compiled(setup, each) if isinstance(each, Entrant) else each for each in loaded], files


def _compiled(setup: Setup, entrant: Entrant) -> Entrant | Blame:
    try:
        if entrant.policy.compiled:
            with Pool.of(entrant.venue).borrowed(entrant.venue) as process:
                confined.get_ready(process, entrant.venue, setup, entrant)
    except EntrantError as error:
        return with_replay(error.blame, setup, entrant.spec)
    return entrant
