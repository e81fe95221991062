"""What there is to choose from: policies, rules and questions."""

import keyword
import os
import re
from pathlib import Path

from simcards.api.result import Result
from simcards.commands import as_argument
from simcards.core import inputs
from simcards.core.game import Variant
from simcards.core.policy import Policy
from simcards.core.streams import DEFAULT_SEED
from simcards.errors import InputError
from simcards.files import replace_file
from simcards.games import NAMES, all_games, find_game
from simcards.players.loading import find_policy
from simcards.results.findings import Findings
from simcards.results.rows import Row, Tables
from simcards.results.tables.listings import (
    OptionListing,
    ParameterListing,
    PolicyListing,
    QuestionListing,
    VariantListing,
)
from simcards.studies.questions.file import built_in_questions, read_question
from simcards.text import read_path, spell


def _listing(study: str, title: str, tables: Tables, *details: str) -> Result:
    return Result(Findings(study, title, DEFAULT_SEED, 0, "", tables, details=list(details)))


def policies(game: str | None = None) -> Result:
    """The built-in policies and their parameters."""
    rows: list[Row] = []
    for policy in (policy for each in (all_games() if game is None else [find_game(game)]) for policy in each.policies):
        rows.append(PolicyListing(policy.game, policy.name, policy.summary))
        for each in policy.parameters.values():
            values = each.kind.__name__, spell(each.default), str(each.range or "")
            rows.append(ParameterListing(policy.game, policy.name, each.name, *values, each.meaning))
    hint = "Set parameters like this: greedy:hide_until=10,save_trumps=true"
    return _listing("policies", "Built-in policies", Tables(rows, listed=(PolicyListing, ParameterListing)), hint)


def rules(
    game: str,
    *,
    players: inputs.Players | None = None,
    rules: inputs.Rules | None = None,
    variant: Variant | None = None,
) -> Result:
    """The rules in force, in words, with the options and named variants."""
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
    return _listing("rules", f"{setup.game.title}, {setup.rules_label}", tables, *words)


def questions() -> Result:
    """The built-in questions."""
    found = map(read_question, built_in_questions().values())
    tables = Tables(QuestionListing(each.name, each.title, each.claim) for each in found)
    return _listing("questions", "Built-in questions", tables, "Ask one like this: simcards ask hide-maija")


def load_policy(game: str, policy: str | Path) -> Policy:
    """The policy that is written so on the command line, to call or to set other values of."""
    return find_policy(find_game(game), policy)


def new_policy(game: str, file: str | Path) -> str:
    """Writes a commented starter policy to a new file, and returns how to name it as a policy."""
    found, path = find_game(game), read_path(file)
    if not found.starter:
        raise InputError(f"{found.title} has no starter policy.")
    if path.suffix.lower() != ".py":
        raise InputError(f"a policy file's name ends in .py, and {path} doesn't. Try bots.py.")
    name = re.sub(r"\W", "_", path.stem, flags=re.ASCII)
    if not name.isidentifier() or keyword.iskeyword(name) or name in ("Annotated", "Range", "cards", *NAMES):
        name = "mine"
    try:
        if os.path.lexists(path):
            raise FileExistsError
        replace_file(path, found.starter.format(name=name))
    except OSError as error:
        reason = "it exists already, and won't be overwritten" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"{path} can't be written: {reason}. Choose another name.") from None
    return as_argument(f"{path}:{name}")
