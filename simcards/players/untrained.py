"""Telling the user that a network is playing at a table that it never learned."""

from collections.abc import Iterable

from simcards.commands import command
from simcards.core.game import Setup
from simcards.games import perception_of
from simcards.players.entrant import Entrant
from simcards.text import notices


def _notice(entrant: Entrant, setup: Setup) -> dict[str, str]:
    """By the network's name. There is none for any other policy, or at a table that it knows."""
    if entrant.policy.trained_for:
        name, tables = entrant.policy.name, entrant.policy.trained_for
    elif entrant.code.calls_master:
        from simcards.players.weights import masters_weights  # imports NumPy

        name, tables = "master", masters_weights(setup).setups
    else:
        return {}
    essence = perception_of(setup.game).essence
    if essence(setup) in map(essence, tables):
        return {}
    remedy = command("train", setup.game.name, start=name, players=setup.players, rule=setup.changed_rules)
    table = f"{setup.players} players under {setup.rules_label}"
    return {name: f"{name} wasn't trained for {table}. To train it: {remedy}"}


def mention_untrained(tables: Iterable[tuple[Entrant, Setup]], already: Iterable[str] = ()) -> list[str]:
    """Once for each network, at the first such table. Returns all that has been said."""
    found: dict[str, str] = {}
    for entrant, setup in tables:
        found = _notice(entrant, setup) | found
    said = list(already)
    for notice in found.values():
        if notice not in said:
            said.append(notice)
            notices.warning("%s", notice)
    return said
