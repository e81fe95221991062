"""Sedma for policy writers: the decorator, the view, helpers and the built-in policies."""

from simcards.sedma.expert import expert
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
from simcards.sedma.search import search
from simcards.sedma.styles import aggressive, cautious
from simcards.sedma.view import View

__all__ = [
    "BLANKS",
    "POINT_CARDS",
    "SEVENS",
    "STOP",
    "Burn",
    "Continuation",
    "Match",
    "View",
    "aggressive",
    "cautious",
    "cheapest",
    "cheapest_take",
    "expert",
    "greedy",
    "is_legal",
    "is_ours",
    "legal_moves",
    "partner",
    "policy",
    "random",
    "recent",
    "search",
    "unseen",
]  # fmt: skip
