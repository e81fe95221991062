"""Runs a user's policy as plain Python, while the built-in ones that it calls stay compiled."""

import functools
import struct
import sys
from array import array
from collections.abc import Callable
from typing import Any

from simcards import jit
from simcards.ai.perception import Choices
from simcards.core import turns
from simcards.core.game import BaseView
from simcards.core.parameters import Value
from simcards.core.policy import Policy, StaysCompiled, built_in_runner
from simcards.core.streams import Rng, stream
from simcards.games import all_games
from simcards.jit.addresses import FAILED, value_words
from simcards.jit.entries import Entry, words_of
from simcards.jit.snapshot import as_users_call_it, take_snapshot
from simcards.players.compiled import caller
from simcards.players.tracebacks import LineTracer
from simcards.players.views import ViewWords, view_words
from simcards.players.worker import excused


def run_compiled(
    function: Callable[..., int], view: Any, filled: Any, arguments: tuple[Value, ...], examples: tuple[Value, ...]
) -> int | None:
    """Returns a built-in function's result from its compiled form, as a `Runner` does.

    For arguments of other types than the declared ones, and for any failure, it returns None and leaves the call to
    plain Python.
    """
    views = _views_like(view.__class__)
    if views is None or type(filled) not in (Rng, Choices):
        return None
    try:
        entry, parameters = _prepared(function, views, filled.__class__, arguments, examples)
        words = array("q", views.write(view) + parameters)
    except (jit.CompileError, TypeError, ValueError, OverflowError, struct.error):
        return None
    shared = words_of(filled)
    move = caller().call(entry.address, words.buffer_info()[0], shared.buffer_info()[0], 0)
    if move == FAILED:
        return None
    filled._fill(shared)
    return move


def ask_plainly(policy: Policy, view: BaseView, key: int, tracer: LineTracer) -> object:
    """Returns a policy's move as plain Python, or the exception that it raises. `key` starts its random stream."""

    def ask() -> object:
        with tracer:
            return policy.function(view, stream(key), **policy.values)

    token = built_in_runner.set(_run_untraced)
    try:
        return jit.call_plainly(ask)
    except (Exception, SystemExit) as error:
        return error
    finally:
        built_in_runner.reset(token)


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
        snapshot = take_snapshot(turns.answer_view, policy=as_users_call_it(function), argument_examples=examples)
        caller()
        return jit.compile_entry(snapshot, (int, filled, int), f"{function.__name__} for calls from plain Python")


def _run_untraced(*call: Any) -> int | None:
    tracer = sys.gettrace()
    sys.settrace(None)
    try:
        return run_compiled(*call)
    finally:
        sys.settrace(tracer)


StaysCompiled.runners.append(run_compiled)
