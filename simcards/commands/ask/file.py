"""Finds and reads a study file. A mistake in it is reported with its line."""

import contextlib
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from simcards.commands.ask.keys import Amount, BadKeyError, Text, TextsByName, Toml, blaming, proper_key, read_keys
from simcards.commands.ask.kinds import KINDS
from simcards.commands.ask.kinds.section import Section
from simcards.commands.effects import COMPANIES
from simcards.core.inputs import parse_settings, read_count, read_players
from simcards.errors import InputError, unknown
from simcards.games import find_game
from simcards.text import read_path, read_source

FORMAT = 2
MAX_SECTIONS = 50
BUILT_IN = Path(__file__).parent / "built_in"

_THEORY = ' To test a strategy of your own, put it in a sentence: simcards theory sedma "never lead an ace"'
# tomllib's memory grows with the square of a dotted key's parts, so they are limited to 500.
_LONG_KEY = re.compile(r"""(?:^|[\[{,])(?:\s*+(?:[\w-]++|"(?:\\.|[^"\\])*+"|'[^']*+')\s*+\.){500}""")
_SECTIONS = f"from 1 to {MAX_SECTIONS} tables, each headed [[section]] with two brackets on each side"
_POLICY_KEYS = ("policies", "baseline", "fields")
_COUNT_KEYS = {"games", "practice"}
_SECTION_HEADING = re.compile(r"\s*\[\[\s*sections?\s*\]\]", re.IGNORECASE)
_KEY = re.compile(r"""\s*\[*(?:sections?\.)?["']?([\w-]+)["']?\s*[=.\]]""", re.IGNORECASE)


@dataclass(frozen=True)
class StudyFile:
    """A study file's text, in which to find the line of a mistake."""

    path: Path
    text: str

    def parse(self) -> Toml:
        """Returns the file's top-level table."""
        for number, line in enumerate(self.text.split("\n"), 1):
            if _LONG_KEY.search(line):
                raise InputError(f"{self.path}, line {number}: this is nested too deeply. Use a shorter key.")
        try:
            return tomllib.loads(self.text)
        except ValueError as error:
            raise InputError(
                f"{self.path} is not valid TOML: {error}. Write each line as key = value, with text in straight "
                'quotes: games = "200k".'
            ) from None

    @contextlib.contextmanager
    def locating_mistakes(self, section: int | None = None) -> Iterator[None]:
        """Adds the file and the line to a BadKeyError of the section with this index, or else of the top level."""
        try:
            yield
        except BadKeyError as error:
            raise InputError(f"{self.path}, line {self._line_of(error.key, section)}: {error}") from None

    def _line_of(self, key: str, section: int | None) -> int:
        """Returns the number of the line that sets a key, or else of its section's heading."""
        lines = self.text.split("\n")
        headings = [index for index, line in enumerate(lines) if _SECTION_HEADING.match(line)]
        bounds = [0, *headings, len(lines)]
        place = 0 if section is None or section >= len(headings) else section + 1
        for index in range(bounds[place], bounds[place + 1]):
            if (match := _KEY.match(lines[index])) and proper_key(match[1]) == key:
                return index + 1
        return bounds[place] + 1


@dataclass(frozen=True)
class Question:
    """A study file that has been read. The fields from `title` on are its top-level keys."""

    name: str
    file: StudyFile
    sections: list[Section]
    title: Text
    claim: Text = ""
    if_helps: Text = ""
    if_hurts: Text = ""
    yes_if: Text = ""
    opponents: TextsByName = field(default_factory=dict)


class _FileKeys:
    """The top-level keys that a Question doesn't keep as they are written."""

    format: Annotated[int, Meta(description="a whole number")]
    section: Annotated[list[Toml], Meta(min_length=1, max_length=MAX_SECTIONS, description=_SECTIONS)]


class _SectionKeys:
    """The keys that a Section doesn't keep as they are written."""

    kind: Text
    game: Text
    players: Annotated[int | str | list[int | str], Meta(description='table sizes such as 4, [2, 4] or "2-6"')]
    rules: Annotated[dict[str, Any] | str, Meta(description="a table such as { hand = 6 }")]
    games: Amount


def built_in_questions() -> dict[str, Path]:
    """Returns each built-in question's file, by its name."""
    return {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}


def find_question(given: str | Path) -> Question:
    """Returns the built-in question of this name or title, or the question in this file."""
    built_in, name = built_in_questions(), str(given).strip().lower().replace("_", "-")
    if name in built_in:
        return read_question(built_in[name])
    if name.endswith(".toml") or os.path.isfile(read_path(given)):  # noqa: PTH113 (it never raises)
        return read_question(Path(given))
    for question in map(read_question, built_in.values()):
        if _words(question.title) == _words(name):
            return question
    raise InputError(f"{unknown('question', given, built_in)} Or give a study file: FILE.toml.{_THEORY}")


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def read_question(path: Path) -> Question:
    """Returns the question in a study file. Its policies are not loaded yet."""
    file = StudyFile(path, read_source(path, "study file"))
    try:
        with file.locating_mistakes():
            keys = _read_top_level(file.parse())
        sections, tables = [], keys.pop("section")
        if any(proper_key(key) == "sentences" for table in tables for key in table):
            keys["opponents"] = {**COMPANIES, **keys.get("opponents", {})}
        for index, table in enumerate(tables):
            with file.locating_mistakes(index):
                sections.append(_read_section(index, table, keys.get("opponents", {})))
    except RecursionError:
        raise InputError(f"{path} is nested too deeply. Look for brackets that are never closed.") from None
    keys.setdefault("title", keys.get("claim") or path.stem)
    return Question(path.stem, file, sections, **keys)


def _read_top_level(table: Toml) -> Toml:
    # The format comes first, since a later one may have keys that this one lacks.
    version = _value_of("format", table)
    if type(version) is int and version > FORMAT:
        message = f"this is format {version}, and this simcards reads format {FORMAT}. Upgrade simcards."
        raise BadKeyError("format", message)
    if version not in (1, FORMAT):
        raise BadKeyError("format", f"a study file starts with `format = {FORMAT}`.")
    keys = read_keys(table, Question, _FileKeys)
    del keys["format"]
    if "section" not in keys:
        raise BadKeyError("section", f"a study file needs {_SECTIONS}.")
    if version == 1:
        _migrate_from_format_1(keys)
    keys["yes_if"] = keys.get("yes_if", "").strip().lower()
    if keys["yes_if"] not in ("", "helps", "hurts"):
        raise BadKeyError("yes_if", 'yes_if is the verdict that answers the title with a yes: "helps" or "hurts".')
    return keys


def _migrate_from_format_1(keys: Toml) -> None:
    """Renames the policy that format 1 called `handbook`, so that the file measures what it always has."""

    def renamed(value: object) -> object:
        if isinstance(value, list):
            return list(map(renamed, value))
        return (
            re.sub(r"^\s*handbook\s*(?=:|$)", "primer", value, flags=re.IGNORECASE) if isinstance(value, str) else value
        )

    keys["opponents"] = {renamed(policy): name for policy, name in keys.get("opponents", {}).items()}
    for section in keys["section"]:
        section |= {key: renamed(value) for key, value in section.items() if proper_key(key) in _POLICY_KEYS}


def _read_section(index: int, table: Toml, opponent_names: Mapping[str, str]) -> Section:
    name = str(_value_of("kind", table, "theory" if _value_of("sentences", table) else "compare")).strip().lower()
    if name not in KINDS:
        raise BadKeyError("kind", str(unknown("kind of section", name, KINDS)))
    keys = read_keys(table, _SectionKeys, KINDS[name])
    keys.pop("kind", None)
    keys["title"] = keys.get("title", "").strip() or f"Section {index + 1}"
    keys |= {"index": index, "opponent_names": opponent_names}
    for each in fields(KINDS[name]):
        if each.default is MISSING and each.default_factory is MISSING and each.name not in keys:
            raise BadKeyError(each.name, f"this {name} section has no {each.name}. Add a line: {each.name} = ...")
    section = KINDS[name](**keys | _read_settings(keys))
    section.validate()
    return section


def _read_settings(keys: Toml) -> Toml:
    """Returns the values of the keys that are written as on the command line."""
    with blaming("game"):
        game = find_game(keys["game"])
    with blaming("players"):
        players = [game.setup(size).players for size in read_players(keys.get("players", game.default_players))]
    with blaming("rules"):
        rules = keys.get("rules", {})
        if isinstance(rules, str):
            rules = parse_settings(rules, "rule")
        game.setup(None, rules)
    with blaming("variants"):
        for variant in keys.get("variants", ()):
            game.setup(variant=variant)
    with blaming("changes"):
        for change in keys.get("changes", ()):
            game.setup(None, parse_settings(change, "rule"))
    settings = {"game": game, "players": players, "rules": rules}
    for key in keys.keys() & _COUNT_KEYS:
        with blaming(key):
            settings[key] = read_count(keys[key], key)
    if "games_for" in keys:
        with blaming("games_for"):
            settings["games_for"] = {name: read_count(games, "games_for") for name, games in keys["games_for"].items()}
    return settings


def _value_of(key: str, table: Toml, default: object = None) -> object:
    return next((value for written, value in table.items() if proper_key(written) == key), default)
