"""Calls compiled functions from Python."""

import ctypes
from array import array
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simcards.jit.structs import Struct

Argument: TypeAlias = "int | array[int] | NDArray[np.int64]"


class Entry:
    """A compiled function of integers and int64 arrays. Calling it releases the GIL. `call` takes integers alone."""

    def __init__(self, compiled: Any, arity: int) -> None:
        self._compiled = compiled  # owns the machine code
        self.call: Callable[..., int] = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arity)(compiled.address)
        # For compiled callers: the function inside the C wrapper, which saves a call and reports exceptions.
        self.address: int = compiled._library.get_pointer_to_function(compiled.native_name.removeprefix("cfunc."))

    def __call__(self, *arguments: Argument) -> int:
        return self.call(*map(address_of, arguments))


def words_of(struct: Struct) -> "array[int]":
    """Returns a copy of a struct to pass to an `Entry`. It is quicker to make and to point to than a NumPy array."""
    return array("q", struct.pack())


def address_of(argument: Argument) -> int:
    """Returns the address of an array's data, or an integer as it is."""
    if isinstance(argument, array):
        return argument.buffer_info()[0]
    return argument if isinstance(argument, int) else argument.ctypes.data
