"""What there is to choose from: policies, rules and questions."""

import keyword
import re
from pathlib import Path

from simcards import inputs
from simcards.api.result import Result
from simcards.core.game import Setup
from simcards.errors import InputError
from simcards.games import GAMES, find_game
from simcards.results.findings import Findings, Row, Tables
from simcards.studies.questions.file import built_in_questions, read_question
from simcards.text import spell


def _listing(study: str, title: str, tables: Tables, details: list[str]) -> Result:
    return Result(Findings(study, title, inputs.DEFAULT_SEED, 0, "", tables, details=details))


def policies(game: str | None = None) -> Result:
    """The built-in policies and their parameters."""
    chosen = [policy for each in (GAMES.values() if game is None else [find_game(game)]) for policy in each.policies]
    tables = {
        "policies": [{"game": each.game, "policy": each.name, "summary": each.summary} for each in chosen],
        "parameters": [
            {
                "game": policy.game,
                "policy": policy.name,
                "parameter": each.name,
                "type": each.kind.__name__,
                "default": spell(each.default),
                "range": str(each.range or ""),
                "meaning": each.meaning,
            }
            for policy in chosen
            for each in policy.parameters.values()
        ],
    }
    return _listing(
        "policies", "Built-in policies", tables, ["Set parameters like this: greedy:hide_until=10,save_trumps=true"]
    )


def rules(
    game: str, *, players: inputs.Players | None = None, rules: inputs.Rules | None = None, variant: str | None = None
) -> Result:
    """The rules in force, in words, with the options and named variants."""
    setup, *others = inputs.read_setups(find_game(game), players, rules, variant)
    if others:
        raise InputError("rules shows one table size at a time. Give --players one number.")
    variants = [
        {**setup.game.setup(setup.players, variant=name).columns, "variant": name} for name in setup.game.variants
    ]
    words = [f"{number}. {rule}" for number, rule in enumerate(setup.game.rules_in_words(setup), 1)]
    title = f"{setup.game.title}, {setup.rules_text or 'default rules'}"
    return _listing("rules", title, {"options": _option_rows(setup), "variants": variants}, words)


def _option_rows(setup: Setup) -> list[Row]:
    return [
        {
            **setup.columns,
            "option": each.name,
            "value": spell(setup.rules[each.name]),
            "default": spell(each.default),
            "allowed": ", ".join(map(spell, each.choices)),
            "meaning": each.meaning,
        }
        for each in setup.game.options
    ]


def questions() -> Result:
    """The built-in questions."""
    found = map(read_question, built_in_questions().values())
    table = [{"question": each.name, "title": each.title, "claim": each.claim} for each in found]
    return _listing(
        "questions", "Built-in questions", {"questions": table}, ["Ask one like this: simcards ask hide-maija"]
    )


def new_policy(game: str, file: str | Path) -> str:
    """Writes a commented starter policy to a new file, and returns how to name it as a policy."""
    found, path = find_game(game), Path(file).expanduser()
    if path.suffix.lower() != ".py":
        raise InputError(f"a policy file's name ends in .py, and {path} doesn't. Try bots.py.")
    name = re.sub(r"\W", "_", path.stem, flags=re.ASCII)
    if not name.isidentifier() or keyword.iskeyword(name) or name in ("Annotated", "Range", "cards", *GAMES):
        name = "mine"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as created:
            created.write(found.starter.format(name=name))
    except OSError as error:
        reason = "it exists already, and won't be overwritten" if path.exists() else error.strerror
        raise InputError(f"{path} can't be written: {reason}. Choose another name.") from None
    return f"{path}:{name}"
