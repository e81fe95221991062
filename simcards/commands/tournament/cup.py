"""Holding a tournament, whose entrants may fail, come late or be edited between runs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import TypeVar

from simcards.commands.entries import enter, with_replay
from simcards.commands.scope import Scope, choose_games
from simcards.commands.tournament.standings import plan_tournament, with_disqualified, without_a_contest
from simcards.core.inputs import Count
from simcards.errors import PolicyError, unknown
from simcards.jit.snapshot import digest
from simcards.players.entrant import Entrant
from simcards.players.failures import EntrantError, FailureSummary
from simcards.players.loading import PolicyLike, file_named, is_folder
from simcards.report.findings import Findings
from simcards.report.folder import RunFolder
from simcards.report.result import Result
from simcards.run.checkpoint import Checkpoint
from simcards.run.run import Run, folder_name
from simcards.run.study import Study
from simcards.run.study_work import StudyWork, longer_run
from simcards.text import notices

Value = TypeVar("Value")

_ACTIONS = ("stop", "disqualify")
_PLAY_ON = "To put such an entrant out and play on, add --on-failure disqualify."


def is_disqualifying(on_failure: str) -> bool:
    if (action := str(on_failure).strip().lower()) not in _ACTIONS:
        raise unknown("--on-failure action", on_failure, _ACTIONS)
    return action == "disqualify"


class Cup:
    """A tournament's work. Its identity leaves the entrants out, so that its folder takes it with others."""

    def __init__(self, run: Run, scope: Scope, named: Sequence[PolicyLike], mixed: bool, games: Count | None) -> None:
        self._run, self._scope, self._named, self._mixed, self._games = run, scope, named, bool(mixed), games
        self._folders = [Path(str(each)) for each in named if is_folder(scope.game, each)]
        self._entries: list[Entrant] = []
        self._out: list[FailureSummary] = []
        self._checkpoint, self._least_games = Checkpoint(), 0
        self._tallying: StudyWork | None = None
        tables = [(each.game.name, each.players, each.rules_text) for each in scope.setups]
        self.identity = digest("tournament", tables, scope.seed, astuple(scope.stopping), self._mixed)

    @property
    def name(self) -> str:
        """Among the default folders, no cup takes another's place."""
        entrants = [(each.label, each.identity) for each in self._entries]
        return folder_name("tournament", self._scope.game.name, (self.identity, entrants))

    def hold(self) -> Result:
        try:
            self._enter()
            self._tallying = self._despite_failures(self._plan)
            return self._run.carry_out(self)
        except EntrantError as error:
            if self._folders and not self._run.outlives_failures:
                raise PolicyError(f"{error}\n{_PLAY_ON}") from None
            raise

    def restore(self, folder: RunFolder) -> Iterable[Entrant]:
        """The same cup may take its folder with further entrants, and with other versions of the earlier ones."""
        self._checkpoint, self._least_games = Checkpoint.read(folder), 0
        labels = folder.policy_labels() if folder.has_work else []
        if gone := [label for label in labels if not self._is_still_named(label)]:
            raise folder.other_run(f"a different run, with games of {gone[0]}, which is not named now")
        plans = self._tallying.study.plans if self._tallying else []
        for plan, _, deals in self._checkpoint.held(plans[: len(self._scope.setups)]):
            if deals > plan.deals:
                if self._games is not None:
                    raise longer_run(folder)
                self._least_games = max(self._least_games, deals * plan.setup.sides)  # a slow newcomer shortens nothing
        return [entrant for _, seating, _ in self._checkpoint.held(plans) for entrant in seating]

    def perform(self, run: Run) -> Findings:
        if self._least_games:
            self._tallying = None
        if findings := self._despite_failures(self._play):
            return findings
        command = self._command(self._scope)
        if not (run.folder and run.folder.has_work):
            run.write_plan("tournament", command)
        return without_a_contest(self._scope, self._left, self._out, command)

    def so_far(self) -> Findings:
        if self._tallying is None:
            raise KeyboardInterrupt
        return self._tallying.so_far()

    def _enter(self) -> None:
        entries = enter(self._scope.setups[0], self._named, self._run.pool, self._run.jobs, self._run.outlives_failures)
        self._entries = entries.entrants
        if not self._folders and 1 < len(entries.outcomes) < len(self._named):
            notices.info("A policy that is named twice enters once.")
        for warning in entries.warnings:
            self._run.warn(warning)
        for outcome in entries.outcomes:
            if isinstance(outcome, FailureSummary):
                self._put_out(outcome)

    @property
    def _left(self) -> list[Entrant]:
        out = {each.label for each in self._out}
        return [each for each in self._entries if each.label not in out]

    def _despite_failures(self, task: Callable[[], Value]) -> Value | None:
        """Does a task again without each entrant that fails in it. Returns None once fewer than two are left."""
        while len(self._left) > 1 or not self._out:
            try:
                return task()
            except EntrantError as error:
                culprit = next((each for each in self._left if each.label == error.blame.label), None)
                if not (self._run.outlives_failures and culprit):
                    raise
                self._run.cancel_chunks()
                self._put_out(with_replay(error.blame, self._scope.setups[0], culprit.spec))
                self._tallying = None
        return None

    def _put_out(self, blame: FailureSummary) -> None:
        self._out.append(blame)
        notices.info("%s is disqualified (%s).", blame.label, blame.status)

    def _plan(self) -> StudyWork:
        """Plans for those who are left, just as if no others had entered."""

        def study_of(games: int) -> Study:
            return plan_tournament(replace(self._scope, games=games), self._left, self._mixed)

        games = choose_games(self._games, self._scope.games, self._scope.stopping, lambda games: study_of(games).plans)
        scope = replace(self._scope, games=max(games, self._least_games))
        study = replace(study_of(scope.games), command=self._command(scope))
        return StudyWork(with_disqualified(study, scope, self._out) if self._run.outlives_failures else study)

    def _play(self) -> Findings:
        """An entrant that is out this time keeps its saved games, since it may be mended."""
        self._tallying = self._tallying or self._plan()
        self._tallying.checkpoint = self._checkpoint
        return self._tallying.perform(self._run, keeps_others=bool(self._out))

    def _command(self, scope: Scope) -> str:
        """It names what was entered, so that it puts out the same."""
        named = [str(each) for each in self._named if isinstance(each, str | Path)]
        is_as_given = len(named) == len(self._named) and (self._folders or self._out)
        action = "disqualify" if self._run.outlives_failures else None
        return scope.command(
            "tournament", *named if is_as_given else self._entries, mixed=self._mixed, on_failure=action
        )

    def _is_still_named(self, label: str) -> bool:
        """A file's policies may have been renamed or broken since, and a folder's files deleted."""
        if label in [each.label for each in self._entries] + [each.label for each in self._out]:
            return True
        file = file_named(label) or Path(label)
        whole_files = [Path(str(each)) for each in self._named if isinstance(each, str | Path)]
        return file.suffix != "" and (file.parent in self._folders or file in whole_files)
