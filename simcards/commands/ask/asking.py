"""A question as a study."""

from collections import Counter
from dataclasses import replace

from simcards.commands.ask.caveats import caveats, turning_points
from simcards.commands.ask.file import BUILT_IN, Question
from simcards.commands.ask.kinds.section import Cell, EffectSection, Section
from simcards.commands.ask.lead import lead
from simcards.commands.ask.narrowing import Narrowing
from simcards.commands.ask.outline import ShownSection
from simcards.commands.ask.rows import SectionEffect, SectionPoint
from simcards.commands.effects import judging
from simcards.commands.rates import PAIRING
from simcards.commands.scope import DEFAULT_GAMES, judging_options
from simcards.commands.simulate import FIXED_SEATS
from simcards.core.game import variant_names
from simcards.core.shell import command, short_count
from simcards.core.verdicts import Judge
from simcards.players.pool import Pool
from simcards.report.rows import Row, Tables, distinct
from simcards.run.study import Conclusion, Stopping, Study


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
        seating = PAIRING if any(each.rotates_seats for each in sections) else FIXED_SEATS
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
            method=[seating, judging(judge)],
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
