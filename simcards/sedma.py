"""Sedma for policy writers: the decorator, the view, helpers and the built-in policies."""

from simcards.games.sedma.moves import (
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
from simcards.games.sedma.policies.baselines import greedy, random
from simcards.games.sedma.policies.expert import expert
from simcards.games.sedma.policies.grandmaster import grandmaster
from simcards.games.sedma.policies.handbook import handbook
from simcards.games.sedma.policies.master import master, rated_moves
from simcards.games.sedma.policies.primer import primer
from simcards.games.sedma.policies.search import search
from simcards.games.sedma.policies.styles import aggressive, cautious
from simcards.games.sedma.position import position
from simcards.games.sedma.rules import BLANKS, POINT_CARDS, SEVENS, Burn, Continuation, LastTrick, Match, NextOpener
from simcards.games.sedma.sampling import imagine
from simcards.games.sedma.view import View
from simcards.players import built_ins  # noqa: F401 (it lets a script call `rated_moves` compiled)

__all__ = [
    "BLANKS",
    "POINT_CARDS",
    "SEVENS",
    "STOP",
    "Burn",
    "Continuation",
    "LastTrick",
    "Match",
    "NextOpener",
    "View",
    "aggressive",
    "cautious",
    "cheapest",
    "cheapest_take",
    "expert",
    "grandmaster",
    "greedy",
    "handbook",
    "imagine",
    "is_legal",
    "is_ours",
    "legal_moves",
    "master",
    "partner",
    "policy",
    "position",
    "primer",
    "random",
    "rated_moves",
    "recent",
    "search",
    "unseen",
]  # fmt: skip
