"""Holding a tournament, whose entrants may fail, come late or be edited between runs."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import TypeVar

from simcards.api.result import Interrupted, Result
from simcards.api.running import Run, choose_games, identify_study
from simcards.compiling.snapshot import digest
from simcards.core.inputs import Count
from simcards.errors import PolicyError, unknown
from simcards.players.entrant import Entrant, Seating
from simcards.players.fouls import Blame, EntrantError
from simcards.players.loading import PolicyLike, file_named, is_folder
from simcards.runner.checkpoint import PLAYS_DIFFERENTLY, longer_run
from simcards.runner.entering import enter, with_replay
from simcards.runner.ledger import Ledger, Terms, joined, suspects
from simcards.runner.scheduler import Job
from simcards.runner.store import PLAN_FILE, TALLIES_FILE, RunFolder
from simcards.runner.tally import Tally
from simcards.studies.study import Scope, Study
from simcards.studies.tournament import plan_tournament, with_disqualified, without_a_contest
from simcards.text import listed, notices

Value = TypeVar("Value")

_ACTIONS = ("stop", "disqualify")
_PLAY_ON = "To put such an entrant out and play on, add --on-failure disqualify."


class _TooFew(Exception):
    """Fewer than two entrants are left."""


def is_disqualifying(on_failure: str) -> bool:
    if (action := str(on_failure).strip().lower()) not in _ACTIONS:
        raise unknown("--on-failure action", on_failure, _ACTIONS)
    return action == "disqualify"


class Cup:
    def __init__(self, run: Run, scope: Scope, named: Sequence[PolicyLike], mixed: bool, games: Count | None) -> None:
        self._run, self._scope, self._named, self._mixed, self._games = run, scope, named, bool(mixed), games
        self._folders = [Path(str(each)) for each in named if is_folder(scope.game, each)]
        self._entries: list[Entrant] = []
        self._out: list[Blame] = []
        self._ledger, self._least_games, self._has_begun = Ledger(), 0, False
        tables = [(each.game.name, each.game.rules_version, each.players, each.rules_text) for each in scope.setups]
        self._terms = Terms(digest(tables, scope.seed, astuple(scope.stopping), self._mixed), (), games is None)

    def hold(self) -> Result:
        try:
            self._enter()
            return self._hold()
        except EntrantError as error:
            if self._folders and not self._run.venue.confines_all:
                raise PolicyError(f"{error}\n{_PLAY_ON}") from None
            raise

    def _enter(self) -> None:
        entries = enter(self._scope.setups[0], self._named, self._run.venue)
        self._entries = entries.entrants
        if not self._folders and 1 < len(entries.outcomes) < len(self._named):
            notices.info("A policy that is named twice enters once.")
        for warning in entries.warnings:
            self._run.warn(warning)
        for outcome in entries.outcomes:
            if isinstance(outcome, Blame):
                self._put_out(outcome)

    def _hold(self) -> Result:
        name, run = f"tournament-{self._scope.game.name}", self._run
        try:
            run.planned = self._despite_failures(self._plan)
        except _TooFew:
            with run.opened(name, digest(self._terms.digest, [each.label for each in self._out]), claim=self._claim):
                run.write_plan("tournament", self._command(self._scope))
                return self._without_a_contest()
        everybody = plan_tournament(replace(self._scope, games=1), self._entries, self._mixed)
        with run.opened(name, identify_study(everybody), self._restore, self._claim):
            try:
                return self._despite_failures(self._play)
            except _TooFew:
                return self._without_a_contest()

    @property
    def _left(self) -> list[Entrant]:
        out = {each.label for each in self._out}
        return [each for each in self._entries if each.label not in out]

    def _despite_failures(self, task: Callable[[], Value]) -> Value:
        while True:
            if self._out and len(self._left) < 2:
                raise _TooFew
            try:
                return task()
            except EntrantError as error:
                culprit = next((each for each in self._left if each.label == error.blame.label), None)
                if not (self._run.venue.confines_all and culprit):
                    raise
                self._run.cancel_chunks()
                self._put_out(with_replay(error.blame, self._scope.setups[0], culprit.spec))
                self._run.planned = None

    def _put_out(self, blame: Blame) -> None:
        self._out.append(blame)
        notices.info("%s is disqualified (%s).", blame.label, blame.status)

    def _plan(self) -> Study:
        """For those who are left, just as if no others had entered."""

        def study_of(games: int) -> Study:
            return plan_tournament(replace(self._scope, games=games), self._left, self._mixed)

        games = choose_games(self._games, self._scope.games, self._scope.stopping, lambda games: study_of(games).plans)
        scope = replace(self._scope, games=max(games, self._least_games))
        study = replace(study_of(scope.games), command=self._command(scope))
        return with_disqualified(study, scope, self._out) if self._run.venue.confines_all else study

    def _command(self, scope: Scope) -> str:
        """It names what was entered, so that it puts out the same."""
        named = [str(each) for each in self._named if isinstance(each, str | Path)]
        is_as_given = len(named) == len(self._named) and (self._folders or self._out)
        action = "disqualify" if self._run.venue.confines_all else None
        return scope.command(
            "tournament", *named if is_as_given else self._entries, mixed=self._mixed, on_failure=action
        )

    def _claim(self, folder: RunFolder) -> None:
        """The same cup may take its folder with further entrants, and with other versions of the earlier ones."""
        if folder.has(PLAN_FILE) and folder.read_plan()["study"] == "tournament":
            if folder.has(TALLIES_FILE):
                saved = Ledger.read(folder).terms
                if saved.digest == self._terms.digest:
                    if gone := [label for label in saved.labels if not self._is_still_named(label)]:
                        raise folder.other_run(f"a different run, with games of {gone[0]}, which is not named now")
                    return
            elif self._folders or self._run.venue.confines_all:  # too few were left to play any game
                return
        folder.claim(self._run.identity)

    def _is_still_named(self, label: str) -> bool:
        """A file's policies may have been renamed or broken since, and a folder's files deleted."""
        if label in [each.label for each in self._entries] + [each.label for each in self._out]:
            return True
        file, whole_files = file_named(label), [Path(str(each)) for each in self._named if isinstance(each, str | Path)]
        return file is not None and (file.parent in self._folders or file in whole_files)

    def _restore(self, folder: RunFolder) -> None:
        self._ledger, self._least_games = Ledger.read(folder) if folder.has(TALLIES_FILE) else Ledger(), 0
        ledger, plans = self._ledger, (self._run.planned or self._plan()).plans
        if ledger.identity not in ("", self._run.identity) and ledger.terms.digest != self._terms.digest:
            raise folder.damaged(TALLIES_FILE)
        for place, plan in enumerate(plans[: len(self._scope.setups)]):
            if (deals := ledger.longest(place, plan)) > plan.deals:
                if not (self._terms.is_default_length and ledger.terms.is_default_length):
                    raise longer_run(folder)
                self._least_games = max(self._least_games, deals * plan.setup.sides)  # a slow newcomer shortens nothing
        if any(ledger.changed(place, plan, among=_are_built_in) for place, plan in enumerate(plans)):
            raise folder.other_run(PLAYS_DIFFERENTLY)
        if self._least_games:
            self._run.planned = None

    def _play(self) -> Result:
        run = self._run
        study = run.planned or self._plan()
        pieces = self._usable_pieces(study)
        if not self._has_begun:
            run.mention_saved([piece for own in pieces for piece in own])
        self._has_begun = True
        run.write_plan(study.name, study.command, study.plans)

        def checkpoint() -> None:
            self._ledger.keep(pieces, run.folder, run.identity, self._terms)

        try:
            self._catch_up(study, pieces, checkpoint)
            return run.play_out(study, [tally for [tally] in pieces], checkpoint)
        except EntrantError:
            if run.venue.confines_all:
                checkpoint()
            raise

    def _usable_pieces(self, study: Study) -> list[list[Tally]]:
        ledger, placed = self._ledger, list(enumerate(study.plans))
        edited = suspects([seating for place, plan in placed for seating in ledger.changed(place, plan)])
        if edited:
            names = listed(each.label for each in self._left if each in edited)
            notices.info("The first deals of %s have changed, so those pairings are played again.", names)
        for place, plan in placed:
            ledger.forget(place, plan, lambda seating: not edited.isdisjoint(seating))
            # Without those who are gone, an early stop might have come sooner.
            if ledger.longest(place, plan) > plan.deals or (study.stopping and ledger.has_others(place, plan)):
                ledger.forget(place, plan)
        return [ledger.pieces(place, plan) for place, plan in placed]

    def _catch_up(self, study: Study, pieces: list[list[Tally]], checkpoint: Callable[[], None]) -> None:
        """Plays the lineups that are behind up to the others, and joins each plan's pieces into one."""
        behind = []
        for own in pieces:
            goal = max(piece.deals for piece in own)
            for piece in (piece for piece in own if piece.deals < goal):
                piece.plan = replace(piece.plan, deals=goal)
                behind.append(Job([piece]))
        try:
            if behind:
                self._run.play(behind, checkpoint)
            pieces[:] = [[joined(plan, own)] for plan, own in zip(study.plans, pieces, strict=True)]
        except KeyboardInterrupt:
            checkpoint()
            findings = study.findings(list(map(Tally.empty, study.plans)), partial=True)
            lead = "The new pairings had not yet caught up with the saved ones."
            raise Interrupted(Result(replace(findings, lead=lead))) from None

    def _without_a_contest(self) -> Result:
        return self._run.finish(without_a_contest(self._scope, self._left, self._out, self._command(self._scope)))


def _are_built_in(seating: Seating) -> bool:
    return all(each.is_built_in for each in seating)
