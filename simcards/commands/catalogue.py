"""`policies` and `rules` list what there is to choose from, and `new-policy` starts a policy of one's own."""

import keyword
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from simcards.commands import options as o
from simcards.core import inputs
from simcards.core.arguments import Argument
from simcards.core.game import SomeGame
from simcards.core.policy import Policy
from simcards.core.shell import as_argument, command
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError
from simcards.files import replace_file
from simcards.games import NAMES, all_games, find_game, vocabulary_of
from simcards.players.loading import find_policy
from simcards.players.strategy import StrategyFile
from simcards.report.blocks import Block, TextTable
from simcards.report.findings import Findings
from simcards.report.result import Result
from simcards.report.rows import Row, SetupRow, Tables, grouped
from simcards.report.showing import listing
from simcards.text import one_line, read_path, spell


def policies(game: o.AnyGame = None) -> Result:
    """Lists the built-in policies and their parameters."""
    rows: list[Row] = []
    games = all_games() if game is None else [find_game(game)]
    for policy in (policy for each in games for policy in each.policies):
        rows.append(PolicyListing(policy.game, policy.name, policy.summary))
        for each in policy.parameters.values():
            values = each.kind.__name__, spell(each.default), str(each.range or "")
            rows.append(ParameterListing(policy.game, policy.name, each.name, *values, each.meaning))
    hint = "Set parameters like this: greedy:hide_until=10,save_trumps=true"
    return catalogue("policies", "Built-in policies", Tables(rows, listed=(PolicyListing, ParameterListing)), hint)


def rules(
    game: o.Game,
    *,
    players: o.OneSize = None,
    rules: o.Rules = None,
    variant: o.Variant = None,
) -> Result:
    """Gives the rules in force in words, with the options and named variants."""
    setups = inputs.read_setups(find_game(game), players, rules, variant)
    setup = inputs.one_setup(setups, "rules shows one table size at a time. Give --players one number.")
    rows: list[Row] = [
        VariantListing(setup.game.setup(setup.players, variant=name), name) for name in setup.game.variants
    ]
    for each in setup.game.options:
        values = spell(setup.rules[each.name]), spell(each.default), ", ".join(map(spell, each.choices))
        rows.append(OptionListing(setup, each.name, *values, each.meaning))
    words = [f"{number}. {rule}" for number, rule in enumerate(setup.game.rules_in_words(setup), 1)]
    tables = Tables(rows, listed=(OptionListing, VariantListing))
    return catalogue("rules", f"{setup.game.title}, {setup.rules_label}", tables, *words)


def load_policy(game: str, policy: str | Path) -> Policy:
    """Returns the policy that is written so on the command line, to call or to set other values of."""
    return find_policy(find_game(game), policy)


def new_policy(game: str, file: str | Path) -> str:
    """Writes a commented starter policy to a new file, and returns how to name it as a policy."""
    found, path = find_game(game), read_path(file)
    if path.suffix.lower() == ".txt":
        content, spec = _strategy_starter(found), str(path)
    elif path.suffix.lower() == ".py":
        content, spec = _python_starter(found, path)
    else:
        raise InputError(f"a starter's name ends in .txt for sentences or .py for Python, and {path} doesn't.")
    try:
        if os.path.lexists(path):
            raise FileExistsError
        replace_file(path, content)
    except OSError as error:
        reason = "it exists already, and won't be overwritten" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"{path} can't be written: {reason}. Choose another name.") from None
    return as_argument(spec)


def _strategy_starter(game: SomeGame) -> str:
    sentences = "".join(f"{each}\n" for each in vocabulary_of(game).examples)
    return (
        f"{StrategyFile('greedy', ())}\n"
        "# One sentence on each line. An earlier one overrules a later, and the policy above chooses among the rest.\n"
        f"# `{command('theory', game.name)}` lists all that a sentence can say.\n{sentences}"
    )


def _python_starter(game: SomeGame, path: Path) -> tuple[str, str]:
    """Returns the file's content, and how to name its policy."""
    if not game.starter:
        raise InputError(f"{game.title} has no starter policy.")
    name = re.sub(r"\W", "_", path.stem, flags=re.ASCII)
    if not name.isidentifier() or keyword.iskeyword(name) or name in ("Annotated", "Range", "cards", *NAMES):
        name = "mine"
    return game.starter.format(name=name), f"{path}:{name}"


def new_policy_as_text(
    game: o.Game, file: Annotated[str, Argument("FILE", "A new file, such as mine.txt or bots.py.")]
) -> Iterator[str]:
    """Writes a starter, and yields what the command line says of it."""
    spec = new_policy(game, file)
    yield f"Wrote {one_line(file)}. Try it:\n"
    yield f"  {command('check', game, spec)}\n  {command('compare', game, spec, 'greedy')}\n"


def catalogue(study: str, title: str, tables: Tables, *details: str) -> Result:
    """Returns tables that took no games as a result, so that they print like any other."""
    return Result(Findings(study, title, DEFAULT_SEED, 0, "", tables, details=list(details)))


@dataclass(frozen=True)
class PolicyListing(Row):
    """A built-in policy, which is shown with its parameters."""

    table = "policies"
    game: str
    policy: str
    summary: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        parameters = grouped(tables[ParameterListing], lambda row: (row.game, row.policy))
        for game, own in grouped(rows, lambda row: row.game).items():
            cells = []
            for policy in own:
                cells.append([policy.policy, "", policy.summary])
                for each in parameters.get((game, policy.policy), []):
                    cells.append([f"  {each.parameter}={each.default}", each.range or each.type, each.meaning])
            yield TextTable(f"Policies for {game}", ["policy and defaults", "range", "meaning"], cells)


@dataclass(frozen=True)
class ParameterListing(Row):
    """A parameter of a built-in policy."""

    table = "parameters"
    game: str
    policy: str
    parameter: str
    type: str
    default: str
    range: str
    meaning: str


@dataclass(frozen=True)
class OptionListing(SetupRow):
    """A house rule, with the value that is in force."""

    table = "options"
    option: str
    value: str
    default: str
    allowed: str
    meaning: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        cells = [[row.option, row.value, row.allowed, row.meaning] for row in rows]
        yield TextTable("Options (--rule name=value)", ["option", "in force", "allowed", "meaning"], cells)


@dataclass(frozen=True)
class VariantListing(SetupRow):
    """A named set of house rules."""

    table = "variants"
    variant: str

    @classmethod
    def show(cls, rows: Sequence[Self], tables: Tables) -> Iterator[Block]:
        yield listing("Variants (--variant name)", rows, lambda row: {"variant": row.variant})
