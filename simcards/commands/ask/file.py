"""Reading a study file."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from simcards.commands.ask.kinds import KINDS
from simcards.commands.ask.kinds.section import Section
from simcards.commands.ask.source import FLAG, TABLE, TEXT, TEXTS, Keys, Source, Toml
from simcards.core.inputs import parse_settings, read_count, read_players
from simcards.errors import InputError, unknown
from simcards.games import find_game
from simcards.text import read_path, read_source

FORMAT = 1
MAX_SECTIONS = 50
BUILT_IN = Path(__file__).parent / "built_in"

_TOP_KEYS: Keys = {
    "format": (int,),
    "title": TEXT,
    "claim": TEXT,
    "if_helps": TEXT,
    "if_hurts": TEXT,
    "yes_if": TEXT,
    "opponents": TABLE,
    "section": (list,),
}
_SHARED_KEYS: Keys = {
    "kind": TEXT, "title": TEXT, "about": TEXT, "subject": TEXT, "game": TEXT, "players": (int, str, list),
    "rules": (dict, str), "variants": TEXTS, "policies": TEXTS, "games": (int, float, str), "headline": FLAG,
    "thorough": FLAG, "player": TEXT,
}  # fmt: skip


@dataclass(frozen=True)
class Question:
    name: str
    source: Source
    sections: list[Section]
    title: str
    claim: str = ""
    if_helps: str = ""
    if_hurts: str = ""
    yes_if: str = ""
    opponents: Mapping[str, str] = field(default_factory=dict)


def built_in_questions() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}


def find_question(given: str | Path) -> Question:
    built_in, name = built_in_questions(), str(given).strip().lower().replace("_", "-")
    if name in built_in:
        return read_question(built_in[name])
    if name.endswith(".toml") or os.path.isfile(read_path(given)):  # noqa: PTH113 (it never raises)
        return read_question(Path(given))
    for question in map(read_question, built_in.values()):
        if _words(question.title) == _words(name):
            return question
    raise InputError(f"{unknown('question', given, built_in)} Or give a study file: FILE.toml.")


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def read_question(path: Path) -> Question:
    source = Source(path, read_source(path, "study file"))
    given = source.parse()
    with source.blaming(None, "format"):
        version = next((value for key, value in given.items() if key.lower() == "format"), None)
        if type(version) is int and version > FORMAT:
            raise InputError(f"this is format {version}, and this simcards reads format {FORMAT}. Upgrade simcards.")
        if version != FORMAT:
            raise InputError(f"a study file starts with `format = {FORMAT}`.")
    top = source.checked(None, given, _TOP_KEYS)
    tables = top.pop("section", [])
    with source.blaming(None, "section"):
        if not 1 <= len(tables) <= MAX_SECTIONS or not all(isinstance(table, dict) for table in tables):
            raise InputError(f"a study file needs from 1 to {MAX_SECTIONS} sections, each headed [[section]].")
    with source.blaming(None, "yes_if"):
        top["yes_if"] = top.get("yes_if", "").strip().lower()
        if top["yes_if"] not in ("", "helps", "hurts"):
            raise InputError('yes_if is the verdict that answers the title with a yes: "helps" or "hurts".')
    del top["format"]
    top.setdefault("title", top.get("claim") or path.stem)
    sections = [_read_section(source, *each, top.get("opponents", {})) for each in enumerate(tables)]
    return Question(path.stem, source, sections, **top)


def _read_section(source: Source, index: int, table: Toml, opponents: Mapping[str, str]) -> Section:
    name = str(next((value for key, value in table.items() if key.lower() == "kind"), "compare")).strip().lower()
    with source.blaming(index, "kind"):
        if name not in KINDS:
            raise unknown("kind of section", name, KINDS)
    kind = KINDS[name]
    keys = source.checked(index, table, {**_SHARED_KEYS, **kind.keys})
    keys.pop("kind", None)
    with source.blaming(index):
        for key in ("game", "policies", *kind.required):
            if key not in keys:
                raise InputError(f"this {name} section has no {key}. Add a line: {key} = ...")
    with source.blaming(index, "game"):
        game = keys["game"] = find_game(keys["game"])
    with source.blaming(index, "players"):
        keys["players"] = [game.setup(size).players for size in read_players(keys.get("players", game.default_players))]
    with source.blaming(index, "rules"):
        if isinstance(keys.get("rules"), str):
            keys["rules"] = parse_settings(keys["rules"], "rule")
        game.setup(None, keys.get("rules"))
    with source.blaming(index, "variants"):
        for variant in keys.get("variants", []):
            game.setup(variant=variant)
    with source.blaming(index, "changes"):
        for change in keys.get("changes", []):
            game.setup(None, parse_settings(change, "rule"))
    with source.blaming(index, "games"):
        keys["games"] = read_count(keys["games"], "games") if "games" in keys else None
    keys["title"] = keys.get("title", "").strip() or f"Section {index + 1}"
    section = kind(index=index, opponent_names=opponents, **keys)
    section.validate(source)
    return section
