"""`ask` answers a question, which is a TOML study file, in words.

`file` reads the question, and `narrowing` applies the command line's options to it. Each of its sections wraps an
ordinary study (`kinds`) and labels that study's rows (`rows`). `grid` sets effects side by side, `lead` puts them into
words, and `outline` lays the answer out.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self, Unpack

from simcards.commands import options as o
from simcards.commands.ask.file import BUILT_IN, Question, built_in_questions, find_question, read_question
from simcards.commands.ask.kinds.section import Section, Terms
from simcards.commands.ask.lead import conclude
from simcards.commands.ask.narrowing import Narrowing
from simcards.commands.ask.outline import ShownSection
from simcards.commands.ask.rows import SectionEffect, SectionPoint
from simcards.commands.catalogue import catalogue
from simcards.commands.effects import Arms, judging
from simcards.commands.rates import PAIRING
from simcards.commands.scope import DEFAULT_GAMES, choose_games, judging_options, read_margin, read_stopping
from simcards.commands.simulate import FIXED_SEATS
from simcards.core import inputs
from simcards.core.arguments import Argument, Option
from simcards.core.game import variant_names
from simcards.core.shell import command, short_count
from simcards.core.streams import DEFAULT_SEED
from simcards.core.verdicts import DEFAULT_MARGIN, Judge
from simcards.players.loading import policy_list
from simcards.report.blocks import Block, TextTable
from simcards.report.result import Result
from simcards.report.rows import Row, Tables, distinct
from simcards.run.run import Run, Running
from simcards.run.study import Stopping, Study
from simcards.run.study_work import StudyWork


def ask(
    question: Annotated[str | Path | None, Argument("QUESTION", "A question's name or title, or a study file.")] = None,
    *,
    thorough: Annotated[bool, Option("", "Add the question's slower sections.")] = False,
    details: o.Details = False,
    field: o.Field = None,
    players: o.NarrowedPlayers = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
    games: o.Games = None,
    seed: o.Seed = DEFAULT_SEED,
    margin: o.Margin = DEFAULT_MARGIN,
    precision: o.Precision = None,
    **running: Unpack[Running],
) -> Result:
    """Answers a built-in question, or a study file's, in words. With none, lists the built-in ones."""
    if question is None:
        return questions()
    with Run(running, in_short=not details) as run:
        found, stopping = find_question(question), read_stopping(precision)
        seed, margin = inputs.read_seed(seed), read_margin(margin)
        sizes = [] if players is None else inputs.read_players(players)
        narrowing = Narrowing(sizes, rules or {}, variant, policy_list(field), thorough)
        loaded = _LoadedQuestion(found, narrowing, run)
        plan = functools.partial(loaded.plan, seed=seed, margin=margin, stopping=stopping)
        if games is not None or stopping:
            chosen = choose_games(games, DEFAULT_GAMES, stopping, lambda games: plan(games).plans)
            return run.carry_out(StudyWork(plan(chosen)))
        as_written = plan(None)
        # A file's own numbers of games hold only for the policies that it was written for.
        if not narrowing.fields and all(section.games for section in loaded.sections):
            return run.carry_out(StudyWork(as_written))
        affordable = choose_games(None, DEFAULT_GAMES, stopping, lambda games: as_written.plans)
        return run.carry_out(StudyWork(as_written if affordable == DEFAULT_GAMES else plan(affordable)))


def questions() -> Result:
    """Lists the built-in questions."""
    found = map(read_question, built_in_questions().values())
    tables = Tables(QuestionListing(each.name, each.title, each.claim) for each in found)
    return catalogue("questions", "Built-in questions", tables, "Ask one like this: simcards ask hide-maija")


class _LoadedQuestion:
    """A question with its sections narrowed and their policies loaded."""

    def __init__(self, question: Question, narrowing: Narrowing, run: Run) -> None:
        self._question, self._narrowing, self._jobs = question, narrowing, run.jobs
        narrowed = narrowing.apply(question.sections, run.pool)
        has_headline = any(section.headline for section, _ in narrowed)
        self.sections: list[Section] = []
        self._arms: list[list[Arms]] = []
        for section, fields in narrowed:
            taken = {each.title for each in self.sections}  # rows find their section by its title
            numbered = (f"{section.title} ({number})" for number in itertools.count(2))
            title = next(each for each in itertools.chain([section.title], numbered) if each not in taken)
            self.sections.append(replace(section, title=title, headline=section.headline or not has_headline))
            with question.file.locating_mistakes(section.index):
                self._arms.append(section.load(question.file.path.parent, fields, run.pool))

    def plan(self, games: int | None, seed: int, margin: float, stopping: Stopping) -> Study:
        """Returns all the sections as one study. With `games` None, each plays as many as its file says."""
        question, sections = self._question, self.sections
        tables = [
            (section, arms, setup)
            for section, arms in zip(sections, self._arms, strict=True)
            for setup in section.setups
        ]
        verdicts = sum(section.count_verdicts(arms, setup) for section, arms, setup in tables if section.headline)
        judge = Judge(margin, cells=max(verdicts, 1))
        seating = PAIRING if any(each.rotates_seats for each in sections) else FIXED_SEATS
        terms = Terms(games, seed, judge, self._jobs)
        parts = [part for section, arms, setup in tables for part in section.parts(arms, setup, terms)]
        return Study(
            name="ask",
            subject=question.name,
            title=question.title,
            claim=question.claim,
            seed=seed,
            command=self._command(games, seed, margin, stopping),
            parts=parts,
            described=[entrant for arms in self._arms for each in arms for entrant in each],
            conclude=functools.partial(conclude, question, sections),
            tabulate=self._tabulate,
            stopping=stopping,
            nicknames=question.opponents,
            method=[seating, judging(judge)],
            settings=(margin, question.title, [(each.kind, each.title) for each in sections]),
        )

    def _command(self, games: int | None, seed: int, margin: float, stopping: Stopping) -> str:
        path, narrowing = self._question.file.path, self._narrowing
        fields = distinct(each.field.spec for arms in self._arms for each in arms)
        return command(
            "ask",
            self._question.name if path.parent == BUILT_IN else path,
            thorough=bool(narrowing.thorough),
            players=",".join(map(str, narrowing.players)) or None,
            variant=variant_names(narrowing.variant or None),
            rule=narrowing.rules,
            field=fields if narrowing.fields else [],
            **judging_options(margin, stopping),
            games=games and short_count(games),
            seed=seed,
        )

    def _tabulate(self, rows: list[Row]) -> Tables:
        """Returns the measured tables, the effects or the curve first, and then a row of words for each section."""
        rows = sorted(rows, key=lambda row: not isinstance(row, SectionEffect | SectionPoint))
        measured = Tables(rows)
        return Tables([*rows, *(ShownSection.of(each, measured) for each in self.sections if each.rows(measured))])


@dataclass(frozen=True)
class QuestionListing(Row):
    """A built-in question, as `questions` lists it."""

    table = "questions"
    question: str
    title: str
    claim: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield TextTable("", ["question", "asks"], [[row.question, row.title] for row in rows])
