"""The one place where the command lines that results and errors quote are put together."""

import shlex
from collections.abc import Mapping
from decimal import Decimal

from simcards.text import spell


def command(name: str, *arguments: object, **options: object) -> str:
    """`simcards NAME`, quoted for the shell."""
    return shlex.join(["simcards", name, *map(str, arguments), *option_words(**options)])


def option_words(**options: object) -> list[str]:
    """None and False are left out, True is a flag, a list repeats its option, and a dict does so with name=value."""
    words = []
    for name, given in options.items():
        option = "--" + name.replace("_", "-")
        if isinstance(given, Mapping):
            given = [f"{key}={spell(value)}" for key, value in given.items()]
        for value in given if isinstance(given, list) else [given]:
            if value is True:
                words.append(option)
            elif value is not None and value is not False:
                words += [option, str(value)]
    return words


def with_options(line: str, **options: object) -> str:
    return f"{line} {shlex.join(option_words(**options))}"


def short_count(count: int) -> str:
    for suffix, unit in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if count and count % unit == 0:
            return f"{count // unit}{suffix}"
    return str(count)


def exact_percent(fraction: float) -> str:
    return f"{(Decimal(repr(fraction)) * 100).normalize():f}%"
