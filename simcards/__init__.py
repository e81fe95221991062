"""A Monte Carlo strategy simulator for Musta Maija and Sedma.

The public names are those in `__all__` here and in `simcards.cards`, `simcards.maija` and `simcards.sedma`.
"""

import importlib
from typing import TYPE_CHECKING

from simcards.errors import InputError, PolicyError, RunError, SimcardsError
from simcards.version import __version__

if TYPE_CHECKING:
    from simcards import cards, maija, sedma
    from simcards.commands.advise import advise
    from simcards.commands.ask import ask, questions
    from simcards.commands.catalogue import load_policy, new_policy, policies, rules
    from simcards.commands.check import check
    from simcards.commands.compare import compare
    from simcards.commands.deals import deals
    from simcards.commands.play import play
    from simcards.commands.plot import load, plot
    from simcards.commands.replay import narrate, positions, referee, replay
    from simcards.commands.review import review
    from simcards.commands.simulate import simulate
    from simcards.commands.sweep import sweep
    from simcards.commands.theory import theory
    from simcards.commands.tips import tips
    from simcards.commands.tournament import tournament
    from simcards.commands.train import train
    from simcards.commands.tune import tune
    from simcards.core.parameters import Range
    from simcards.core.policy import Policy
    from simcards.core.streams import Rng
    from simcards.report.result import Interrupted, Result
    from simcards.table.batch import Batch
    from simcards.table.table import Table

__all__ = [
    "Batch", "InputError", "Interrupted", "Policy", "PolicyError", "Range", "Result", "Rng", "RunError",
    "SimcardsError", "Table", "__version__", "advise", "ask", "cards", "check", "compare", "deals", "load",
    "load_policy", "maija", "narrate", "new_policy", "play", "plot", "policies", "positions", "questions", "referee",
    "replay", "review", "rules", "sedma", "simulate", "sweep", "theory", "tips", "tournament", "train", "tune",
]  # fmt: skip

# Imported on first use, so that `simcards --help` loads neither numba nor pandas.
_HOMES = {
    "commands.advise": ("advise",),
    "commands.ask": ("ask", "questions"),
    "commands.catalogue": ("load_policy", "new_policy", "policies", "rules"),
    "commands.check": ("check",),
    "commands.compare": ("compare",),
    "commands.deals": ("deals",),
    "commands.play": ("play",),
    "commands.plot": ("load", "plot"),
    "commands.replay": ("narrate", "positions", "referee", "replay"),
    "commands.review": ("review",),
    "commands.simulate": ("simulate",),
    "commands.sweep": ("sweep",),
    "commands.theory": ("theory",),
    "commands.tips": ("tips",),
    "commands.tournament": ("tournament",),
    "commands.train": ("train",),
    "commands.tune": ("tune",),
    "report.result": ("Interrupted", "Result"),
    "core.parameters": ("Range",),
    "core.policy": ("Policy",),
    "core.streams": ("Rng",),
    "table.batch": ("Batch",),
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
