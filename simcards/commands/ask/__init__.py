"""`ask`: questions, which are TOML study files, answered in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self, Unpack

from simcards.commands import options as o
from simcards.commands.ask.asking import Asking
from simcards.commands.ask.file import built_in_questions, find_question, read_question
from simcards.commands.ask.narrowing import Narrowing
from simcards.commands.catalogue import catalogue
from simcards.commands.scope import DEFAULT_GAMES, choose_games, read_margin, read_stopping
from simcards.core import inputs
from simcards.core.arguments import Argument, Option
from simcards.core.streams import DEFAULT_SEED
from simcards.core.verdicts import DEFAULT_MARGIN
from simcards.players.loading import policy_list
from simcards.report.blocks import Block, TextTable
from simcards.report.result import Result
from simcards.report.rows import Row, Tables
from simcards.run.run import Run, Running
from simcards.run.study import Study
from simcards.run.study_work import StudyWork


def ask(
    question: Annotated[str | Path | None, Argument("QUESTION", "A question's name or title, or a study file.")] = None,
    *,
    thorough: Annotated[bool, Option("", "Add the question's slower sections.")] = False,
    details: Annotated[bool, Option("", "Print all the evidence, not only the answer.")] = False,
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
        asking = Asking(found, narrowing, run.pool)

        def plan(games: int | None) -> Study:
            return asking.plan(games, seed, margin, stopping)

        # A file's own numbers of games hold only for the policies that it was written for.
        if games is None and not stopping and not narrowing.fields and all(each.games for each in asking.sections):
            return run.carry_out(StudyWork(plan(None)))
        chosen = choose_games(games, DEFAULT_GAMES, stopping, lambda games: plan(games if stopping else None).plans)
        is_as_written = games is None and chosen == DEFAULT_GAMES and not stopping
        return run.carry_out(StudyWork(plan(None if is_as_written else chosen)))


def questions() -> Result:
    """The built-in questions."""
    found = map(read_question, built_in_questions().values())
    tables = Tables(QuestionListing(each.name, each.title, each.claim) for each in found)
    return catalogue("questions", "Built-in questions", tables, "Ask one like this: simcards ask hide-maija")


@dataclass(frozen=True)
class QuestionListing(Row):
    table = "questions"
    question: str
    title: str
    claim: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield TextTable("", ["question", "asks"], [[row.question, row.title] for row in rows])
