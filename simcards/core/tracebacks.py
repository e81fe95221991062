"""Errors in a policy, cut down to the user's own lines."""

import linecache
import re
import traceback
from collections.abc import Collection
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent

# What numba says, and what it means for the writer of a policy. The first match wins.
_HINTS = {
    r"the policy returns (\S+), not a card set": "It returns a value of type {}. A move is a set of cards, which is an integer.",
    r"Can't unify return type": "It returns values of different types. Every return must give a set of cards.",
    r"Unknown attribute '(\w+)' of type View": "The view has no field {!r}. Its fields are: {fields}.",
    r"Unknown attribute '(\w+)' of type \S*Rng": "rng has no {!r}. It has below(n), random(), card(cards) and card_or_none(cards).",
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'": "There is no {!r} in {}.",
    r"Unknown attribute '(\w+)' of type (\w+)": "There is no attribute {!r} on a value of type {}.",
    r"Cannot resolve setattr|setitem\(": "It changes something that can't be changed: a policy keeps no memory, and its view is read-only.",
    r"STORE_GLOBAL|STORE_DEREF": "It assigns to a global. A policy keeps no memory between moves.",
    r"IMPORT_NAME": "It imports inside a function. Move the import to the top of the file.",
    r"NameError: name '(\w+)' is not defined": "The name {!r} is not defined.",
    r"Untyped global name '(\w+)'": "Compiled code can't use {!r}. It can use numbers, tuples, NumPy arrays and plain functions.",
    r"Cannot unify (\S+) and (\S+) for '(\w+)": "A variable holds both {} and {}: {!r} must keep to one type.",
    r"Invalid use of getiter with parameters \((?:Literal\[)?int|len\(int64\)": "A set of cards is one integer. Loop over cards.each(them), and count with cards.count(them).",
    r"(expected a card set or a whole number, not .*)": "A helper {}.",
    r"(missing a required argument: '\w+'|too many positional arguments|got an unexpected keyword argument '\w+')": "A call is wrong: {}.",
    r">>> (\w+\(.*\))": "Compiled code can't do this with these types: {}.",
}
_GENERAL_HINT = "Policies are compiled: keep to numbers, tuples, loops and plain functions."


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


def explain_compile_error(
    message: str, files: Collection[str], fallback: tuple[str, int], fields: Collection[str]
) -> str:
    """The innermost line of the user's `files` that numba's message points to, and a hint."""
    message = re.sub(r"\x1b\[[\d;]*m", "", message)
    by_path = {Path(file).resolve(): file for file in files}
    places = re.findall(r'File "([^"]+)", line (\d+)|at (\S+) \((\d+)\)', message)
    paths = [(Path(quoted or bare).resolve(), int(line or other)) for quoted, line, bare, other in places]
    file, line = next(((by_path[path], line) for path, line in paths if path in by_path), fallback)
    hint = _GENERAL_HINT
    if re.search(r"Untyped global name '(_BY_NAME|_NAMES|re)'|typing of call at \S*simcards.cards\.py.*parse", message):
        hint = "Cards can't be parsed or named inside a policy. Parse them at the top of the file."
    else:
        for pattern, template in _HINTS.items():
            if match := re.search(pattern, message):
                hint = template.format(*match.groups(), fields=", ".join(fields))
                break
    return f'  File "{file}", line {line}\n    {linecache.getline(file, line).strip()}\n{hint}'
