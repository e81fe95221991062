"""What a finished Sedma deal is worth in its match, which is what strong players aim at."""

import math

from simcards.ai.lookahead import SURE
from simcards.core.game import FINISHED, WIN
from simcards.games.sedma.rules import Match, all_points, most_points
from simcards.games.sedma.scoring import deal_score, match_unit, score, settle, sides
from simcards.games.sedma.state import SEATS, State
from simcards.jit.structs import copy_into, scratch

# What all sides gain in a deal together, and the standard deviation of the gap that it puts between two lone sides.
_POINTS, _WINS, _STAKES = (90.0, 51.0), (1.0, 1.0), (1.2, 1.3)
_NORMAL_AS_LOGISTIC = 1.7


def outlook(state: State, seat: int) -> int:
    """Returns a seat's chance of winning the game after this finished deal, from 0 to SURE."""
    if state.rules.match == Match.DEAL:
        return deal_score(state, seat) * (SURE // WIN)
    booked = scratch(State)
    copy_into(booked, state)
    if settle(booked):
        return score(booked, seat) * (SURE // WIN)
    side = seat & state.side_mask
    if state.rules.match == Match.DEALS:
        lead, swing = _lead(booked, side), (state.rules.target - booked.deals_played) * most_points(state.rules)
        if abs(lead) > swing:
            return SURE * (lead > 0)
    return min(max(int(SURE * _estimate(booked, side) + 0.5), 1), SURE - 1)


def _lead(state: State, side: int) -> int:
    """Returns how far a side is ahead of the best of the others in the match."""
    rivals = 0
    for each in range(sides(state)):
        rivals = max(rivals, state.match_score[each] * (each != side))
    return state.match_score[side] - rivals


def _estimate(state: State, side: int) -> float:
    """Returns a side's chance in an unfinished match among equals, as if the deals to come made a normal sum."""
    match, unit, first, second = state.rules.match, match_unit(state.rules.match), 0, 0
    for each in range(sides(state)):
        first, second = max(first, state.match_score[each]), max(second, min(first, state.match_score[each]))
    pot, gap = _WINS if match == Match.WINS else _STAKES if match == Match.STAKES else _POINTS
    deals_left = max((state.rules.target - (first + second) / (2 * unit)) * sides(state) / pot - 1, 1.0)
    if match == Match.DEALS:
        deals_left = float(state.rules.target - state.deals_played)
    scale, whole = _NORMAL_AS_LOGISTIC / (unit * gap * math.sqrt(2 * deals_left / sides(state))), 0.0
    for each in range(sides(state)):
        whole += math.exp(scale * (state.match_score[each] - first))
    return math.exp(scale * (state.match_score[side] - first)) / whole


def reward(state: State, side: int) -> float:
    """Returns the outlook on a scale from the worst that the deal could have gone, 0, to the best, 1."""
    best, worst = _if_swept_by(state, side, side), SURE
    for rival in range(sides(state)):
        worst = min(worst, _if_swept_by(state, rival, side))
    if best <= worst:  # the match is decided, and a player might as well win the deal
        return deal_score(state, side) / WIN
    return min(max((outlook(state, side) - worst) / (best - worst), 0.0), 1.0)


def _if_swept_by(state: State, winner: int, side: int) -> int:
    swept = scratch(State)
    copy_into(swept, state)
    swept.end, swept.takers = FINISHED, 1 << winner
    for each in range(SEATS):
        swept.points[each] = all_points(state.rules) * (each == winner)
    return outlook(swept, side)
