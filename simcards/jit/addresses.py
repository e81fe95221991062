"""Calls compiled code, and reads its arguments, by address. This is what lets one kernel run any lineup."""

import ctypes
import operator
import struct
from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

from simcards.jit.bits import primitive

FAILED = -1


@primitive
def call_at(address: int, first: Any, second: Any, third: Any) -> int:
    """Calls the `Entry` at this address with three structs. Returns its result, or FAILED if it raises."""
    raise TypeError("only compiled code can call an address")


@primitive
def read_values(address: int, examples: tuple[Any, ...]) -> tuple[Any, ...]:
    """Returns the words at this address, as numbers and tuples of the examples' types."""
    raise TypeError("only compiled code can read an address")


@primitive
def words_at(address: int) -> Sequence[int]:
    """Returns the 64-bit words from this address on, whose bounds nobody checks."""
    return cast(Sequence[int], ctypes.cast(address, ctypes.POINTER(ctypes.c_int64)))


@primitive
def write_values(words: list[int], values: Any) -> None:
    """Lays a tuple of numbers and tuples out as `read_values` finds it."""
    raise TypeError("only compiled code can write to memory")


@primitive
def call_python(address: int, argument: int) -> int:
    """Calls a C function of one integer, such as ctypes makes of a Python function."""
    raise TypeError("only compiled code can call an address")


def value_words(values: Iterable[Any], examples: Iterable[object]) -> list[int]:
    """Returns the words that `write_values` would write. Raises TypeError or ValueError if the types don't fit."""
    words = []
    for value, example in zip(values, examples, strict=True):
        if isinstance(example, tuple):
            words += value_words(value, example)
        elif isinstance(example, float):
            words += struct.unpack("q", struct.pack("d", float(value)))
        else:
            words.append(int(bool(value)) if isinstance(example, bool) else operator.index(value))
    return words


@primitive
def as_integer(returned: int | None) -> int:
    """Returns an integer as it is, and FAILED for None. Any other type fails to compile."""
    return FAILED if returned is None else returned


class Linked:
    """A callable that returns the address of some data.

    Compiled code gets the address by name as it is loaded, so the code can be cached, and other data needs no compile.
    `find` must always return the same address, and keep the data alive.
    """

    def __init__(self, name: str, find: Callable[[], int]) -> None:
        self.name, self._find = name, find

    def __call__(self) -> int:
        return self._find()
