"""How a function's parameters appear on the command line. Each is declared once, in that function's signature."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter
from typing import Any


@dataclass(frozen=True)
class Argument:
    """A parameter that is given by its place."""

    metavar: str
    help: str
    is_list: bool = False


@dataclass(frozen=True)
class Option:
    """A parameter that is given by its name. Values stay text, which the function reads as it does from Python."""

    metavar: str  # empty for a flag
    help: str
    flag: str = ""  # where it isn't the parameter's name
    # An option with this may be repeated, and it makes one value of them all. Any other may be given only once.
    gather: Callable[[list[str]], Any] | None = None


@dataclass(frozen=True)
class MoreOptions:
    """The annotated parameters that a function's `**keywords` stand for."""

    parameters: Callable[[], list[Parameter]]


def joined(values: list[str]) -> str:
    return ",".join(values)
