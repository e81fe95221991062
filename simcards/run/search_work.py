"""Work in two stages: a search for a player, and then a study that confirms it on fresh deals."""

import abc
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from simcards.players.entrant import Entrant
from simcards.report.findings import Findings
from simcards.report.folder import RunFolder
from simcards.report.rows import Row, Tables
from simcards.run.run import Run, folder_name
from simcards.run.study import Part, Study
from simcards.run.study_work import StudyWork


class SearchWork(abc.ABC):
    """The work of a command that searches first. A subclass supplies the search and the study."""

    def __init__(self, study: str, subject: str, identity: str, command: str) -> None:
        self.name = folder_name(study, subject, identity)
        self.identity = identity
        self.command = command
        self._study_name = study
        self._confirming: StudyWork | None = None

    @abc.abstractmethod
    def restore(self, folder: RunFolder) -> Iterable[Entrant]:
        """Takes up the search that the folder holds, and returns who played in it."""

    @abc.abstractmethod
    def search(self, run: Run) -> None:
        """Does all of the search that was not restored."""

    @abc.abstractmethod
    def save_search(self, folder: RunFolder) -> None:
        """Writes the search as far as it has got."""

    @abc.abstractmethod
    def confirmation(self, folder: RunFolder | None) -> Study:
        """Returns the study that measures what the search has found."""

    @abc.abstractmethod
    def unconfirmed(self) -> Findings:
        """Returns the partial findings of a search that was cut short."""

    def perform(self, run: Run) -> Findings:
        run.write_plan(self._study_name, self.command)
        self.search(run)
        confirming = StudyWork(self.confirmation(run.folder))
        if run.folder:
            confirming.restore(run.folder)
        self._confirming = confirming  # only now, or Ctrl-C could save it over the games that it was restoring
        return confirming.perform(run)

    def save(self, run: Run, cause: BaseException) -> None:
        if self._confirming:
            self._confirming.save(run, cause)
        elif run.folder:
            self.save_search(run.folder)

    def so_far(self) -> Findings:
        return self._confirming.so_far() if self._confirming else self.unconfirmed()


def as_confirmation(comparison: Study, effect: Callable[..., Row], search_rows: Sequence[Row], note: str) -> Study:
    """Returns a comparison whose tables are just its effects, as rows of that kind, and the search's own rows."""
    return replace(
        comparison,
        parts=[Part(part.plans, part.read, part.watched) for part in comparison.parts],
        tabulate=lambda effects: Tables([*(effect(**vars(row)) for row in effects), *search_rows]),
        method=[note, *comparison.method],
    )
