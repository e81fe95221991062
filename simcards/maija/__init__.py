"""Musta Maija for policy writers: the decorator, the view, helpers and the built-in policies."""

from simcards.maija.expert import expert
from simcards.maija.moves import (
    beaters,
    cheapest_attack,
    cheapest_defence,
    is_legal,
    legal_moves,
    maija_attack,
    policy,
    unseen,
)
from simcards.maija.policies import greedy, hider, random, saver
from simcards.maija.rules import MAIJA, Trump
from simcards.maija.search import search
from simcards.maija.styles import aggressive, cautious
from simcards.maija.view import View

__all__ = [
    "MAIJA",
    "Trump",
    "View",
    "aggressive",
    "beaters",
    "cautious",
    "cheapest_attack",
    "cheapest_defence",
    "expert",
    "greedy",
    "hider",
    "is_legal",
    "legal_moves",
    "maija_attack",
    "policy",
    "random",
    "saver",
    "search",
    "unseen",
]  # fmt: skip
