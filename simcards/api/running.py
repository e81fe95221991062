"""Running a study: its folder, its workers, checkpoints, and Ctrl-C."""

import contextlib
import enum
import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Self, TypedDict

from simcards.api.result import Interrupted, Result, save
from simcards.compiling.snapshot import digest
from simcards.core.game import Setup
from simcards.core.inputs import Count, read_count, read_move_timeout
from simcards.errors import PolicyError, unknown
from simcards.players.entrant import Entrant
from simcards.players.fouls import Halted
from simcards.players.untrained import mention_untrained
from simcards.players.venue import Venue
from simcards.results.findings import Findings
from simcards.results.rows import distinct
from simcards.runner import cluster, format_1, store
from simcards.runner.checkpoint import read_tallies, write_tallies
from simcards.runner.cores import usable_cores
from simcards.runner.pace import affordable_games
from simcards.runner.plan import Plan
from simcards.runner.program import program_for
from simcards.runner.scheduler import Job, Progress, Scheduler
from simcards.runner.store import RunFolder
from simcards.runner.tally import Tally
from simcards.runner.workers import Threads, Workers, interruptibly
from simcards.studies.study import Part, Stopping, Study
from simcards.text import notices, read_path

MAX_JOBS = 1024
EARLY_STOP_CAP = 100_000_000

Restore = Callable[[RunFolder], object]


class Out(enum.Enum):
    DEFAULT = enum.auto()  # the command line's: a folder under results/runs, named by the run


class Running(TypedDict, total=False):
    """How to run a study. None of it changes the results."""

    jobs: Count | None  # threads or worker processes; by default the cores that this process may use
    out: str | Path | Out | None  # a folder to save the run in, and to resume it from
    plots: bool  # whether `out` gets charts and the HTML page
    cluster: object  # a Dask scheduler's address, "local", or a Client
    move_timeout: float | str | None  # the seconds that a policy may take for a move; 0 for no limit
    progress: Progress | None  # called with the games played and the games planned


def choose_games(
    games: Count | None, default: int, stopping: Stopping, plans_for: Callable[[int], Sequence[Plan]]
) -> int:
    if games is not None:
        return read_count(games)
    wanted = EARLY_STOP_CAP if stopping else default
    chosen = affordable_games(plans_for, wanted)
    if chosen < wanted:
        amount = f"at most {chosen:,}" if stopping else f"{chosen:,}"
        notices.info(
            "To save many minutes, this plays %s games for each rate, not %s. Choose with --games.",
            amount,
            f"{wanted:,}",
        )
    return chosen


def identify(*settings: object, plans: Sequence[Plan]) -> str:
    """The same for two runs if the shorter should be the start of the longer. A sample of its deals then shows it."""
    return digest(settings, list(map(store.describe_plan, plans)))


def identify_study(study: Study) -> str:
    return identify(study.name, astuple(study.stopping), study.settings, plans=study.plans)


class Run:
    """The folder and the workers that one call of a study uses. Leaving it ends every process that it started."""

    def __init__(self, options: Running, in_short: bool = False, confines_all: bool = False) -> None:
        for name in options:
            if name not in Running.__annotations__:
                raise TypeError(str(unknown("keyword argument", name, Running.__annotations__)))
        if options.get("cluster") is not None:
            cluster.leave_if_starting_as_a_worker()
        jobs = options.get("jobs")
        self.jobs = usable_cores() if jobs is None else read_count(jobs, "--jobs", most=MAX_JOBS)
        on_cluster = options.get("cluster") is not None
        self.venue = Venue(read_move_timeout(options.get("move_timeout")), self.jobs, on_cluster, confines_all)
        self.folder: RunFolder | None = None
        self.progress: Progress = options.get("progress") or (lambda played, planned: None)
        self._options, self._in_short, self.identity = options, in_short, ""
        self._warnings: dict[tuple[str, str], str] = {}  # by a policy's fingerprint and the kind of doubt
        self._tried: set[tuple[Entrant, Setup]] = set()
        self._untrained: list[str] = []
        self._other_warnings: list[str] = []
        self.planned: Study | None = None  # what a folder of format 1 must hold
        self._workers: Workers | None = None
        self._stack = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.venue.close()

    @contextlib.contextmanager
    def opened(
        self, name: str, identity: str, restore: Restore | None = None, claim: Restore | None = None
    ) -> Iterator[None]:
        """`restore` takes up what the folder holds of this run, or raises OtherRun.

        `claim` replaces the usual test of whether a folder that the user has named holds another run.
        """
        out, self.identity = self._options.get("out"), identity
        with self._stack:
            if out is Out.DEFAULT:
                for folder in store.default_folders(f"{re.sub(r'[^a-z0-9]+', '-', name.lower())[:60]}-{identity[:10]}"):
                    with contextlib.suppress(store.OtherRun):
                        self._move_into(folder, restore)
                        break
            elif out is not None:
                self._move_into(RunFolder(read_path(out)), restore, claim)
            is_fresh = not (self.folder and self.folder.has(store.PLAN_FILE))
            try:
                yield
            except PolicyError as error:
                # Mending the policy makes it another run, for which this folder should be free, unless it has a player.
                if self.folder and is_fresh and not self.folder.has(store.PLAYER_FILE):
                    if isinstance(error, Halted) and self.folder.has(store.TALLIES_FILE):  # perhaps it was only slow
                        self.folder.abandon_run()
                    else:
                        self.folder.forget_run()
                raise

    def _move_into(self, folder: RunFolder, restore: Restore | None, claim: Restore | None = None) -> None:
        with contextlib.ExitStack() as attempt:
            attempt.enter_context(folder.locked())
            if folder.has(store.PLAN_FILE) and (saved := folder.read_plan())["format"] == 1:
                self._upgrade(folder, saved["command"])
            if claim:
                claim(folder)
            else:
                folder.claim(self.identity)
            if restore:
                restore(folder)
            self.folder = folder
            self._stack.push(attempt.pop_all())

    def _upgrade(self, folder: RunFolder, command: str) -> None:
        name, plans = (self.planned.name, self.planned.plans) if self.planned else ("", [])
        write_tallies(folder, self.identity, format_1.take_over(folder, self.identity, name, plans))
        folder.write_plan(self.identity, name, command, plans)

    def try_policies(self, plans: Sequence[Plan]) -> None:
        """Warns of a user's policy that isn't the same compiled as in plain Python, and of untrained networks."""
        from simcards.runner.doubts import doubts_of_form  # imports numba

        tables = distinct((entrant, plan.setup) for plan in plans for entrant in plan.entrants)
        self.mention_untrained(tables)
        playing = {entrant.fingerprint for entrant, _ in tables}
        self._warnings = {key: doubt for key, doubt in self._warnings.items() if key[0] in playing}
        for entrant, setup in tables:
            if (entrant, setup) not in self._tried and (entrant.fingerprint, "difference") not in self._warnings:
                self._tried.add((entrant, setup))
                for kind, doubt in interruptibly(functools.partial(doubts_of_form, entrant, setup))._asdict().items():
                    self._doubt(entrant, kind, doubt)

    def mention_untrained(self, tables: Iterable[tuple[Entrant, Setup]]) -> None:
        self._untrained = mention_untrained(tables, already=self._untrained)

    def _try_repeats(self, plans: Sequence[Plan]) -> None:
        """After the games, so that any failure is met in one of them."""
        from simcards.runner.doubts import doubt_of_repeats

        tables = {
            each.fingerprint: (each, plan) for plan in plans for each in plan.entrants if not each.policy.compiled
        }
        for entrant, plan in tables.values():
            doubt = interruptibly(functools.partial(doubt_of_repeats, entrant, plan.setup, plan.seed))
            self._doubt(entrant, "repeats", doubt)

    def warn(self, text: str) -> None:
        self._other_warnings.append(text)
        notices.warning("warning: %s", text)

    def _doubt(self, entrant: Entrant, kind: str, doubt: str) -> None:
        if doubt and (entrant.fingerprint, kind) not in self._warnings:
            self._warnings[entrant.fingerprint, kind] = doubt
            notices.warning("warning: %s", doubt)

    def write_plan(self, study: str, command: str, plans: Sequence[Plan] = ()) -> None:
        if self.folder:
            self.folder.write_plan(self.identity, study, command, plans)

    def play(self, jobs: Sequence[Job], checkpoint: Callable[[], None] = lambda: None) -> None:
        """Where a failure puts a policy out, the jobs take turns, so that the same one always fails first."""
        for together in [[job] for job in jobs] if self.venue.confines_all else [jobs]:
            self._play_together(Scheduler(together, checkpoint, self.progress))

    def _play_together(self, scheduler: Scheduler) -> None:
        if scheduler.unfinished:
            # Compiling first keeps its notices off the progress bar, and a broken policy off the cluster.
            interruptibly(lambda: list(map(program_for, scheduler.unfinished)))
            scheduler.run(self._start_workers())

    def cancel_chunks(self) -> None:
        """After a failure that the run outlives."""
        from simcards.runner.pool import Pool

        if self._workers:
            self._workers.cancel()
        Pool.of(self.venue).cancel()

    def play_whole(self, plans: Sequence[Plan]) -> list[Tally]:
        """Plans that are not worth a checkpoint."""
        tallies = [Tally.empty(plan) for plan in plans]
        self.play([Job([tally]) for tally in tallies])
        return tallies

    def _start_workers(self) -> Workers:
        if self._workers is None:
            if (target := self._options.get("cluster")) is None:
                self._workers = Threads(self.jobs)
            else:
                self._workers = interruptibly(lambda: cluster.Cluster(target, self.venue))
            self._stack.callback(self._workers.close)
        return self._workers

    def study(self, study: Study) -> Result:
        """Plays what the study's folder doesn't hold yet."""
        self.planned, tallies = study, [Tally.empty(plan) for plan in study.plans]
        identity = identify_study(study)

        def restore(folder: RunFolder) -> None:
            tallies[:] = read_tallies(folder, identity, study.plans)

        with self.opened(f"{study.name}-{study.subject}", identity, restore):
            return self.complete(study, tallies)

    def complete(self, study: Study, tallies: Sequence[Tally]) -> Result:
        def checkpoint() -> None:
            if self.folder and any(tally.deals for tally in tallies):
                write_tallies(self.folder, self.identity, tallies)

        self.mention_saved(tallies)
        self.write_plan(study.name, study.command, study.plans)
        return self.play_out(study, tallies, checkpoint)

    def mention_saved(self, tallies: Sequence[Tally]) -> None:
        if self.folder and (saved := sum(tally.games for tally in tallies)):
            notices.info("Resuming from the %s games saved in %s.", f"{saved:,}", self.folder.path)

    def play_out(self, study: Study, tallies: Sequence[Tally], checkpoint: Callable[[], None]) -> Result:
        try:
            self.try_policies(study.plans)
            self.play([_job(study.stopping, *each) for each in study.split(tallies)], checkpoint)
            checkpoint()
            findings = study.findings(tallies)
            self._try_repeats(study.plans)
        except KeyboardInterrupt:
            checkpoint()
            raise self.interrupted(study.findings(tallies, partial=True)) from None
        return self.finish(findings)

    def finish(self, findings: Findings) -> Result:
        findings = replace(
            findings,
            warnings=[*self._other_warnings, *self._warnings.values()],
            details=[*findings.details, *self._untrained],
        )
        if self.folder:
            save(findings, self.folder, plots=self._options.get("plots", True) and not findings.partial)
        return Result(findings, self.folder.path if self.folder else None, self._in_short)

    def interrupted(self, findings: Findings) -> Interrupted:
        return Interrupted(self.finish(findings))


def _job(stopping: Stopping, part: Part, tallies: Sequence[Tally]) -> Job:
    return Job(tallies, (lambda tallies: stopping.is_met(part.read(tallies), part.watched)) if stopping else None)
