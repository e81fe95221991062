"""Telling the user that a network is playing at a table that it never learned."""

from collections.abc import Iterable, Sequence

from simcards.commands import command
from simcards.core.game import Setup
from simcards.games import perception_of
from simcards.players.entrant import Entrant
from simcards.text import notices


def untrained_notice(entrant: Entrant, setup: Setup) -> str:
    """Empty for any other policy, and at any other table."""
    if entrant.policy.trained_for:
        name, tables = entrant.policy.name, entrant.policy.trained_for
    elif entrant.snapshot.has_links:  # it is `master`, or calls it
        from simcards.players.weights import masters_weights  # imports NumPy

        name, tables = "master", masters_weights(setup).setups
    else:
        return ""
    essence = perception_of(setup.game).essence
    if essence(setup) in map(essence, tables):
        return ""
    remedy = command("train", setup.game.name, start=name, players=setup.players, rule=setup.changed_rules)
    return f"{name} wasn't trained for {setup.players} players under {setup.rules_label}. To train it: {remedy}"


def mention_untrained(entrants: Iterable[Entrant], setups: Sequence[Setup]) -> None:
    """Once for each network, at the first such table."""
    found = (next(filter(None, (untrained_notice(entrant, setup) for setup in setups)), "") for entrant in entrants)
    for notice in dict.fromkeys(filter(None, found)):
        notices.info("%s", notice)
