"""Musta Maija for policy writers: the decorator, the view, helpers and the built-in policies."""

from simcards.games.maija.moves import (
    beaters,
    cheapest_attack,
    cheapest_defence,
    is_legal,
    legal_moves,
    maija_attack,
    policy,
    unseen,
)
from simcards.games.maija.policies.baselines import greedy, hider, random, saver
from simcards.games.maija.policies.expert import expert
from simcards.games.maija.policies.grandmaster import grandmaster
from simcards.games.maija.policies.handbook import handbook
from simcards.games.maija.policies.master import master, rated_moves
from simcards.games.maija.policies.primer import primer
from simcards.games.maija.policies.search import search
from simcards.games.maija.policies.styles import aggressive, cautious
from simcards.games.maija.position import position
from simcards.games.maija.rules import MAIJA, AttackLimit, Trump
from simcards.games.maija.sampling import imagine
from simcards.games.maija.view import View
from simcards.players import built_ins  # noqa: F401 (it lets a script call `rated_moves` compiled)

__all__ = [
    "MAIJA",
    "AttackLimit",
    "Trump",
    "View",
    "aggressive",
    "beaters",
    "cautious",
    "cheapest_attack",
    "cheapest_defence",
    "expert",
    "grandmaster",
    "greedy",
    "handbook",
    "hider",
    "imagine",
    "is_legal",
    "legal_moves",
    "maija_attack",
    "master",
    "policy",
    "position",
    "primer",
    "random",
    "rated_moves",
    "saver",
    "search",
    "unseen",
]  # fmt: skip
