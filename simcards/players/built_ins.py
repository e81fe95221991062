"""Keeping built-in policies compiled when plain Python calls them."""

import functools
import struct
from array import array
from collections.abc import Callable
from typing import Any

from simcards.compiling.addresses import FAILED, value_words
from simcards.compiling.compiler import Entry, compile_entry, words_of
from simcards.compiling.pipeline import CompileError
from simcards.compiling.snapshot import take_snapshot
from simcards.core import kernel
from simcards.core.parameters import Value
from simcards.core.streams import Rng
from simcards.games import all_games
from simcards.learning.contract import Choices
from simcards.players.compiled import caller
from simcards.players.views import ViewWords, view_words
from simcards.players.worker import excused


def run_compiled(
    function: Callable[..., int], view: Any, filled: Any, arguments: tuple[Value, ...], examples: tuple[Value, ...]
) -> int | None:
    """A `Runner`. It leaves arguments of other types than the declared ones, and any failure, to plain Python."""
    views = _views_like(view.__class__)
    if views is None or type(filled) not in (Rng, Choices):
        return None
    try:
        entry, parameters = _prepared(function, views, filled.__class__, arguments, examples)
        words = array("q", views.write(view) + parameters)
    except (CompileError, TypeError, ValueError, OverflowError, struct.error):
        return None
    shared = words_of(filled)
    move = caller().call(entry.address, words.buffer_info()[0], shared.buffer_info()[0], 0)
    if move == FAILED:
        return None
    filled._fill(shared)
    return move


@functools.cache
def _views_like(kind: type) -> ViewWords | None:
    return next((each for each in map(view_words, all_games()) if type(each.example) is kind), None)


@functools.lru_cache(maxsize=1024)
def _prepared(
    function: Callable[..., int],
    views: ViewWords,
    filled: type,
    arguments: tuple[Value, ...],
    examples: tuple[Value, ...],
) -> tuple[Entry, bytes]:
    parameters = array("q", value_words(arguments, examples)).tobytes()
    return _compile(function, views, filled, tuple(map(type, examples))), parameters


@functools.cache
def _compile(function: Callable[..., int], views: ViewWords, filled: type, kinds: tuple[type, ...]) -> Entry:
    with excused():
        examples = (views.example, *(kind() for kind in kinds))
        snapshot = take_snapshot(kernel.answer_view, policy=take_snapshot(function), argument_examples=examples)
        caller()
        return compile_entry(snapshot, (int, filled, int), f"{function.__name__} for calls from plain Python")
