"""Sedma for policy writers: the decorator, the view, helpers and the built-in policies."""

from simcards.sedma.moves import (
    STOP,
    cheapest,
    cheapest_take,
    is_legal,
    is_ours,
    legal_moves,
    partner,
    policy,
    recent,
    unseen,
)
from simcards.sedma.policies import greedy, random
from simcards.sedma.rules import BLANKS, POINT_CARDS, SEVENS, Burn, Continuation, Match
from simcards.sedma.view import View

__all__ = [
    "BLANKS", "POINT_CARDS", "SEVENS", "STOP", "Burn", "Continuation", "Match", "View",
    "cheapest", "cheapest_take", "is_legal", "is_ours", "legal_moves", "partner", "policy", "recent", "unseen",
    "greedy", "random",
]  # fmt: skip
