"""Calling compiled code, and reading its arguments, by address. This is what lets one kernel run any lineup."""

from typing import Any

from simcards.compiling.bits import primitive

FAILED = -1


@primitive
def call_at(address: int, first: Any, second: Any, third: Any) -> int:
    """Calls the `Entry` at this address with three structs. FAILED if it raises."""
    raise TypeError("only compiled code can call an address")


@primitive
def read_values(address: int, examples: tuple[float, ...]) -> tuple[float, ...]:
    """The words at this address, as values of the examples' types."""
    raise TypeError("only compiled code can read an address")


@primitive
def as_integer(returned: int | None) -> int:
    """None becomes FAILED. Any type but an integer fails to compile."""
    return FAILED if returned is None else returned
