"""Holds a tournament, whose entrants may fail, come late or be edited between runs."""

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
from simcards.report.look import Labels, names_for, read_labels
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
    """Returns whether --on-failure says to put a failing entrant out and play on."""
    if (action := str(on_failure).strip().lower()) not in _ACTIONS:
        raise unknown("--on-failure action", on_failure, _ACTIONS)
    return action == "disqualify"


class Cup:
    """The work of `tournament`. Its identity leaves the entrants out, so that they may change between runs."""

    def __init__(
        self, run: Run, scope: Scope, named: Sequence[PolicyLike], mixed: bool, games: Count | None, labels: Labels
    ) -> None:
        self._run, self._scope, self._labels = run, scope, read_labels(labels)
        self._names: dict[str, str] = {}  # the short ones, by the entrants' own labels
        self._named, self._mixed, self._games = named, bool(mixed), games
        self._paths = [Path(str(each)) for each in named if isinstance(each, str | Path)]
        self._folders = [Path(str(each)) for each in named if is_folder(scope.game, each)]
        self._entrants: list[Entrant] = []
        self._disqualified: list[FailureSummary] = []
        self._checkpoint = Checkpoint()
        self._least_games = 0  # as many as the folder holds, where --games is left to the default
        self._study_work: StudyWork | None = None  # None until those who are left have been planned for
        tables = [(each.game.name, each.players, each.rules_text) for each in scope.setups]
        self.identity = digest("tournament", tables, scope.seed, astuple(scope.stopping), self._mixed)

    @property
    def name(self) -> str:
        """The name of its default folder, which has the entrants in it, so that no cup takes another's place."""
        entrants = [(each.label, each.identity) for each in self._entrants]
        return folder_name("tournament", self._scope.game.name, (self.identity, entrants))

    def hold(self) -> Result:
        """Loads the entrants, plays the tournament, and returns its result."""
        try:
            self._enter()
            self._study_work = self._despite_failures(self._plan)
            return self._run.carry_out(self)
        except EntrantError as error:
            if self._folders and not self._run.outlives_failures:
                raise PolicyError(f"{error}\n{_PLAY_ON}") from None
            raise

    def restore(self, folder: RunFolder) -> Iterable[Entrant]:
        """Takes up the folder's games. Entrants may have been added or edited since, but not left out."""
        self._checkpoint, self._least_games = Checkpoint.read(folder), 0
        labels = folder.policy_labels() if folder.has_work else []
        if gone := [label for label in labels if not self._is_still_named(label)]:
            raise folder.other_run(f"a different run, with games of {gone[0]}, which is not named now")
        plans = self._study_work.study.plans if self._study_work else []
        for plan, _, deals in self._checkpoint.held(plans[: len(self._scope.setups)]):
            if deals > plan.deals:
                if self._games is not None:
                    raise longer_run(folder)
                self._least_games = max(self._least_games, deals * plan.setup.sides)  # a slow newcomer shortens nothing
        return [entrant for _, seating, _ in self._checkpoint.held(plans) for entrant in seating]

    def perform(self, run: Run) -> Findings:
        if self._least_games:
            self._study_work = None
        if findings := self._despite_failures(self._play):
            return findings
        command = self._command(self._scope)
        if not (run.folder and run.folder.has_work):
            run.write_plan("tournament", command)
        return without_a_contest(self._scope, self._left, self._disqualified, command)

    def save(self, run: Run, cause: BaseException) -> None:
        if self._study_work:
            self._study_work.checkpoint = self._checkpoint
            self._study_work.save(run, cause)

    def so_far(self) -> Findings:
        if self._study_work is None:
            raise KeyboardInterrupt
        return self._study_work.so_far()

    def _enter(self) -> None:
        roster = enter(self._scope.setups[0], self._named, self._run.pool, self._run.jobs, self._run.outlives_failures)
        self._entrants = roster.entrants
        if self._labels:
            self._names = names_for([each.label for each in roster.entries], self._labels)
        if not self._folders and 1 < len(roster.entries) < len(self._named):
            notices.info("A policy that is named twice enters once.")
        for warning in roster.warnings:
            self._run.warn(warning)
        for entry in roster.entries:
            if isinstance(entry, FailureSummary):
                self._put_out(entry)

    @property
    def _left(self) -> list[Entrant]:
        """The entrants that have not been disqualified."""
        out = {each.label for each in self._disqualified}
        return [each for each in self._entrants if each.label not in out]

    def _despite_failures(self, task: Callable[[], Value]) -> Value | None:
        """Returns the task's result, trying again without each entrant that fails, or None if under two are left."""
        while len(self._left) > 1 or not self._disqualified:
            try:
                return task()
            except EntrantError as error:
                culprit = next((each for each in self._left if each.label == error.summary.label), None)
                if not (self._run.outlives_failures and culprit):
                    raise
                self.save(self._run, error)
                self._run.cancel_chunks()
                self._put_out(with_replay(error.summary, self._scope.setups[0], culprit.spec))
                self._study_work = None
        return None

    def _put_out(self, summary: FailureSummary) -> None:
        self._disqualified.append(summary)
        notices.info("%s is disqualified (%s).", summary.label, summary.status)

    def _plan(self) -> StudyWork:
        """Returns the study of those who are left, just as if no others had entered."""

        def study_of(games: int) -> Study:
            return plan_tournament(replace(self._scope, games=games), self._left, self._mixed, self._names)

        games = choose_games(self._games, self._scope.games, self._scope.stopping, lambda games: study_of(games).plans)
        scope = replace(self._scope, games=max(games, self._least_games))
        study = replace(study_of(scope.games), command=self._command(scope))
        return StudyWork(with_disqualified(study, scope, self._disqualified) if self._run.outlives_failures else study)

    def _play(self) -> Findings:
        """Plays that study. An entrant that is out this time keeps its saved games, since it may be mended."""
        self._study_work = self._study_work or self._plan()
        self._study_work.checkpoint = self._checkpoint
        return self._study_work.perform(self._run, keeps_others=bool(self._disqualified))

    def _command(self, scope: Scope) -> str:
        """Returns the command that repeats the cup. It names all that was entered, so that it puts out the same."""
        named = [str(each) for each in self._named if isinstance(each, str | Path)]
        is_as_given = len(named) == len(self._named) and (self._folders or self._disqualified)
        action = "disqualify" if self._run.outlives_failures else None
        policies: Sequence[str | Entrant] = named if is_as_given else self._entrants
        labels = [f"{policy}={name}" for policy, name in self._labels.items()]
        return scope.command("tournament", *policies, mixed=self._mixed, on_failure=action, label=labels)

    def _is_still_named(self, label: str) -> bool:
        """Returns whether a saved entrant is in this cup too, or came from a file or a folder that is."""
        if any(each.label == label for each in self._entrants) or any(
            each.label == label for each in self._disqualified
        ):
            return True
        # Since the last run, a file's policies may have been renamed or broken, and a folder's files deleted.
        file = file_named(label) or Path(label)  # a trained player's label is its path
        if not file.suffix:  # a built-in policy
            return False
        return file in self._paths or file.parent in self._folders
