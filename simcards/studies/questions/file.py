"""Reading a study file. Every complaint names its line."""

import contextlib
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simcards.core.game import Game
from simcards.errors import InputError, brief, unknown
from simcards.games import find_game
from simcards.inputs import as_list, read_count, read_players
from simcards.players.loading import parse_settings
from simcards.text import read_source

FORMAT = 1
MAX_SECTIONS = 50
FIXED_SEATS = ("seats", "endings")  # the kinds of section that put one policy in every seat
BUILT_IN = Path(__file__).parent / "built_in"

_TEXT, _TEXTS, _FLAG, _TABLE = (str,), (str, list), (bool,), (dict,)
_TOP_KEYS = {
    "format": (int,),
    "title": _TEXT,
    "claim": _TEXT,
    "if_helps": _TEXT,
    "if_hurts": _TEXT,
    "opponents": _TABLE,
    "section": (list,),
}
_SHARED_KEYS = {
    "kind": _TEXT, "title": _TEXT, "about": _TEXT, "subject": _TEXT, "game": _TEXT, "players": (int, str, list),
    "rules": (dict, str), "variants": _TEXTS, "policies": _TEXTS, "games": (int, float, str), "headline": _FLAG,
    "thorough": _FLAG,
}  # fmt: skip
_PAIRED_KEYS: dict[str, tuple[type, ...]] = {"baseline": _TEXT, "fields": _TEXTS}
_KEYS_BY_KIND: dict[str, dict[str, tuple[type, ...]]] = {
    "compare": {**_PAIRED_KEYS, "yardstick": _FLAG},
    "sweep": {**_PAIRED_KEYS, "vary": _TEXT, "axis": _TEXT, "names": _TABLE},
    "rule": {**_PAIRED_KEYS, "changes": _TEXTS},
    "seats": {},
    "endings": {"changes": _TEXTS},
}
_REQUIRED = {"compare": ["baseline"], "sweep": ["vary"], "rule": ["changes"]}
_PLURALS = {"policy": "policies", "field": "fields", "variant": "variants", "change": "changes", "sections": "section"}
_TYPE_NAMES = {
    str: "text in quotes",
    list: "a list",
    bool: "true or false",
    dict: "a table",
    int: "a number",
    float: "a number",
}


@dataclass(frozen=True)
class Source:
    path: Path
    text: str

    def line(self, section: int | None, key: str | None) -> int:
        """Where a key is set, or failing that where its section starts."""
        lines = self.text.split("\n")
        starts = [
            index for index, line in enumerate(lines) if re.match(r"\s*\[\[\s*sections?\s*\]\]", line, re.IGNORECASE)
        ]
        bounds = [0, *starts, len(lines)]
        place = 0 if section is None or section >= len(starts) else section + 1
        names = [key or "", *(one for one, several in _PLURALS.items() if several == key)]
        pattern = re.compile(
            rf"""\s*\[*(\w+\.)?["']?({"|".join(map(re.escape, names))})["']?\s*[=.\]]""", re.IGNORECASE
        )
        return 1 + next(
            (index for index in range(bounds[place], bounds[place + 1]) if pattern.match(lines[index])), bounds[place]
        )

    @contextlib.contextmanager
    def blaming(self, section: int | None, key: str | None = None) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}, line {self.line(section, key)}: {error}") from None


@dataclass(frozen=True)
class Section:
    index: int
    kind: str
    title: str
    game: Game
    players: list[int]
    policies: list[str]
    about: str = ""
    subject: str = ""
    rules: Mapping[str, object] = field(default_factory=dict)
    variants: list[str] = field(default_factory=list)
    baseline: str | None = None
    fields: list[str] = field(default_factory=list)
    games: int | None = None
    headline: bool = True
    thorough: bool = False
    yardstick: bool = False
    vary: str = ""
    axis: str = ""
    names: Mapping[str, str] = field(default_factory=dict)
    changes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Question:
    name: str
    source: Source
    sections: list[Section]
    title: str
    claim: str = ""
    if_helps: str = ""
    if_hurts: str = ""
    opponents: Mapping[str, str] = field(default_factory=dict)


def built_in_questions() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}


def find_question(given: str | Path) -> Question:
    built_in, name = built_in_questions(), str(given).strip().lower().replace("_", "-")
    if name in built_in:
        return read_question(built_in[name])
    if name.endswith(".toml") or Path(given).is_file():
        return read_question(Path(given))
    raise InputError(f"{unknown('question', given, built_in)} Or give a study file: FILE.toml.")


def read_question(path: Path) -> Question:
    source = Source(path, read_source(path, "study file"))
    given = _parse(source)
    with source.blaming(None, "format"):
        version = next((value for key, value in given.items() if key.lower() == "format"), None)
        if type(version) is int and version > FORMAT:
            raise InputError(f"this is format {version}, and this simcards reads format {FORMAT}. Upgrade simcards.")
        if version != FORMAT:
            raise InputError(f"a study file starts with `format = {FORMAT}`.")
    top = _checked(source, None, given, _TOP_KEYS)
    tables = top.pop("section", [])
    with source.blaming(None, "section"):
        if not 1 <= len(tables) <= MAX_SECTIONS or not all(isinstance(table, dict) for table in tables):
            raise InputError(f"a study file needs from 1 to {MAX_SECTIONS} sections, each headed [[section]].")
    del top["format"]
    top.setdefault("title", top.get("claim") or path.stem)
    return Question(path.stem, source, [_read_section(source, *each) for each in enumerate(tables)], **top)


def _parse(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        reason, _, place = str(error).partition(" (at ")
        line = match[1] if (match := re.match(r"line (\d+)", place)) else source.text.rstrip().count("\n") + 1
        raise InputError(
            f"{source.path}, line {line}: this is not valid TOML ({reason.lower()}). Write each line as key = value, "
            'with text in straight quotes: games = "200k".'
        ) from None


def _checked(
    source: Source, section: int | None, table: dict[str, Any], kinds: Mapping[str, tuple[type, ...]]
) -> dict[str, Any]:
    checked: dict[str, Any] = {}
    for written, value in table.items():
        key = _PLURALS.get(written.lower(), written.lower())
        with source.blaming(section, written):
            if key not in kinds:
                raise unknown("key", written, kinds)
            if key in checked:
                raise InputError(f"{key} is given twice. Keep one.")
            if key == "section" and isinstance(value, dict):
                raise InputError("a section is headed [[section]], with two brackets on each side.")
            if type(value) not in kinds[key]:
                wanted = " or ".join(dict.fromkeys(_TYPE_NAMES[kind] for kind in kinds[key]))
                raise InputError(f"{written} must be {wanted}, not {brief(value)}.")
            if kinds[key] is _TEXTS and not (value and all(isinstance(each, str) for each in as_list(value))):
                raise InputError(f'{written} must list at least one name, in quotes: ["one", "another"].')
            if kinds[key] is _TABLE and not all(isinstance(each, str) for each in value.values()):
                raise InputError(f"every value in {written} must be text in quotes.")
        checked[key] = as_list(value) if kinds[key] is _TEXTS else value
    return checked


def _read_section(source: Source, index: int, table: dict[str, Any]) -> Section:
    kind = str(next((value for key, value in table.items() if key.lower() == "kind"), "compare")).strip().lower()
    with source.blaming(index, "kind"):
        if kind not in _KEYS_BY_KIND:
            raise unknown("kind of section", kind, _KEYS_BY_KIND)
    keys = _checked(source, index, table, _SHARED_KEYS | _KEYS_BY_KIND[kind])
    keys["kind"] = kind
    with source.blaming(index):
        for key in ("game", "policies", *_REQUIRED.get(kind, [])):
            if key not in keys:
                raise InputError(f"this {kind} section has no {key}. Add a line: {key} = ...")
        if kind == "rule" and not keys.keys() & {"baseline", "fields"}:
            raise InputError("this rule section has nothing to set its policy against. Add fields, or a baseline.")
    with source.blaming(index, "policies"):
        if kind == "sweep" and len(keys["policies"]) > 1:
            raise InputError("a sweep section varies one policy. Give each other one a section of its own.")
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
    return Section(index, **keys)
