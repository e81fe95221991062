"""`Run.carry_out` does a command's work, and alone owns its folder, resuming and Ctrl-C."""

import contextlib
import enum
import functools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Protocol, Self, TypedDict

from simcards.core.arguments import Option
from simcards.core.game import Setup
from simcards.core.inputs import Count, read_count, read_move_timeout
from simcards.errors import PolicyError, RunError, unknown
from simcards.jit.snapshot import digest
from simcards.players import remote
from simcards.players.entrant import Entrant
from simcards.players.pool import Pool
from simcards.players.weights import mention_untrained
from simcards.report.findings import Findings
from simcards.report.folder import OtherRun, RunFolder, build_digest, default_folders
from simcards.report.result import Interrupted, NotSaved, Result, save
from simcards.report.rows import distinct
from simcards.run import cluster
from simcards.run.cores import usable_cores
from simcards.run.executors import Executor, ThreadExecutor, interruptibly
from simcards.run.plan import Plan, describe_plan
from simcards.run.scheduler import PlanSet, Progress, Scheduler
from simcards.run.tally import Tally
from simcards.table.agreement import compare_forms
from simcards.text import listed, notices, read_path

MAX_JOBS = 1024


class Out(enum.Enum):
    """A value of `out` that is no path."""

    DEFAULT = enum.auto()  # the command line's: a folder under results/runs, named by the run


Jobs = Annotated[Count | None, Option("N", "Cores to play on.  [default: all usable ones]")]
MoveTimeout = Annotated[float | str | None, Option("SECONDS", "Stop at a longer move; 0: never.  [default: 60]")]


class Running(TypedDict, total=False):
    """The options that say how a study runs. None of them changes its results."""

    move_timeout: MoveTimeout
    jobs: Jobs
    cluster: Annotated[object, Option("ADDRESS", "Play on a Dask scheduler, or `local`.")]  # or on a Client
    out: Annotated[str | Path | Out | None, Option("DIR", "The run's folder.  [default: under results/runs]")]
    resume: Annotated[bool, Option("", "Go on from saved games of ordinary Python or a program too.")]
    plots: Annotated[bool, Option("", "Draw no charts and no HTML page.", "--no-plots")]
    progress: Progress | None  # called with the games played and the games planned


class Work(Protocol):
    """What a command has to do, such that it can be saved, interrupted and resumed."""

    @property
    def name(self) -> str:
        """The name of its folder under results/runs."""

    @property
    def identity(self) -> str:
        """A digest that two runs share if one may go on in the other's folder."""

    def restore(self, folder: RunFolder) -> Iterable[Entrant]:
        """Takes up all that the folder holds, and returns whose games those are. Raises OtherRun if it can't."""

    def perform(self, run: "Run") -> Findings:
        """Plays whatever was not restored, and returns the findings."""

    def save(self, run: "Run", cause: BaseException) -> None:
        """Saves whatever is worth resuming, after Ctrl-C or a policy's error has cut `perform` short."""

    def so_far(self) -> Findings:
        """Returns what was found until Ctrl-C."""


class Run:
    """The folder and the workers that one call of a study uses. Leaving it ends every process that it started."""

    def __init__(self, options: Running, in_short: bool = False, outlives_failures: bool = False) -> None:
        for name in options:
            if name not in Running.__annotations__:
                raise TypeError(str(unknown("keyword argument", name, Running.__annotations__)))
        if on_cluster := options.get("cluster") is not None:
            cluster.leave_if_starting_as_a_worker()
        self.outlives_failures = outlives_failures  # a policy that fails is put out, and the others play on
        jobs = options.get("jobs")
        self.jobs = usable_cores() if jobs is None else read_count(jobs, "--jobs", most=MAX_JOBS)
        may_debug = self.jobs == 1 and not outlives_failures
        self.pool = Pool(read_move_timeout(options.get("move_timeout")), may_debug, on_cluster)
        self.folder: RunFolder | None = None
        self.progress: Progress = options.get("progress") or (lambda played, planned: None)
        self._options, self._in_short = options, in_short
        self._identity = ""
        self._tried: set[tuple[Entrant, Setup]] = set()
        self._untrained: list[str] = []
        self._warnings: list[str] = []
        self._workers: Executor | None = None
        self._stack = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self.pool:
            self._stack.close()

    def carry_out(self, work: Work) -> Result:
        """Does the work in its folder, going on from what that holds, and returns the saved result.

        Ctrl-C or a policy's error first has the work saved. Ctrl-C then raises Interrupted with what was found.
        """
        self._open_folder(work)
        try:
            findings = work.perform(self)
        except KeyboardInterrupt as interrupt:
            work.save(self, interrupt)
            raise Interrupted(self.finish(work.so_far())) from None
        except PolicyError as error:
            work.save(self, error)
            self._mention_resume()
            raise
        return self.finish(findings)

    def _mention_resume(self) -> None:
        if self.folder and self.folder.has_work and not all(each.code.is_exact for each, _ in self._tried):
            notices.info("With --resume, the same command would go on from what is saved in %s.", self.folder.path)

    def _open_folder(self, work: Work) -> None:
        self._identity = work.identity
        out = self._options.get("out")
        if out is Out.DEFAULT:
            self._open_default_folder(work)
        elif out is not None:
            self._move_into(RunFolder(read_path(out)), work)

    def _open_default_folder(self, work: Work) -> None:
        """Takes the latest folder that the work can go on in, or else a new one."""
        *earlier, new = default_folders(work.name)
        for folder in earlier:
            try:
                self._move_into(folder, work)
                return
            except _NeedsResume as refusal:
                notices.info("Playing afresh, since %s", refusal.reason)
                break
            except OtherRun:
                continue
        self._move_into(new, work)

    def _move_into(self, folder: RunFolder, work: Work) -> None:
        """Locks the folder for this run, and has the work restore what it holds."""
        with contextlib.ExitStack() as attempt:
            attempt.enter_context(folder.locked())
            folder.claim(work.identity)
            inexact = distinct(each.label for each in work.restore(folder) if not each.code.is_exact)
            if inexact and not self._options.get("resume"):
                raise _NeedsResume(folder, inexact)
            self.folder = folder
            self._stack.push(attempt.pop_all())

    def try_policies(self, tables: Iterable[tuple[Entrant, Setup]]) -> None:
        """Stops at a user's policy that isn't the same compiled as in plain Python, and mentions untrained networks."""
        tables = distinct(tables)
        for entrant, setup in tables:
            if (entrant, setup) not in self._tried:
                self._tried.add((entrant, setup))
                for warning in interruptibly(functools.partial(compare_forms, entrant, setup)):
                    self.warn(warning)
        self._untrained = mention_untrained(tables, already=self._untrained)

    def check_memories(self) -> None:
        """Stops at a policy that has carried a memory from game to game."""
        interruptibly(lambda: remote.check_memories(self.pool))
        if isinstance(self._workers, cluster.Cluster):
            self.pool.lucky |= self._workers.check_memories()

    def warn(self, text: str) -> None:
        """Shows a warning once, and keeps it for the result."""
        if text not in self._warnings:
            self._warnings.append(text)
            notices.warning("warning: %s", text)

    def write_plan(self, study: str, command: str, plans: Sequence[Plan] = ()) -> None:
        """Writes run.json, if the run has a folder."""
        if self.folder:
            self.folder.write_plan(
                self._identity, study, command, [describe_plan(plan) | {"deals": plan.deals} for plan in plans]
            )

    def play(self, plan_sets: Sequence[PlanSet], checkpoint: Callable[[], None] = lambda: None) -> None:
        """Plays these plans to their ends, and calls `checkpoint` every few seconds."""
        # Where a failure puts a policy out, the sets take turns, so that the same policy always fails first.
        rounds = [[each] for each in plan_sets] if self.outlives_failures else [plan_sets]
        for together in rounds:
            scheduler = Scheduler(together, checkpoint, self.progress)
            if scheduler.unfinished:
                if not all(each.is_built_in for plan in scheduler.unfinished for each in plan.entrants):
                    interruptibly(scheduler.compile)  # so that a broken policy is refused before any game
                scheduler.run(self._start_workers())

    def cancel_chunks(self) -> None:
        """Drops all that is being played, after a failure that the run outlives."""
        if self._workers:
            self._workers.cancel()
        self.pool.restart()

    def play_whole(self, plans: Sequence[Plan]) -> list[Tally]:
        """Returns the tallies of plans that are too short to be worth a checkpoint."""
        tallies = [Tally.empty(plan) for plan in plans]
        self.play([PlanSet([tally]) for tally in tallies])
        self.check_memories()
        return tallies

    def _start_workers(self) -> Executor:
        if self._workers is None:
            if (target := self._options.get("cluster")) is None:
                self._workers = ThreadExecutor(self.jobs)
            else:
                self._workers = interruptibly(lambda: cluster.Cluster(target, self.pool, self.jobs))
            self._stack.callback(self._workers.close)
        return self._workers

    def finish(self, findings: Findings) -> Result:
        """Returns the result, with the run's own warnings added, and saves it if the run has a folder."""
        details = [*findings.details, *self._untrained, *remote.luck_in_words(self.pool)]
        findings = replace(findings, warnings=[*findings.warnings, *self._warnings], details=details)
        try:
            if self.folder:
                save(findings, self.folder, plots=self._options.get("plots", True) and not findings.partial)
        except RunError as error:
            raise NotSaved(str(error), Result(findings, None, self._in_short)) from None
        return Result(findings, self.folder.path if self.folder else None, self._in_short)


def folder_name(study: str, subject: str, identity: object) -> str:
    """Returns the name of a run's default folder."""
    words = re.sub(r"[^a-z0-9]+", "-", f"{study} {subject}".lower())[:60].strip("-")
    return f"{words}-{digest(identity, build_digest())[:10]}"


def identify(*settings: object, plans: Sequence[Plan]) -> str:
    """Returns a digest that is the same for two runs if the shorter is the start of the longer."""
    return digest(settings, list(map(describe_plan, plans)))


class _NeedsResume(OtherRun):
    """A folder holds games of a policy that may have changed unseen."""

    def __init__(self, folder: RunFolder, labels: Sequence[str]) -> None:
        who = listed(labels) if len(labels) <= 3 else f"{labels[0]} and {len(labels) - 1} others"
        self.reason = (
            f"simcards can't tell whether {who} would still play the games saved in {folder.path}. "
            "If nothing has changed, --resume with that --out would go on from them."
        )
        super().__init__(f"{self.reason} To play afresh, choose another --out.")
