"""Sedma's matches, as records and the planning of runs see them."""

from collections.abc import Sequence

from simcards.core.game import Setup
from simcards.games.sedma import scoring
from simcards.games.sedma.rules import Match, NextOpener, all_points, encode
from simcards.games.sedma.state import State


def match_score(state: State) -> tuple[float, ...] | None:
    if state.rules.match == Match.DEAL:
        return None
    unit = scoring.match_unit(state.rules.match)
    totals = [state.match_score[seat & state.side_mask] for seat in range(state.players)]
    return tuple(round(total / unit, 6) if total % unit else total // unit for total in totals)


def resume_match(state: State, score: Sequence[float], deals_played: int) -> None:
    state.deals_played = deals_played
    for side in range(scoring.sides(state)):
        state.match_score[side] = round(score[side] * scoring.match_unit(state.rules.match))


def is_opener_fixed(state: State) -> bool:
    return state.rules.next_opener == NextOpener.ROTATE


def deals_a_game(setup: Setup) -> float:
    rules = encode(setup)
    return max(1, rules.target / (all_points(rules) / 2) if rules.match == Match.POINTS else rules.target)
