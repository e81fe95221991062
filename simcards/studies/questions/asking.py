"""A question as a study."""

from collections import Counter
from dataclasses import replace

from simcards.commands import command, short_count
from simcards.core.game import variant_names
from simcards.players.pool import Pool
from simcards.results.rows import Row, Tables, distinct
from simcards.results.tables.question import SectionEffect, SectionPoint
from simcards.stats.verdicts import Judge
from simcards.studies import reading
from simcards.studies.questions.caveats import caveats, turning_points
from simcards.studies.questions.file import BUILT_IN, Question
from simcards.studies.questions.kinds.section import Cell, EffectSection, Section
from simcards.studies.questions.lead import lead
from simcards.studies.questions.narrowing import Narrowing
from simcards.studies.questions.outline import ShownSection
from simcards.studies.study import Conclusion, Stopping, Study, judging_options

DEFAULT_GAMES = 1_000_000


class Asking:
    """A question with its sections narrowed and their policies loaded."""

    def __init__(self, question: Question, narrowing: Narrowing, pool: Pool) -> None:
        self._question, self._narrowing = question, narrowing
        narrowed = narrowing.apply(question.sections)
        has_headline = any(section.headline for section, _ in narrowed)
        seen: Counter[str] = Counter()
        self.sections: list[Section] = []
        self._cells: list[list[Cell]] = []
        for section, fields in narrowed:
            seen[section.title] += 1  # rows find their section by its title
            title = section.title if seen[section.title] == 1 else f"{section.title} ({seen[section.title]})"
            self.sections.append(replace(section, title=title, headline=section.headline or not has_headline))
            self._cells.append(section.load(question.source, fields, pool))

    def plan(self, games: int | None, seed: int, margin: float, stopping: Stopping) -> Study:
        """With `games` None, each section plays as many as its file says."""
        question, sections = self._question, self.sections
        loaded = list(zip(sections, self._cells, strict=True))
        verdicts = sum(
            len(cells) * each.verdicts_a_cell(setup) for each, cells in loaded if each.headline for setup in each.setups
        )
        judge = Judge(margin, cells=max(verdicts, 1))
        seating = reading.PAIRING if any(each.rotates_seats for each in sections) else reading.FIXED_SEATS
        return Study(
            name="ask",
            subject=question.name,
            title=question.title,
            claim=question.claim,
            seed=seed,
            command=self._command(games, seed, margin, stopping),
            parts=[
                section.part(cells, setup, games or section.games or DEFAULT_GAMES, seed, judge)
                for section, cells in loaded
                for setup in section.setups
            ],
            conclude=self._conclude,
            tabulate=self._tabulate,
            stopping=stopping,
            nicknames=question.opponents,
            method=[seating, reading.judging(judge)],
            settings=(margin, question.title, [(each.kind, each.title) for each in sections]),
        )

    def _conclude(self, tables: Tables) -> Conclusion:
        answer = lead(self._question, self.sections, tables)
        more = " ".join(each for each in turning_points(self.sections, tables) if each not in answer)
        return Conclusion(answer, [more] if more else [], list(caveats(self.sections, tables)))

    def _tabulate(self, rows: list[Row]) -> Tables:
        by_title = {each.title: each for each in self.sections if isinstance(each, EffectSection)}
        rows = [
            replace(row, subject=by_title[row.section].subject_of(row))
            if isinstance(row, SectionEffect) and row.section in by_title
            else row
            for row in rows
        ]
        rows = sorted(rows, key=lambda row: not isinstance(row, SectionEffect | SectionPoint))
        measured = Tables(rows)
        return Tables([*rows, *(ShownSection.of(each, measured) for each in self.sections if each.rows(measured))])

    def _command(self, games: int | None, seed: int, margin: float, stopping: Stopping) -> str:
        path, narrowing = self._question.source.path, self._narrowing
        return command(
            "ask",
            self._question.name if path.parent == BUILT_IN else path,
            thorough=bool(narrowing.thorough),
            players=",".join(map(str, narrowing.players)) or None,
            variant=variant_names(narrowing.variant or None),
            rule=narrowing.rules,
            field=distinct(cell.field.spec for cells in self._cells for cell in cells if narrowing.fields),
            **judging_options(margin, stopping),
            games=games and short_count(games),
            seed=seed,
        )
