"""Operations that are one machine instruction in compiled code.

The bodies here define them, and are what plain Python runs. `native` has their compiled twins.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")

PRIMITIVES: set[Callable[..., Any]] = set()
_WORD = (1 << 64) - 1


def primitive(function: Function) -> Function:
    """Tells the compiler to use the function of the same name in `native`, or `native_vectors`."""
    PRIMITIVES.add(function)
    return function


def apart(function: Function) -> Function:
    """Has a large function of ours made into machine code once, instead of being inlined wherever it is called.

    That holds only if it can be cached: if it reaches no user's code, and takes only numbers, tuples and structs.
    """
    vars(function)["is_apart"] = True
    return function


def apart_for_users(function: Function) -> Function:
    """Has a large function of ours compiled `apart` where users' code calls it, and inlined in our own.

    Inlining makes it a little faster, which isn't worth compiling it again after each edit of a policy.
    """
    vars(function)["is_apart_for_users"] = True
    return function


def widened(number: int) -> int:
    """Returns the number as a full-size integer. One of NumPy's narrow ones would overflow in a shift."""
    return int(number | 0)  # `| 0` refuses a float, which `int` alone would round


@primitive
def count_bits(word: int) -> int:
    """Returns the number of set bits, or in plain Python those of each word of an array or a Series."""
    if type(word) is not int and getattr(word, "ndim", False):
        import numpy as np

        words: Any = word
        return np.bitwise_count(words.astype(np.int64)).astype(np.int64)  # type: ignore[no-any-return]
    return int(word).bit_count()


@primitive
def lowest_index(word: int) -> int:
    """Returns the position of the lowest set bit, or 64 if there is none."""
    return int(word & -word).bit_length() - 1 if word else 64


@primitive
def bit_length(word: int) -> int:
    return int(word).bit_length()


@primitive
def each_bit(word: int) -> Iterator[int]:
    """Yields each set bit as a word of its own, from the lowest."""
    while word > 0:
        yield word & -word
        word &= word - 1


@primitive
def deposit(pattern: int, mask: int) -> int:
    """Keeps the n-th lowest bit of `mask` if bit n of `pattern` is set.

    This is x86's PDEP. Where the processor has no fast one, this body is compiled instead.
    """
    kept = 0
    while pattern and mask:
        kept |= mask & -mask & -(pattern & 1)
        mask &= mask - 1
        pattern >>= 1
    return kept


@primitive
def select(condition: object, if_true: Value, if_false: Value) -> Value:
    """Returns one of two values without a branch, for conditions that the processor can't predict."""
    return if_true if condition else if_false


@primitive
def multiply_add(left: int, right: int, addend: int) -> int:
    """Returns left * right + addend, wrapped to a signed 64-bit word."""
    return ((int(left) * int(right) + int(addend) + (1 << 63)) & _WORD) - (1 << 63)


@primitive
def multiply_high(left: int, right: int) -> int:
    """Returns the upper word of the unsigned 128-bit product."""
    return multiply_add((int(left) & _WORD) * (int(right) & _WORD) >> 64, 1, 0)
