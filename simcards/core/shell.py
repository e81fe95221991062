"""The one place where the command lines that results and errors quote are put together."""

import re
import shlex
import sys
from collections.abc import Mapping
from decimal import Decimal

from simcards.text import spell


def command(name: str, *arguments: object, **options: object) -> str:
    """Returns the line `simcards NAME ...`, quoted for the shell."""
    return _quoted(["simcards", name, *(as_argument(str(each)) for each in arguments), *option_words(**options)])


def as_argument(word: str) -> str:
    """Returns the word with `./` before a leading dash, which would be taken for an option."""
    return f"./{word}" if word.startswith("-") else word


def _quoted(words: list[str]) -> str:
    if sys.platform != "win32":
        return shlex.join(words)
    # Double quotes suit both cmd and PowerShell. Backslashes are doubled only before one.
    escaped = (re.sub(r'(\\*)("|$)', lambda found: found[1] * 2 + found[2] * 2, word) for word in words)
    return " ".join(
        word if re.fullmatch(r"[\w./\\:=-]+", word) else f'"{safe}"' for word, safe in zip(words, escaped, strict=True)
    )


def option_words(**options: object) -> list[str]:
    """Returns the words that give these options on a command line.

    None and False are left out, True is a flag, a list repeats its option, and a dict does so with name=value.
    """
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


def with_options(line: str, /, **options: object) -> str:
    return f"{line} {_quoted(option_words(**options))}"


def continued(line: str, width: int, indent: str) -> str:
    """Returns the command broken into lines that a shell reads as one, or whole on Windows, whose shells differ."""
    first, *words = re.findall(r"(?:'[^']*'|\"[^\"]*\"|\S)+", line) or [""]
    lines = [indent + first]
    for word in words:
        if sys.platform == "win32" or len(f"{lines[-1]} {word} \\") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(2 * indent + word)
    return " \\\n".join(lines)


def short_count(count: int) -> str:
    for suffix, unit in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if count and count % unit == 0:
            return f"{count // unit}{suffix}"
    return str(count)


def exact_percent(fraction: float) -> str:
    return f"{(Decimal(repr(fraction)) * 100).normalize():f}%"
