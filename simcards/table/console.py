"""Talks with a person at a terminal, or with a pipe."""

import contextlib
import functools
import importlib
import shutil
import sys
from collections.abc import Iterable
from typing import TextIO

from simcards import cards
from simcards.report.columns import wrapped
from simcards.report.text import terminal_width
from simcards.text import can_show_symbols, decoded, encodable, one_line

_LONGEST_LINE = 1_000


class Console:
    """The screen and the keyboard of a person who plays."""

    def __init__(self, output: TextIO, ascii_only: bool = False) -> None:
        self._output = output
        self._has_symbols = can_show_symbols(output) and not ascii_only

    @property
    def height(self) -> int:
        return shutil.get_terminal_size().lines

    def laid_out(self, lines: Iterable[str]) -> list[str]:
        """Returns the lines as they go on the screen: wrapped, and with suits as symbols where it can show them."""
        screen = []
        for line in map(one_line, lines):
            shown = encodable(cards.with_symbols(line) if self._has_symbols else line, self._output)
            screen += wrapped(shown, terminal_width() - 1).split("\n")
        return screen

    def say(self, *lines: str) -> None:
        print(*self.laid_out(lines), sep="\n", file=self._output, flush=True)

    def ask(self, prompt: str) -> str | None:
        """Returns a line of input, or None at its end. A pipe's line is echoed, so that the output reads as a game."""
        if sys.stdin.isatty() or not hasattr(sys.stdin, "buffer") or "ipykernel" in sys.modules:
            return self._ask_a_person(prompt)
        print(prompt, end="", file=self._output, flush=True)
        line = rest = self._pipe.readline(_LONGEST_LINE)
        while rest and not rest.endswith("\n"):
            rest = self._pipe.readline(_LONGEST_LINE)
        echo = encodable(one_line(line.strip()), self._output)
        print(echo[: max(terminal_width() - len(prompt) - 1, 0)], file=self._output)
        return line or None

    def close(self) -> None:
        if "_pipe" in vars(self):
            self._pipe.detach()  # type: ignore[attr-defined]  # or standard input would be closed with it

    @functools.cached_property
    def _pipe(self) -> TextIO:
        return decoded(sys.stdin.buffer)

    def _ask_a_person(self, prompt: str) -> str | None:
        if sys.stdin.isatty() and self._output is sys.__stdout__:
            with contextlib.suppress(ImportError):  # gives `input` arrow keys and a history
                importlib.import_module("readline")
        try:
            with contextlib.redirect_stdout(self._output):
                return input(prompt)[:_LONGEST_LINE]
        except UnicodeDecodeError:
            return "?"
        except EOFError:
            print(file=self._output)
            return None
