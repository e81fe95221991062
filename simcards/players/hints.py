"""What a compile error means for the writer of a policy, and which of their lines is at fault."""

import linecache
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from simcards import jit
from simcards.players.tracebacks import is_ours, quoted_line

_NO_MEMORY = "It changes something outside itself. A policy keeps no memory, and its view is read-only."


class _Hint(NamedTuple):
    message: str  # a pattern for what numba says
    meaning: str  # what that means for the writer of a policy
    line: str = ""  # a pattern for the line to show, where numba names none


# The first match wins.
_HINTS = (
    _Hint(r"it returns (\w+)", "It returns a {}. A move is a set of cards, which is an integer.", "return "),
    _Hint(
        r"use of yield in a closure|generator",
        "Generator expressions don't compile. Use a for loop or a list.",
        " for ",
    ),
    _Hint(r"indval2|function (?:max|min)>.*key=", "max and min take no key here. Keep the best in a for loop."),
    _Hint(r"^AssertionError\(\)$", "numba can't compile a call here. max and min, for one, take no key.", "key="),
    _Hint(r"not OptionalType", "A variable may be None here. Start it as cards.NONE instead."),
    _Hint(r"getitem\(UniTuple.*slice", "A tuple can't be cut at a variable place. Loop over range(view.players)."),
    _Hint(r"attribute 'using'", "Pass parameters in the call instead: greedy(view, rng, hide_until=0)."),
    _Hint(r"Can't unify return type", "It returns values of different types. Every one must be a set of cards."),
    _Hint(r"attribute '(\w+)' of type View", "The view has no field {!r}. Its fields are: {fields}."),
    _Hint(r"attribute '(\w+)' of type World_", "A world has no {!r}. It has seat, over, wins, view, play and copy."),
    _Hint(r"implementation\(World_", "A world's play takes a set of cards, and its view a seat's number or nothing."),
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
)


def explain_compile_error(error: "jit.CompileError", functions: Sequence[CodeType], fields: Sequence[str]) -> str:
    """Returns the user's line that is at fault, and a hint. `functions` are those that the policy reaches, and it."""
    own = [code for code in functions if not is_ours(code.co_filename)] or functions
    # numba tries some calls in several ways, so only a failure that made it into the last message counts.
    message = _plain(error.message)
    failures = [each for each in error.failures if _sentence(each.message)[:40] in " ".join(message.split())]
    culprit = next((each for each in failures if not is_ours(each.code.co_filename)), None)
    suspects = [culprit.code, *own] if culprit else own
    lines = [(code.co_filename, line) for code in suspects for line in _body_lines(code)]
    failed_at = [(culprit.code.co_filename, culprit.line)] if culprit and culprit.line else []
    named = _named_in(message, lines)
    for hint in _HINTS:
        if match := re.search(hint.message, message):
            meaning = hint.meaning.format(*match.groups(), fields=", ".join(fields))
            pattern = hint.line.format(*match.groups())
            matching = [place for place in lines if pattern and re.search(pattern, linecache.getline(*place))]
            likeliest = named + matching + failed_at
            break
    else:
        meaning = f"numba says: {_sentence(failures[0].message if failures else message)}"
        likeliest = failed_at + named
    file, line = next(iter(likeliest + lines), (own[0].co_filename, own[0].co_firstlineno))
    return f"{quoted_line(file, line)}\n{meaning}"


def _body_lines(code: CodeType) -> list[int]:
    """Returns a function's lines but the first, which numba names when it knows no better."""
    return sorted({line for _, _, line in code.co_lines() if line} - {code.co_firstlineno})


def _named_in(message: str, lines: Sequence[tuple[str, int]]) -> list[tuple[str, int]]:
    """Returns those of these lines that numba's message names, in its order."""
    files = {Path(file).resolve(): file for file, _ in lines}
    named = re.findall(r'File "([^"]+)", line (\d+)', message)
    return [place for file, line in named if (place := (files.get(Path(file).resolve(), ""), int(line))) in lines]


def _plain(message: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", message)


def _sentence(message: str) -> str:
    """Returns what numba says is wrong, without its account of where it was."""
    cause = re.sub(r"Failed in nopython mode pipeline \(step: .*\)", "", _plain(message))
    return textwrap.shorten(
        re.split(r'\n\s*(?:File "|During:)|For example|Raised from', cause)[0], 400, placeholder=" ..."
    )
