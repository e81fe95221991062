"""Gives named tuples their `_replace` in compiled code, which numba lacks."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.errors import TypingError
from numba.extending import overload_method


def _replace(self: Any, *in_order: Any, **by_name: Any) -> Callable[..., Any]:
    # numba asks twice: with the keywords, and then with every field in order, of which some are omitted.
    given = dict(zip(self.fields, in_order, strict=False)) | by_name
    if strangers := given.keys() - set(self.fields):
        raise TypingError(f"{self.instance_class.__name__} has no field {', '.join(sorted(strangers))}")
    changed = [name for name, kind in given.items() if kind is not None and not isinstance(kind, types.Omitted)]
    parameters = ", ".join(f"{name}=None" for name in self.fields)
    values = ", ".join(name if name in changed else f"self.{name}" for name in self.fields)
    function: Callable[..., Any] = eval(f"lambda self, {parameters}: kind({values})", {"kind": self.instance_class})
    return function


def register() -> None:
    overload_method(types.BaseNamedTuple, "_replace", strict=False, jit_options={"forceinline": True})(_replace)
