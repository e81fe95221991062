"""Musta Maija for policy writers: the decorator, the view, helpers and the built-in policies."""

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
from simcards.maija.view import View

__all__ = [
    "MAIJA", "Trump", "View",
    "beaters", "cheapest_attack", "cheapest_defence", "is_legal", "legal_moves", "maija_attack", "policy", "unseen",
    "greedy", "hider", "random", "saver",
]  # fmt: skip
