"""A study as work that `Run.carry_out` can save and resume."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace

from simcards.players.entrant import Entrant
from simcards.players.failures import EntrantError, Status
from simcards.report.findings import Findings
from simcards.report.folder import TALLIES_FILE, OtherRun, RunFolder
from simcards.run.checkpoint import Checkpoint, joined
from simcards.run.plan import Plan
from simcards.run.run import Run, folder_name, identify
from simcards.run.scheduler import PlanSet
from simcards.run.study import Part, Stopping, Study
from simcards.run.tally import Tally
from simcards.text import notices


class StudyWork:
    """The work of a study: playing each of its plans to its end, from wherever the checkpoint has it."""

    def __init__(self, study: Study) -> None:
        self.study, self.checkpoint = study, Checkpoint()
        self._pieces = [[Tally.empty(plan)] for plan in study.plans]  # by plan, as the checkpoint explains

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
        """Plays the study. At its end the checkpoint drops the lineups of others, unless `keeps_others` is set."""
        study = self.study
        self._pieces = [self._usable_pieces(place, plan) for place, plan in enumerate(study.plans)]
        if run.folder and (saved := sum(piece.games for pieces in self._pieces for piece in pieces)):
            notices.info("Resuming from the %s games saved in %s.", f"{saved:,}", run.folder.path)
        run.write_plan(study.name, study.command, study.plans)
        run.try_policies((entrant, plan.setup) for plan in study.plans for entrant in plan.entrants)
        self._catch_up(run)
        plan_sets = [_plan_set(study.stopping, *each) for each in study.split(self._tallies)]
        run.play(plan_sets, lambda: self._write_checkpoint(run))
        run.check_memories()
        self._write_checkpoint(run, replacing=not keeps_others)
        return study.findings(self._tallies)

    def save(self, run: Run, cause: BaseException) -> None:
        if isinstance(cause, KeyboardInterrupt):
            self._write_checkpoint(run)
        elif isinstance(cause, EntrantError):
            # A policy that fails at once leaves its folder free for the mended one.
            has_begun = run.folder is not None and run.folder.has(TALLIES_FILE)
            if has_begun or run.outlives_failures or cause.summary.status is Status.STUCK:
                self._write_checkpoint(run)
            if cause.summary.status is Status.REMEMBERS:  # then they were never this policy's games
                self.checkpoint.forget(self.study.plans, cause.summary.label)
                self._pieces = [[Tally.empty(plan)] for plan in self.study.plans]
                self._write_checkpoint(run)

    def so_far(self) -> Findings:
        return self.study.findings(self._tallies, partial=True)

    @property
    def _tallies(self) -> list[Tally]:
        """A tally for each plan. It is empty while the plan's new lineups have not caught up."""
        placed = zip(self.study.plans, self._pieces, strict=True)
        return [pieces[0] if len(pieces) == 1 else Tally.empty(plan) for plan, pieces in placed]

    def _usable_pieces(self, place: int, plan: Plan) -> list[Tally]:
        """Returns the plan's saved games, unless a run from the start would not have played them all."""
        pieces = self.checkpoint.pieces(place, plan)
        # Without the entrants who are gone, an early stop might have come sooner.
        is_overtaken = self.study.stopping and self.checkpoint.has_others(place, plan)
        return [Tally.empty(plan)] if is_overtaken or any(each.deals > plan.deals for each in pieces) else pieces

    def _catch_up(self, run: Run) -> None:
        """Plays the lineups that are behind up to the others, and joins each plan's pieces into one."""
        behind = []
        for pieces in self._pieces:
            goal = max(piece.deals for piece in pieces)
            for piece in pieces:
                if piece.deals < goal:
                    piece.plan = replace(piece.plan, deals=goal)
                    behind.append(PlanSet([piece]))
        run.play(behind, lambda: self._write_checkpoint(run))
        self._pieces = [[joined(plan, pieces)] for plan, pieces in zip(self.study.plans, self._pieces, strict=True)]

    def _write_checkpoint(self, run: Run, replacing: bool = False) -> None:
        if run.folder or run.outlives_failures:
            self.checkpoint.update(self._pieces, replacing)
        if run.folder:
            self.checkpoint.write(run.folder)


def longer_run(folder: RunFolder) -> OtherRun:
    """Returns the error for a folder that holds more games than are asked for."""
    return OtherRun(
        f"{folder.path} holds more games of this run than --games asks for. Raise --games, or choose another --out."
    )


def _plan_set(stopping: Stopping, part: Part, tallies: Sequence[Tally]) -> PlanSet:
    def is_enough(so_far: Sequence[Tally]) -> bool:
        return stopping.is_met(part.read(so_far), part.watched)

    return PlanSet(tallies, is_enough if stopping else None)
