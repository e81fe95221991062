"""The types that a study file's keys take, and the error that blames a key.

A key is a field of a question or a section whose type is annotated with `Meta`. Its description ends the sentence
"KEY must be ...".
"""

import contextlib
from collections.abc import Iterator
from typing import Annotated, Any, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from simcards.errors import InputError, brief, unknown

Text = Annotated[str, Meta(description="text in quotes")]
Texts = Annotated[tuple[str, ...], Meta(min_length=1, description='one or more names in quotes, as ["one", "another"]')]
TextsByName = Annotated[dict[str, str], Meta(description="a table whose every value is text in quotes")]
Amount = Annotated[int | float | str, Meta(description='a number such as 5000 or "200k"')]
AmountsByName = Annotated[dict[str, int | float | str], Meta(description='a table such as { greedy = "200k" }')]
Flag = Annotated[bool, Meta(description="true or false")]

Toml = dict[str, Any]

_OTHER_SPELLINGS = {
    "policy": "policies",
    "field": "fields",
    "variant": "variants",
    "change": "changes",
    "sentence": "sentences",
    "sections": "section",
}


class BadKeyError(InputError):
    """A key is wrong or missing. Whoever has the file adds the key's line to the message."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


@contextlib.contextmanager
def blaming(key: str) -> Iterator[None]:
    """Turns any InputError into a BadKeyError of this key."""
    try:
        yield
    except InputError as error:
        raise BadKeyError(key, str(error)) from None


def proper_key(written: str) -> str:
    """Returns a key in lower case, and in the singular or plural that the docs give it."""
    return _OTHER_SPELLINGS.get(written.lower(), written.lower())


def read_keys(table: Toml, *declaring: type) -> Toml:
    """Returns a table's values under their proper keys, each converted to the type that these classes declare."""
    types = {
        key: hint
        for each in declaring
        for key, hint in get_type_hints(each, include_extras=True).items()
        if get_origin(hint) is Annotated
    }
    values: Toml = {}
    for written, value in table.items():
        key = proper_key(written)
        if key not in types:
            raise BadKeyError(key, str(unknown("key", written, types)))
        if key in values:
            raise BadKeyError(key, f"{key} is given twice. Keep one.")
        try:
            is_a_list = get_origin(types[key].__origin__) is tuple
            values[key] = msgspec.convert([value] if is_a_list and type(value) is not list else value, types[key])
        except msgspec.ValidationError:
            [meta] = types[key].__metadata__
            raise BadKeyError(key, f"{written} must be {meta.description}, not {brief(value)}.") from None
    return values
