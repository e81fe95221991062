"""A view as the words that compiled code keeps it in, and back, quickly enough to do for every move."""

import functools
import operator
import struct
from array import array
from collections.abc import Iterable
from typing import Any

from simcards.core.game import BaseView, SomeGame

_FORMATS = {bool: "?7x", int: "q", float: "d"}


class ViewWords:
    """A converter between one game's views and their words."""

    def __init__(self, example: Any) -> None:
        self.example = example
        self._layout = struct.Struct("<" + "".join(_FORMATS[type(value)] for value in _flattened(example)))
        places: list[int | slice] = []
        start = 0
        for value in example:
            size = len(value) if isinstance(value, tuple) else 1
            places.append(slice(start, start + size) if isinstance(value, tuple) else start)
            start += size
        self._pick = operator.itemgetter(*places)
        self._named = [(index, type(value)) for index, value in enumerate(example) if hasattr(value, "_fields")]

    def write(self, view: BaseView) -> bytes:
        """Returns a view's words. Raises struct.error for one that has other types than a real view."""
        return self._layout.pack(*_flattened(view))

    def read(self, memory: "memoryview | array[int]") -> BaseView:
        """Returns the view that this memory begins with."""
        fields = list(self._pick(self._layout.unpack_from(memory)))
        for index, kind in self._named:
            fields[index] = tuple.__new__(kind, fields[index])
        view: BaseView = tuple.__new__(type(self.example), fields)
        return view


@functools.cache
def view_words(game: SomeGame) -> ViewWords:
    return ViewWords(game.view(game.setup().new_state(), 0))


def _flattened(view: Iterable[Any]) -> list[Any]:
    values: list[Any] = []
    for value in view:
        if isinstance(value, tuple):
            values += value
        else:
            values.append(value)
    return values
