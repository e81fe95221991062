"""Carrying a study out: its folder, its workers, resuming, and Ctrl-C."""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace

from simcards.players.entrant import Entrant
from simcards.players.failures import EntrantError, Status
from simcards.report.findings import Findings
from simcards.report.folder import TALLIES_FILE, OtherRun, RunFolder
from simcards.run.checkpoint import Checkpoint, joined
from simcards.run.plan import Plan
from simcards.run.run import Run, folder_name, identify
from simcards.run.scheduler import Job
from simcards.run.study import Part, Stopping, Study
from simcards.run.tally import Tally
from simcards.text import notices


class StudyWork:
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
            has_begun = run.folder is not None and run.folder.has(TALLIES_FILE)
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
