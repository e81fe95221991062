"""A study file's text and its keys. Every complaint names its line."""

import contextlib
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simcards.core.inputs import as_list
from simcards.errors import InputError, brief, unknown
from simcards.nesting import MAX_NESTING, toml_line_too_deep

Toml = dict[str, Any]
Keys = Mapping[str, tuple[type, ...]]  # the types that each key takes

TEXT, TEXTS, FLAG, TABLE = (str,), (str, list), (bool,), (dict,)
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

    def parse(self) -> Toml:
        if deep := toml_line_too_deep(self.text):
            raise InputError(f"{self.path}, line {deep}: this is nested too deeply. The limit is {MAX_NESTING} levels.")
        try:
            return tomllib.loads(self.text)
        except ValueError as error:
            reason, _, place = str(error).partition(" (at ")
            line = match[1] if (match := re.match(r"line (\d+)", place)) else self.text.rstrip().count("\n") + 1
            raise InputError(
                f"{self.path}, line {line}: this is not valid TOML ({reason.lower()}). Write each line as key = value, "
                'with text in straight quotes: games = "200k".'
            ) from None

    def checked(self, section: int | None, table: Toml, kinds: Keys) -> Toml:
        """A table's values under their proper keys, each of a type that its key takes."""
        checked: Toml = {}
        for written, value in table.items():
            key = _PLURALS.get(written.lower(), written.lower())
            with self.blaming(section, written):
                if key not in kinds:
                    raise unknown("key", written, kinds)
                if key in checked:
                    raise InputError(f"{key} is given twice. Keep one.")
                if key == "section" and isinstance(value, dict):
                    raise InputError("a section is headed [[section]], with two brackets on each side.")
                if type(value) not in kinds[key]:
                    wanted = " or ".join(dict.fromkeys(_TYPE_NAMES[kind] for kind in kinds[key]))
                    raise InputError(f"{written} must be {wanted}, not {brief(value)}.")
                if kinds[key] is TEXTS and not (value and all(isinstance(each, str) for each in as_list(value))):
                    raise InputError(f'{written} must list at least one name, in quotes: ["one", "another"].')
                if kinds[key] is TABLE and not all(isinstance(each, str) for each in value.values()):
                    raise InputError(f"every value in {written} must be text in quotes.")
            checked[key] = as_list(value) if kinds[key] is TEXTS else value
        return checked
