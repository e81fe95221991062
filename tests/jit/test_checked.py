"""A user's compiled arithmetic gives Python's value, or traps at the user's line."""

import functools
import math
import subprocess
import sys

import cloudpickle
import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simcards.jit.addresses import FAILED, call_at
from simcards.jit.checked import Trap, take_trap
from simcards.jit.compiler import compile_entry
from simcards.jit.snapshot import take_snapshot

LOWEST, HIGHEST = -(2**63), 2**63 - 1
EDGES = [sign * 2**power + step for sign in (1, -1) for power in (0, 1, 6, 31, 32, 62, 63) for step in (-1, 0, 1)]
WORDS = st.sampled_from([n for n in EDGES if LOWEST <= n <= HIGHEST]) | st.integers(LOWEST, HIGHEST)
COUNTS = st.integers(-3, 130)
REALS = (0.0, 1.0, -1.0, 0.5, -2.5, 1.1, 7.0, 710.0, 9e18, 1e19, 1e300, math.inf, -math.inf, math.nan)


def call(address, first, second, third):
    return call_at(address, first, second, third)


@functools.cache
def compiled(function):
    """Makes a function that gives the compiled one's value, or its trap."""
    snapshot = take_snapshot(function)
    entry, caller = compile_entry(snapshot, [int] * 3, ""), compile_entry(take_snapshot(call), [int] * 4, "")

    def run(*arguments):
        value = caller(entry.address, *arguments)
        return (value == FAILED and take_trap(snapshot)) or value

    return run


def defined(source):
    scope = {"__name__": "bots", "math": math, "np": np, "REALS": REALS}
    exec(compile(source, "bots.py", "exec"), scope)
    return scope["root"]


class Cases:
    """Expressions of a and b, in one function so that they cost one compile."""

    def __init__(self, *expressions, start="pass"):
        self.expressions = expressions
        lines = [f"    if case == {index}: return {each}" for index, each in enumerate(expressions)]
        self.function = defined("\n".join(["def root(case, a, b):", f"    {start}", *lines, "    return 0"]))

    def compiled(self, expression, a, b):
        return compiled(self.function)(self.expressions.index(expression), a, b)

    def plain(self, expression, a, b):
        """Gives None where Python has no 64-bit integer to give."""
        try:
            value = self.function(self.expressions.index(expression), a, b)
        except (ArithmeticError, ValueError, TypeError):
            return None
        return value if isinstance(value, int) and LOWEST <= value <= HIGHEST else None


SINGLE = ["a + b", "a - b", "a * b", "-a", "abs(a)", "~a", "a | b", "a // (b or 1)", "a % (b or 1)"]
COUNTED = ["a ** b", "pow(a, b)", "a << b", "a >> b"]
MASKED = [
    "(a * 6364136223846793005 + 1) & 0xFFFFFFFF",
    "(~(a * b) ^ -(a << 40) | a ** 5) % 2**32",
    "(a * 0x9E3779B97F4A7C15 - b) % 2**63",
    "a * b & (b & 0xFFFFFF)",
    "(a * b >> 40) & 0xFFFFFF",
    "(a & 0xFF) * 31 & 0xFFFFFFFFFFFFFFFF",
]
RISKY = [
    "a * b & b",
    "a * b % 7",
    "a * b // 2",
    "a * b >> 40 & 0x1FFFFFF",
    "(a * b >> 40 >> 40) & 1",
    "a * b & 0xFFFFFFFFFFFFFFFF",
    "a % 0xFFFFFFFFFFFFFFC5",
    "a + 0x8000000000000000",
    "int(a + b > 0)",
    "max(a * b, 0) & 1",
    "abs(a * b) & 7",
]
WHOLE = Cases(*SINGLE, *COUNTED, *MASKED, *RISKY)
FLOATS = Cases(
    *[f"{each}(a)" for each in ("int", "round", "math.floor", "math.ceil", "math.trunc")],
    *[f"int(math.{each} > 1)" for each in ("log(a)", "sqrt(a)", "exp(a)", "sin(a)", "acos(a)", "pow(a, b)")],
    "int(a ** b > 1)",
    "int(a ** -3 > 1)",
    "int(min(abs(a ** 13), 8) * 2**59) if a == a else 0",
    start="a, b = REALS[a], REALS[b]",
)


def value_of(outcome):
    return None if isinstance(outcome, Trap) else outcome


@settings(max_examples=200)
@given(WORDS, WORDS)
def test_one_operation_traps_only_if_pythons_value_does_not_fit(a, b):
    for each in SINGLE:
        assert value_of(WHOLE.compiled(each, a, b)) == WHOLE.plain(each, a, b), each


@settings(max_examples=200)
@given(WORDS | st.integers(-9, 9), COUNTS)
def test_so_does_a_power_or_a_shift(a, b):
    for each in COUNTED:
        assert value_of(WHOLE.compiled(each, a, b)) == WHOLE.plain(each, a, b), each


@given(WORDS, WORDS)
def test_an_overflow_that_is_masked_away_does_not_trap(a, b):
    for each in MASKED:
        assert WHOLE.compiled(each, a, b) == WHOLE.plain(each, a, b), each


@settings(max_examples=200)
@given(WORDS, WORDS)
def test_an_expression_gives_pythons_value_or_traps(a, b):
    for each in RISKY:
        assert value_of(WHOLE.compiled(each, a, b)) in (None, WHOLE.plain(each, a, b)), each


@pytest.mark.parametrize("expression", FLOATS.expressions)
def test_floats_trap_just_where_python_has_no_value(expression):
    pairs = [(a, b) for a in range(len(REALS)) for b in range(len(REALS))]
    outcomes = {pair: value_of(FLOATS.compiled(expression, *pair)) for pair in pairs}
    assert outcomes == {pair: FLOATS.plain(expression, *pair) for pair in pairs}


@pytest.mark.parametrize(
    ("cases", "expression", "a", "b", "words"),
    [
        (WHOLE, "a ** b", 2, -1, "2.0 ** -n"),
        (WHOLE, "a ** b", 3, 2**50, "64 bits"),
        (WHOLE, "a >> b", 1, -1, "negative count"),
        (FLOATS, "int(a)", -1, 0, "nan, inf"),
        (FLOATS, "int(math.log(a) > 1)", 0, 0, "no finite real result"),
    ],
)
def test_a_trap_has_its_file_line_and_reason(cases, expression, a, b, words):
    trap = cases.compiled(expression, a, b)
    assert trap.file == "bots.py"
    assert trap.line == 3 + cases.expressions.index(expression)
    assert words in trap.reason


def square(number):
    return number * number


def squares(number):
    yield 1
    yield number * number


wrapping_square = numba.njit(square)

STATEMENTS = """def root(case, a, b):
    if case == 0:
        for _ in range(3):
            a *= 1099511628211
            a ^= b
        return a & 0xFFFF if b else a
    if case == 1:
        if a:
            late = b
        return late & 1 if b else 0
    if case == 2:
        for last in range(a):
            pass
        others = [last for last in range(2)] + [new for new in range(2)] + [new for new in range(2)]
        return last if b else len(others)
    if case == 3:
        try:
            return square(a) // b
        except Exception:
            return 7
    if case == 4:
        return a & ~(b > 0)
    if case == 5:
        mixed = 0xCBF29CE484222325 if a else b
        return int(mixed % 10)
    if case == 6:
        return wrapping_square(a) + int(np.uint64(a) * np.uint64(a))
    if case == 7:
        for each in squares(a):
            b = each
        return b
    return apply(lambda n: (
        n * n), a)
"""


def apply(function, number):
    return function(number)


@functools.cache
def statements():
    root = defined(STATEMENTS)
    root.__globals__.update(square=square, squares=squares, wrapping_square=wrapping_square, apply=apply)
    return root


@pytest.mark.parametrize(
    "arguments",
    [(0, 5, 9), (1, 0, 0), (1, 1, 3), (2, 0, 0), (2, 3, 1), (3, 4, 2), (3, 4, 0), (5, 0, 13), (7, 3, 0), (8, 3, 0)],
)
def test_valid_statements_give_pythons_value(arguments):
    assert compiled(statements())(*arguments) == statements()(*arguments)


@pytest.mark.parametrize(
    ("arguments", "line", "words"),
    [
        ((0, 5, 0), 4, "64 bits"),
        ((1, 0, 1), 10, "no value yet"),
        ((2, 0, 1), 15, "no value yet"),
        ((3, 2**40, 1), square.__code__.co_firstlineno + 1, "64 bits"),
        ((4, 7, 1), 22, "~True"),
        ((5, 1, 0), 24, "64 bits"),
        ((7, 2**40, 0), squares.__code__.co_firstlineno + 2, "64 bits"),
        ((8, 2**40, 0), 33, "64 bits"),
    ],
)
def test_other_statements_trap_where_they_go_wrong(arguments, line, words):
    trap = compiled(statements())(*arguments)
    assert trap.line == line
    assert words in trap.reason


def test_an_njit_helper_and_numpys_unsigned_numbers_still_wrap():
    assert compiled(statements())(6, 2**32, 0) == 0


def test_simcards_own_functions_are_not_checked():
    theirs, ours = (defined("def root(a, b, c): return a * b") for _ in range(2))
    ours.__module__ = "simcards.cards"
    assert isinstance(compiled(theirs)(2**32, 2**32, 0), Trap)
    assert compiled(ours)(2**32, 2**32, 0) == 0


def test_a_trap_is_taken_once_and_only_for_its_own_snapshot():
    snapshot = take_snapshot(WHOLE.function)
    address = compile_entry(snapshot, [int] * 3, "").address
    assert compile_entry(take_snapshot(call), [int] * 4, "")(address, 0, HIGHEST, 1) == FAILED
    assert take_trap(take_snapshot(square)) is None
    assert take_trap(snapshot).line == 3
    assert take_trap(snapshot) is None


ELSEWHERE = """
import logging, pickle, sys
from simcards.jit.checked import take_trap
from simcards.jit.compiler import compile_entry
logging.basicConfig(level="INFO", stream=sys.stdout)
snapshot, call = pickle.load(sys.stdin.buffer)
compile_entry(call, [int] * 4, "anew")(compile_entry(snapshot, [int] * 3, "anew").address, 2**32, 2**32, 0)
print(take_trap(snapshot).line)
"""


def test_cached_code_names_the_line_as_it_is_now_in_another_process():
    source = "def root(a, b, c):\n    c += 1\n{}    return a * b + c"
    assert compiled(defined(source.format("")))(2**32, 2**32, 0).line == 3
    snapshots = take_snapshot(defined("\n" + source.format("\n    # a remark\n"))), take_snapshot(call)
    done = subprocess.run([sys.executable, "-c", ELSEWHERE], input=cloudpickle.dumps(snapshots), capture_output=True)
    assert done.stdout.split() == [b"6"], done.stderr
