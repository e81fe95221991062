"""Plain Python to machine code. Nothing here knows a card, and nothing elsewhere imports numba.

numba is slow to import, so the names that need it are fetched from here, on first use.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simcards.jit.checked import take_trap
    from simcards.jit.compiler import compile_entry, toolchain_digest, warm_up
    from simcards.jit.leaks import with_leaks
    from simcards.jit.pipeline import CompileError
    from simcards.jit.plain import call_plainly

__all__ = ["CompileError", "call_plainly", "compile_entry", "take_trap", "toolchain_digest", "warm_up", "with_leaks"]

_HOMES = {"CompileError": "pipeline", "call_plainly": "plain", "take_trap": "checked", "with_leaks": "leaks"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, 'compiler')}"), name)
