"""Rows of 64 numbers that are worked on at once: NumPy arrays in Python, and vector registers when compiled.

Vectors of one kind can be added, subtracted, multiplied and divided, and those of floats scaled by a number. Integers
wrap, and floats are summed in a fixed order, so a result is the same on any processor. `native_vectors` has the
compiled twins.
"""

import ctypes
from typing import TYPE_CHECKING, Any, TypeAlias

from simcards.compiling.bits import primitive

if TYPE_CHECKING:
    from numpy.typing import NDArray

LANES = 64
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
    """Zero in the other lanes."""
    kept: Vector = vector * (gate > 0)
    return kept


@primitive
def dot(one: Vector, other: Vector) -> Any:
    """Of 16-bit integers it has 32 bits."""
    products = one * other if one.dtype.kind == "f" else one.astype("int32") * other
    while len(products) > 1:
        products = products[: len(products) // 2] + products[len(products) // 2 :]
    return products.item()


@primitive
def root(vector: Vector) -> Vector:
    return vector**0.5


@primitive
def to_integers(vector: Vector) -> Vector:
    """Of 32 bits, rounded towards zero."""
    return vector.astype("int32")


@primitive
def to_floats(vector: Vector) -> Vector:
    return vector.astype("float32")
