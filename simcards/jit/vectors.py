"""Rows of 64 numbers that are worked on at once: NumPy arrays in Python, and vector registers when compiled.

Vectors of one kind can be added, subtracted, multiplied and divided, and those of floats scaled by a number. Integers
wrap, and floats are summed in a fixed order, so a result is the same on any processor. `native_vectors` has the
compiled twins.
"""

import ctypes
from typing import TYPE_CHECKING, Any, TypeAlias

from simcards.jit.bits import primitive

if TYPE_CHECKING:
    from numpy.typing import NDArray

LANES = 64
UNITS = 16
_CACHE_LINE = 64
_ANY_LENGTH = 1 << 40

Vector: TypeAlias = "NDArray[Any]"
Memory: TypeAlias = "NDArray[Any]"  # numbers from some address on, whose bounds nobody checks


def _at(address: int, kind: Any) -> Memory:
    import numpy as np

    return np.frombuffer((kind * _ANY_LENGTH).from_address(address), np.dtype(kind))


@primitive
def shorts_at(address: int) -> Memory:
    return _at(address, ctypes.c_int16)


@primitive
def integers_at(address: int) -> Memory:
    return _at(address, ctypes.c_int32)


@primitive
def floats_at(address: int) -> Memory:
    return _at(address, ctypes.c_float)


@primitive
def scratch_shorts(rows: int) -> Memory:
    """Returns room on the stack for a constant number of vectors. Compiled, it starts out as garbage."""
    import numpy as np

    return np.zeros(rows * LANES, np.int16)


@primitive
def load(memory: Memory, row: int) -> Vector:
    return memory[LANES * row : LANES * (row + 1)].copy()


@primitive
def store(memory: Memory, row: int, vector: Vector) -> None:
    memory[LANES * row : LANES * (row + 1)] = vector


@primitive
def zeros(like: Memory) -> Vector:
    import numpy as np

    return np.zeros(LANES, like.dtype)


@primitive
def where_positive(gate: Vector, vector: Vector) -> Vector:
    """Returns the vector with zero in each lane where the gate isn't positive."""
    kept: Vector = vector * (gate > 0)
    return kept


@primitive
def dot(one: Vector, other: Vector) -> float:
    """Returns the dot product of two vectors of floats."""
    products = one * other
    while len(products) > 1:
        products = products[: len(products) // 2] + products[len(products) // 2 :]
    return float(products[0])


@primitive
def leaky_layer(inputs: Vector, shorts: Memory, bias_bits: int, leak_bits: int) -> int:
    """Returns the weighted sum of 16 units, whose own weights are the first rows.

    The next row begins with their biases, to be shifted up by `bias_bits`, and their weights in the sum. A unit below
    zero is shifted down by `leak_bits`.
    """
    import numpy as np

    rows = shorts[: (UNITS + 1) * LANES].reshape(-1, LANES).astype(np.int32)
    levels = rows[:UNITS] @ inputs + (rows[UNITS, :UNITS] << bias_bits)
    return int(np.maximum(levels, levels >> leak_bits).astype(np.int64) @ rows[UNITS, UNITS : 2 * UNITS])


@primitive
def shorts_in(words: list[int]) -> Vector:
    """Returns the vector that a struct keeps in a field of words."""
    import numpy as np

    return np.array(words, np.int64).view(np.int16)


@primitive
def keep_shorts(words: list[int], vector: Vector) -> None:
    """Writes a vector into a struct's field of words."""
    words[:] = vector.view("int64").tolist()


@primitive
def root(vector: Vector) -> Vector:
    return vector**0.5


@primitive
def to_integers(vector: Vector) -> Vector:
    """Returns the vector as 32-bit integers, rounded towards zero."""
    return vector.astype("int32")


@primitive
def to_floats(vector: Vector) -> Vector:
    return vector.astype("float32")


def aligned(numbers: "NDArray[Any]") -> "NDArray[Any]":
    """Returns a copy that begins at a cache line. Vectors that straddle two load at half the speed."""
    import numpy as np

    room = np.empty(numbers.nbytes + _CACHE_LINE, np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    copy = room[start : start + numbers.nbytes].view(numbers.dtype).reshape(numbers.shape)
    copy[:] = numbers
    return copy
