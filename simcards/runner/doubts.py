"""Reasons to doubt a user's policy that its games don't show: it differs as plain Python, or doesn't repeat itself."""

import contextlib

import numpy as np

from simcards.core.game import Setup
from simcards.players.entrant import Entrant
from simcards.players.fouls import EntrantError
from simcards.runner.confined import where_it_plays
from simcards.runner.plan import Plan, among
from simcards.runner.program import program_for
from simcards.runner.replaying import replay_command
from simcards.runner.tally import Counts
from simcards.table.agreement import Doubts, compare_forms

_REPEATED_DEALS, _REPEATING_SECONDS = 24, 0.5


def doubts_of_form(entrant: Entrant, setup: Setup) -> Doubts:
    if entrant.is_built_in or not entrant.policy.compiled:
        return Doubts()
    return where_it_plays(compare_forms, entrant, setup, otherwise=Doubts())


def doubt_of_repeats(entrant: Entrant, setup: Setup, seed: int) -> str:
    """Plays a few deals twice, in another order. A failure in them is not for this to report."""
    seating = among(setup, entrant, Entrant.of(setup.game.built_in("greedy")))
    with contextlib.suppress(EntrantError):
        program = program_for(Plan(setup, seed, 0, (seating,), rotate=False, describe=True))
        first, seconds = list[Counts](), 0.0
        while len(first) < _REPEATED_DEALS and seconds < _REPEATING_SECONDS:
            played = program.play(len(first), 1)
            if played.failure:
                return ""
            first.append(played.counts)
            seconds += played.seconds if len(first) > 2 else 0  # at first, a worker may be starting a program
        for number in reversed(range(len(first))):
            played = program.play(number, 1)
            if played.failure:
                return ""
            if not np.array_equal(played.counts, first[number]):
                return f"{_not_repeating(entrant)}\nSee: {replay_command(setup, seating, seed, number)}"
    return ""


def _not_repeating(entrant: Entrant) -> str:
    rule = "keep no memory from game to game, use no randomness but rng, and not iterate over a set of strings"
    return (
        f"the policy {entrant.label} answered differently when asked the same thing twice, so its games can't be "
        f"replayed or resumed. It must {'answer from the request alone' if entrant.is_program else rule}."
    )
