"""Carrying a study out: its folder, its workers, resuming, and Ctrl-C."""

import contextlib
import enum
import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Protocol, Self, TypedDict

from simcards.api.result import Interrupted, NotSaved, Result, save
from simcards.compiling.snapshot import digest
from simcards.core.game import Setup
from simcards.core.inputs import Count, read_count, read_move_timeout
from simcards.errors import PolicyError, RunError, unknown
from simcards.players import remote
from simcards.players.entrant import Entrant
from simcards.players.failures import EntrantError, Status
from simcards.players.pool import Pool
from simcards.players.untrained import mention_untrained
from simcards.results.findings import Findings
from simcards.results.rows import distinct
from simcards.runner import cluster, store
from simcards.runner.checkpoint import Checkpoint, joined
from simcards.runner.cores import usable_cores
from simcards.runner.pace import affordable_games
from simcards.runner.plan import Plan
from simcards.runner.program import Program
from simcards.runner.scheduler import Job, Progress, Scheduler
from simcards.runner.store import OtherRun, RunFolder
from simcards.runner.tally import Tally
from simcards.runner.workers import Threads, Workers, interruptibly
from simcards.studies.study import Part, Stopping, Study
from simcards.table.agreement import compare_forms
from simcards.text import listed, notices, read_path

MAX_JOBS = 1024
EARLY_STOP_CAP = 100_000_000


class Out(enum.Enum):
    DEFAULT = enum.auto()  # the command line's: a folder under results/runs, named by the run


class Running(TypedDict, total=False):
    """How to run a study. None of it changes the results."""

    jobs: Count | None  # threads or worker processes; by default the cores that this process may use
    out: str | Path | Out | None  # a folder to save the run in, and to resume it from
    resume: bool  # whether to go on from saved games of a policy that simcards can't know exactly
    plots: bool  # whether `out` gets charts and the HTML page
    cluster: object  # a Dask scheduler's address, "local", or a Client
    move_timeout: float | str | None  # the seconds that a policy may take for a move; 0 for no limit
    progress: Progress | None  # called with the games played and the games planned


class Work(Protocol):
    """What a command has to do, such that it can be saved, interrupted and resumed."""

    @property
    def name(self) -> str:
        """Of its default folder."""

    @property
    def identity(self) -> str:
        """The same for two runs if one may go on in the other's folder."""

    def restore(self, folder: RunFolder) -> Iterable[Entrant]:
        """Takes up all that the folder holds, and returns whose games those are. Raises OtherRun if it can't."""

    def perform(self, run: "Run") -> Findings:
        """Plays whatever was not restored."""

    def so_far(self) -> Findings:
        """Returns what was found until Ctrl-C."""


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


def folder_name(study: str, subject: str, identity: object) -> str:
    """Returns the name of a run's default folder."""
    words = re.sub(r"[^a-z0-9]+", "-", f"{study} {subject}".lower())[:60].strip("-")
    return f"{words}-{digest(identity, store.build_digest())[:10]}"


def identify(*settings: object, plans: Sequence[Plan]) -> str:
    """Returns a digest that is the same for two runs if the shorter is the start of the longer."""
    return digest(settings, list(map(store.describe_plan, plans)))


class Run:
    """The folder and the workers that one call of a study uses. Leaving it ends every process that it started."""

    def __init__(self, options: Running, in_short: bool = False, outlives_failures: bool = False) -> None:
        for name in options:
            if name not in Running.__annotations__:
                raise TypeError(str(unknown("keyword argument", name, Running.__annotations__)))
        if on_cluster := options.get("cluster") is not None:
            cluster.leave_if_starting_as_a_worker()
        jobs, self.outlives_failures = options.get("jobs"), outlives_failures
        self.jobs = usable_cores() if jobs is None else read_count(jobs, "--jobs", most=MAX_JOBS)
        may_debug = self.jobs == 1 and not outlives_failures
        self.pool = Pool(read_move_timeout(options.get("move_timeout")), may_debug, on_cluster)
        self.folder: RunFolder | None = None
        self.progress: Progress = options.get("progress") or (lambda played, planned: None)
        self._options, self._in_short, self._identity = options, in_short, ""
        self._tried: set[tuple[Entrant, Setup]] = set()
        self._untrained: list[str] = []
        self._warnings: list[str] = []
        self._workers: Workers | None = None
        self._stack = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self.pool:
            self._stack.close()

    def carry_out(self, work: Work) -> Result:
        """Does the work in its folder, going on from what that holds. Ctrl-C raises Interrupted with what there is."""
        self._open_folder(work)
        try:
            findings = work.perform(self)
        except KeyboardInterrupt:
            raise self.interrupted(work.so_far()) from None
        except PolicyError:
            self._mention_resume()
            raise
        return self.finish(findings)

    def _mention_resume(self) -> None:
        if self.folder and self.folder.has_work and not all(each.code.is_exact for each, _ in self._tried):
            notices.info("With --resume, the same command would go on from what is saved in %s.", self.folder.path)

    def _open_folder(self, work: Work) -> None:
        out, self._identity = self._options.get("out"), work.identity
        if out is Out.DEFAULT:
            *earlier, new = store.default_folders(work.name)
            for folder in earlier:
                try:
                    return self._move_into(folder, work)
                except _NeedsResume as refusal:
                    notices.info("Playing afresh, since %s", refusal.reason)
                    break
                except OtherRun:
                    continue
            self._move_into(new, work)
        elif out is not None:
            self._move_into(RunFolder(read_path(out)), work)
        return None

    def _move_into(self, folder: RunFolder, work: Work) -> None:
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
        for entrant, setup in (tables := distinct(tables)):
            if (entrant, setup) not in self._tried:
                self._tried.add((entrant, setup))
                for warning in interruptibly(functools.partial(compare_forms, entrant, setup)):
                    self.warn(warning)
        self._untrained = mention_untrained(tables, already=self._untrained)

    def test_memories(self) -> None:
        """Stops at a policy that has carried a memory from game to game."""
        interruptibly(lambda: remote.test_memories(self.pool))
        if isinstance(self._workers, cluster.Cluster):
            self.pool.lucky |= self._workers.test_memories()

    def warn(self, text: str) -> None:
        if text not in self._warnings:
            self._warnings.append(text)
            notices.warning("warning: %s", text)

    def write_plan(self, study: str, command: str, plans: Sequence[Plan] = ()) -> None:
        if self.folder:
            self.folder.write_plan(self._identity, study, command, plans)

    def play(self, jobs: Sequence[Job], checkpoint: Callable[[], None] = lambda: None) -> None:
        """Plays these jobs. Where a failure puts a policy out, they take turns, so that the same one fails first."""
        for together in [[job] for job in jobs] if self.outlives_failures else [jobs]:
            scheduler = Scheduler(together, checkpoint, self.progress)
            if scheduler.unfinished:
                # Compiling first keeps its notices off the progress bar, and a broken policy off the cluster.
                interruptibly(functools.partial(list, map(Program, scheduler.unfinished)))
                scheduler.run(self._start_workers())

    def cancel_chunks(self) -> None:
        """Drops all that is being played, after a failure that the run outlives."""
        if self._workers:
            self._workers.cancel()
        self.pool.restart()

    def play_whole(self, plans: Sequence[Plan]) -> list[Tally]:
        """Plays plans that are not worth a checkpoint."""
        tallies = [Tally.empty(plan) for plan in plans]
        self.play([Job([tally]) for tally in tallies])
        self.test_memories()
        return tallies

    def _start_workers(self) -> Workers:
        if self._workers is None:
            if (target := self._options.get("cluster")) is None:
                self._workers = Threads(self.jobs)
            else:
                self._workers = interruptibly(lambda: cluster.Cluster(target, self.pool, self.jobs))
            self._stack.callback(self._workers.close)
        return self._workers

    def finish(self, findings: Findings) -> Result:
        """Adds what the run has noticed to the findings, and saves them."""
        details = [*findings.details, *self._untrained, *remote.luck_in_words(self.pool)]
        findings = replace(findings, warnings=[*findings.warnings, *self._warnings], details=details)
        try:
            if self.folder:
                save(findings, self.folder, plots=self._options.get("plots", True) and not findings.partial)
        except RunError as error:
            raise NotSaved(str(error), Result(findings, None, self._in_short)) from None
        return Result(findings, self.folder.path if self.folder else None, self._in_short)

    def interrupted(self, findings: Findings) -> Interrupted:
        return Interrupted(self.finish(findings))


class _NeedsResume(OtherRun):
    """A folder holds games of a policy that may have changed unseen."""

    def __init__(self, folder: RunFolder, labels: Sequence[str]) -> None:
        who = listed(labels) if len(labels) <= 3 else f"{labels[0]} and {len(labels) - 1} others"
        self.reason = (
            f"simcards can't tell whether {who} would still play the games saved in {folder.path}. "
            "If nothing has changed, --resume with that --out would go on from them."
        )
        super().__init__(f"{self.reason} To play afresh, choose another --out.")


class Tallying:
    """The work of a study: playing each of its plans to its end, from wherever the checkpoint has it."""

    def __init__(self, study: Study) -> None:
        self.study, self.checkpoint = study, Checkpoint()
        self._pieces = [[Tally.empty(plan)] for plan in study.plans]

    @property
    def name(self) -> str:
        return folder_name(self.study.name, self.study.subject, self.identity)

    @functools.cached_property
    def identity(self) -> str:
        study = self.study
        return identify(study.name, astuple(study.stopping), study.settings, plans=study.plans)

    def restore(self, folder: RunFolder) -> Iterable[Entrant]:
        self.checkpoint = Checkpoint.read(folder)
        held = list(self.checkpoint.held(self.study.plans))
        if any(deals > plan.deals for plan, _, deals in held):
            raise longer_run(folder)
        return [entrant for _, seating, _ in held for entrant in seating]

    def perform(self, run: Run, keeps_others: bool = False) -> Findings:
        """Plays the study. At its end the checkpoint drops any other lineups, unless it `keeps_others`."""
        study = self.study
        self._pieces = [self._usable_pieces(place, plan) for place, plan in enumerate(study.plans)]
        if run.folder and (saved := sum(piece.games for own in self._pieces for piece in own)):
            notices.info("Resuming from the %s games saved in %s.", f"{saved:,}", run.folder.path)
        run.write_plan(study.name, study.command, study.plans)
        with self._saving_on_failure(run):
            run.try_policies((entrant, plan.setup) for plan in study.plans for entrant in plan.entrants)
            self._catch_up(run)
            jobs = [_job(study.stopping, *each) for each in study.split(self._tallies)]
            run.play(jobs, lambda: self._save(run))
            run.test_memories()
        self._save(run, replacing=not keeps_others)
        return study.findings(self._tallies)

    def so_far(self) -> Findings:
        return self.study.findings(self._tallies, partial=True)

    @property
    def _tallies(self) -> list[Tally]:
        """A plan whose new lineups haven't caught up yet has nothing to show."""
        placed = zip(self.study.plans, self._pieces, strict=True)
        return [Tally.empty(plan) if own[1:] else own[0] for plan, own in placed]

    def _usable_pieces(self, place: int, plan: Plan) -> list[Tally]:
        pieces = self.checkpoint.pieces(place, plan)
        # Without the entrants who are gone, an early stop might have come sooner.
        is_overtaken = self.study.stopping and self.checkpoint.has_others(place, plan)
        return [Tally.empty(plan)] if is_overtaken or any(each.deals > plan.deals for each in pieces) else pieces

    def _catch_up(self, run: Run) -> None:
        """Plays the lineups that are behind up to the others, and joins each plan's pieces into one."""
        behind = []
        for own in self._pieces:
            goal = max(piece.deals for piece in own)
            for piece in (piece for piece in own if piece.deals < goal):
                piece.plan = replace(piece.plan, deals=goal)
                behind.append(Job([piece]))
        run.play(behind, lambda: self._save(run))
        self._pieces = [[joined(plan, own)] for plan, own in zip(self.study.plans, self._pieces, strict=True)]

    def _save(self, run: Run, replacing: bool = False) -> None:
        if run.folder or run.outlives_failures:
            self.checkpoint.update(self._pieces, replacing)
        if run.folder:
            self.checkpoint.write(run.folder)

    @contextlib.contextmanager
    def _saving_on_failure(self, run: Run) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self._save(run)
            raise
        except EntrantError as error:
            # A policy that fails at once leaves its folder free for the mended one.
            has_begun = run.folder is not None and run.folder.has(store.TALLIES_FILE)
            if has_begun or run.outlives_failures or error.blame.status is Status.STUCK:
                self._save(run)
            if error.blame.status is Status.REMEMBERS:  # then they were never this policy's games
                self.checkpoint.forget(self.study.plans, error.blame.label)
                self._pieces = [[Tally.empty(plan)] for plan in self.study.plans]
                self._save(run)
            raise


def longer_run(folder: RunFolder) -> OtherRun:
    return OtherRun(
        f"{folder.path} holds more games of this run than --games asks for. Raise --games, or choose another --out."
    )


def _job(stopping: Stopping, part: Part, tallies: Sequence[Tally]) -> Job:
    return Job(tallies, (lambda tallies: stopping.is_met(part.read(tallies), part.watched)) if stopping else None)
