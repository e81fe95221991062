"""Errors in a policy, cut down to the user's own lines."""

import linecache
import re
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import CodeType
from typing import NamedTuple

_PACKAGE = Path(__file__).parent.parent
_NO_MEMORY = "It changes something outside itself. A policy keeps no memory, and its view is read-only."


class _Hint(NamedTuple):
    message: str  # a pattern for what numba says
    meaning: str  # what that means for the writer of a policy
    line: str = "def "  # a pattern for the line to show, where numba names none


# The first match wins.
_HINTS = (
    _Hint(r"it returns (\w+)", "It returns a {}. A move is a set of cards, which is an integer.", "return "),
    _Hint(
        r"use of yield in a closure|generator",
        "Generator expressions don't compile. Use a for loop or a list.",
        " for ",
    ),
    _Hint(r"indval2|function (?:max|min)>.*key=", "max and min take no key here. Keep the best in a for loop."),
    _Hint(r"not OptionalType", "A variable may be None here. Start it as cards.NONE instead."),
    _Hint(r"getitem\(UniTuple.*slice", "A tuple can't be cut at a variable place. Loop over range(view.players)."),
    _Hint(r"attribute 'using'", "Pass parameters in the call instead: greedy(view, rng, hide_until=0)."),
    _Hint(r"Can't unify return type", "It returns values of different types. Every one must be a set of cards."),
    _Hint(r"attribute '(\w+)' of type View", "The view has no field {!r}. Its fields are: {fields}."),
    _Hint(r"attribute '(\w+)' of type \S*Rng", "rng has no {!r}. It has below, random, card and card_or_none."),
    _Hint(
        r"global name '(?:_BY_NAME|_NAMES|_TO_\w+)'|attribute 'findall'",
        "Cards can't be parsed or named inside a policy. Parse them at the top of the file.",
    ),
    _Hint(r"module '([\w.]+)' has no attribute '(\w+)'", "{} has no {!r}.", r"\.{1}\b"),
    _Hint(r"attribute '(\w+)' of type Module\(<module '([\w.]+)'", "Compiled code can't use {1}.{0}."),
    _Hint(r"attribute '(?:append|add|extend|pop)' of type \w*Tuple|setitem\(", _NO_MEMORY),
    _Hint(r"attribute '(\w+)' of type (\w+)", "There is no attribute {!r} on a value of type {}."),
    _Hint(r"setattr|No definition for lowering View", _NO_MEMORY, r"\.\w+ *\S?=[^=]"),
    _Hint(r"STORE_GLOBAL|STORE_DEREF", _NO_MEMORY, "(global|nonlocal) "),
    _Hint(r"IMPORT_NAME", "It imports inside a function. Move the import to the top of the file.", "import "),
    _Hint(r"name '(\w+)' is not defined", "The name {!r} is not defined.", r"\b{0}\b"),
    _Hint(r"global name '(\w+)'", "Compiled code can't use {!r}. It can use numbers, tuples, arrays and functions."),
    _Hint(r"Cannot unify (\S+) and (\S+) for '(\w+)", "A variable holds both {} and {}: {!r} must keep to one type."),
    _Hint(
        r"getiter with parameters \((?:Literal\[)?int|len\(int64\)",
        "A set of cards is one integer. Loop over cards.each(them), and count with cards.count(them).",
    ),
    _Hint(r"expected a whole number, not (.*)", "A helper expected a card set or a whole number, not {}."),
    _Hint(
        r"(missing a required argument: '\w+'|too many positional arguments|unexpected keyword argument '\w+')",
        "A call is wrong: {}.",
    ),
    _Hint(r">>> (\w+\(.*\))", "Compiled code can't do this with these types: {}."),
    _Hint("", "Policies are compiled: keep to numbers, tuples, loops and plain functions."),
)


def is_ours(file: str) -> bool:
    return _PACKAGE in Path(file).parents


def users_traceback(error: BaseException, with_kind: bool = True) -> str:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not is_ours(frame.filename) and not frame.filename.startswith("<frozen")
    ]
    last = traceback.format_exception_only(error) if with_kind else [str(error)]
    return "".join(traceback.format_list(frames) + last).rstrip()


def explain_compile_error(message: str, functions: Sequence[CodeType], fields: Sequence[str]) -> str:
    """The user's line that is at fault, and a hint. `functions` are all that the policy reaches, itself first."""
    message = re.sub(r"\x1b\[[\d;]*m", "", message)
    hint, match = next((hint, match) for hint in _HINTS if (match := re.search(hint.message, message)))
    own = [code for code in functions if not is_ours(code.co_filename)] or functions
    lines = [
        (code.co_filename, line) for code in own for line in sorted({line for *_, line in code.co_lines() if line})
    ]
    by_path = {Path(file).resolve(): file for file, _ in lines}
    named = [
        (by_path[path], int(line))
        for file, line in re.findall(r'File "([^"]+)", line (\d+)', message)
        if (path := Path(file).resolve()) in by_path
    ]
    likely = [place for place in lines if re.search(hint.line.format(*match.groups()), linecache.getline(*place))]
    # numba blames a function's first line when it knows no better.
    starts = [(code.co_filename, code.co_firstlineno) for code in own]
    file, line = next(place for place in (*named, *likely, *lines[1:], None) if place not in starts) or starts[0]
    meaning = hint.meaning.format(*match.groups(), fields=", ".join(fields))
    return f'  File "{file}", line {line}\n    {linecache.getline(file, line).strip()}\n{meaning}'
