"""A Monte Carlo strategy simulator for Musta Maija and Sedma.

The public names are those in `__all__` here and in `simcards.cards`, `simcards.maija` and `simcards.sedma`.
"""

import importlib
from typing import TYPE_CHECKING

from simcards.errors import InputError, PolicyError, RunError, SimcardsError
from simcards.version import __version__

if TYPE_CHECKING:
    from simcards import cards, maija, sedma
    from simcards.api.advice import advise, play, review
    from simcards.api.catalogue import load_policy, new_policy, policies, questions, rules
    from simcards.api.games import check, narrate, positions, referee, replay
    from simcards.api.result import Interrupted, Result, load, plot
    from simcards.api.studies import ask, compare, simulate, sweep, tournament, tune
    from simcards.api.training import train
    from simcards.core.parameters import Range
    from simcards.core.policy import Policy
    from simcards.core.streams import Rng
    from simcards.table.table import Table

__all__ = [
    "InputError", "Interrupted", "Policy", "PolicyError", "Range", "Result", "Rng", "RunError", "SimcardsError",
    "Table", "__version__", "advise", "ask", "cards", "check", "compare", "load", "load_policy", "maija", "narrate",
    "new_policy", "play", "plot", "policies", "positions", "questions", "referee", "replay", "review", "rules", "sedma",
    "simulate", "sweep", "tournament", "train", "tune",
]  # fmt: skip

# Imported on first use, so that `simcards --help` loads neither numba nor pandas.
_HOMES = {
    "api.advice": ("advise", "play", "review"),
    "api.catalogue": ("load_policy", "new_policy", "policies", "questions", "rules"),
    "api.games": ("check", "narrate", "positions", "referee", "replay"),
    "api.result": ("Interrupted", "Result", "load", "plot"),
    "api.studies": ("ask", "compare", "simulate", "sweep", "tournament", "tune"),
    "api.training": ("train",),
    "core.parameters": ("Range",),
    "core.policy": ("Policy",),
    "core.streams": ("Rng",),
    "table.table": ("Table",),
}


def __getattr__(name: str) -> object:
    if name in ("cards", "maija", "sedma"):
        return importlib.import_module(f"simcards.{name}")
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"simcards.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'simcards' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
