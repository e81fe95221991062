"""The table of the commands that name a policy for each seat, or one for all."""

from collections.abc import Sequence

from simcards.core.game import Setup, SomeGame, Variant
from simcards.core.inputs import Players, Rules, read_setups
from simcards.errors import InputError
from simcards.players.entrant import Entrant, Seating


def fixed_setups(
    game: SomeGame, entrants: Sequence[Entrant], players: Players | None, rules: Rules | None, variant: Variant | None
) -> list[Setup]:
    """Returns the setups to play. Several policies give the table's size, unless `players` does."""
    if not entrants:
        raise InputError(f"name a policy for each seat, or one for all. `simcards policies {game.name}` lists them.")
    setups = read_setups(game, len(entrants) if players is None and len(entrants) > 1 else players, rules, variant)
    for setup in setups:
        if len(entrants) not in (1, setup.players):
            raise InputError(
                f"{len(entrants)} policies can't fill {setup.players} seats. Give one for each seat, or one for all."
            )
    return setups


def fixed_seating(setup: Setup, entrants: Sequence[Entrant]) -> Seating:
    """Returns who sits in each seat, given a policy for each or one for all."""
    return tuple(entrants) * (setup.players // len(entrants))
