"""Running a study: its folder, its workers, checkpoints, and Ctrl-C."""

import contextlib
import enum
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypedDict

from simcards.api.result import Interrupted, Result, save
from simcards.compiling.snapshot import digest
from simcards.core.inputs import Count, read_count
from simcards.errors import InputError, PolicyError, unknown
from simcards.results.findings import Findings
from simcards.runner import store
from simcards.runner.compiled import engine_digest
from simcards.runner.pace import affordable_games
from simcards.runner.plan import Plan
from simcards.runner.program import program_for
from simcards.runner.scheduler import Job, Progress, Scheduler
from simcards.runner.store import RunFolder
from simcards.runner.tally import Tally
from simcards.runner.workers import Threads, Workers, interruptibly, usable_cores
from simcards.studies.study import Part, Stopping, Study
from simcards.text import notices

MAX_JOBS = 1024
EARLY_STOP_CAP = 100_000_000


class Out(enum.Enum):
    DEFAULT = enum.auto()  # the command line's: a folder under results/runs, named by the run


class Running(TypedDict, total=False):
    """How to run a study. None of it changes the results."""

    jobs: Count | None  # threads; by default the cores that this process may use
    out: str | Path | Out | None  # a folder to save the run in, and to resume it from
    plots: bool  # whether `out` gets charts and the HTML page
    cluster: object  # a Dask scheduler's address, "local", or a Client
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
    """The same for two runs if, and only if, the shorter is the start of the longer."""
    return digest(settings, [(store.describe_plan(plan), engine_digest(plan.setup.game)) for plan in plans])


class Run:
    """The folder and the workers that one call of a study uses."""

    def __init__(self, options: Running) -> None:
        for name in options:
            if name not in Running.__annotations__:
                raise TypeError(str(unknown("keyword argument", name, Running.__annotations__)))
        jobs = options.get("jobs")
        self.jobs = usable_cores() if jobs is None else read_count(jobs, "--jobs", most=MAX_JOBS)
        self.folder: RunFolder | None = None
        self.progress: Progress = options.get("progress") or (lambda played, planned: None)
        self._options, self._identity = options, ""
        self._workers: Workers | None = None
        self._stack = contextlib.ExitStack()

    @contextlib.contextmanager
    def opened(self, name: str, identity: str, plans: Sequence[Plan] = ()) -> Iterator[None]:
        out, self._identity = self._options.get("out"), identity
        with self._stack:
            if out is not None:
                slug = f"{re.sub(r'[^a-z0-9]+', '-', name.lower())[:60]}-{identity[:10]}"
                self.folder = (
                    store.default_folder(slug, plans) if out is Out.DEFAULT else RunFolder(Path(out).expanduser())
                )
                self._stack.enter_context(self.folder.locked()).claim(identity)
            is_fresh = not (self.folder and self.folder.has(store.PLAN_FILE))
            try:
                yield
            except PolicyError:
                # Mending the policy makes it another run, for which this folder should be free.
                if self.folder and is_fresh:
                    self.folder.remove(store.TALLIES_FILE, store.TRIALS_FILE, store.PLAN_FILE)
                raise

    def write_plan(self, study: str, command: str, plans: Sequence[Plan] = ()) -> None:
        if self.folder:
            self.folder.write_plan(self._identity, study, command, plans)

    def play(self, jobs: Sequence[Job], checkpoint: Callable[[], None] = lambda: None) -> None:
        scheduler = Scheduler(jobs, checkpoint, self.progress)
        if scheduler.unfinished:
            # Compiling first keeps its notices off the progress bar, and a broken policy off the cluster.
            interruptibly(lambda: list(map(program_for, scheduler.unfinished)))
            scheduler.run(self._start_workers())

    def play_whole(self, plans: Sequence[Plan]) -> list[Tally]:
        """Plans that are not worth a checkpoint."""
        tallies = [Tally.empty(plan) for plan in plans]
        self.play([Job([tally]) for tally in tallies])
        return tallies

    def _start_workers(self) -> Workers:
        if self._workers is None:
            if (cluster := self._options.get("cluster")) is None:
                self._workers = Threads(self.jobs)
            else:
                from simcards.runner.cluster import Cluster

                self._workers = interruptibly(lambda: Cluster(cluster, self.jobs))
            self._stack.callback(self._workers.close)
        return self._workers

    def complete(self, study: Study) -> Result:
        """Plays what the folder doesn't hold yet."""
        tallies = self._resume(study)

        def checkpoint() -> None:
            if self.folder:
                self.folder.write_tallies(self._identity, tallies)

        self.write_plan(study.name, study.command, study.plans)
        try:
            self.play([_job(study.stopping, *each) for each in study.split(tallies)], checkpoint)
            checkpoint()
            findings = study.findings(tallies)
        except KeyboardInterrupt:
            checkpoint()
            raise self.interrupted(study.findings(tallies, partial=True)) from None
        return self.finish(findings)

    def _resume(self, study: Study) -> list[Tally]:
        if not self.folder:
            return [Tally.empty(plan) for plan in study.plans]
        tallies = self.folder.read_tallies(self._identity, study.plans)
        if any(tally.deals > tally.plan.deals for tally in tallies):
            raise InputError(
                f"{self.folder.path} holds more games of this run than --games asks for. "
                "Raise --games, or choose another --out."
            )
        if saved := sum(tally.games for tally in tallies):
            notices.info("Resuming from the %s games saved in %s.", f"{saved:,}", self.folder.path)
        return tallies

    def finish(self, findings: Findings) -> Result:
        if self.folder:
            save(findings, self.folder, plots=self._options.get("plots", True) and not findings.partial)
        return Result(findings, self.folder.path if self.folder else None)

    def interrupted(self, findings: Findings) -> Interrupted:
        return Interrupted(self.finish(findings))


def _job(stopping: Stopping, part: Part, tallies: Sequence[Tally]) -> Job:
    return Job(tallies, (lambda tallies: stopping.is_met(part.read(tallies), part.watched)) if stopping else None)


def run_study(study: Study, run: Run) -> Result:
    identity = identify(study.name, study.stopping, study.settings, plans=study.plans)
    with run.opened(f"{study.name}-{study.subject}", identity, study.plans):
        return run.complete(study)
