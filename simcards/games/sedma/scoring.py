"""Who won a Sedma deal, at what stake, and how deals add up to a match."""

from simcards.core.game import UNUSUAL, WIN
from simcards.games.sedma.rules import Match, NextOpener, all_points
from simcards.games.sedma.state import SEATS, State
from simcards.jit.bits import count_bits
from simcards.jit.structs import Words


def sides(state: State) -> int:
    return 2 if state.rules.pairs else state.players


def _on_top(totals: Words) -> int:
    """Returns a bit for each side with the highest total. Some side always has more than the 0 of the absent ones."""
    best = max(totals[0], totals[1], totals[2], totals[3])
    return (totals[0] == best) | (totals[1] == best) << 1 | (totals[2] == best) << 2 | (totals[3] == best) << 3


def _share(winners: int, side: int) -> int:
    tied = count_bits(winners)
    return (winners >> side & 1) * (WIN if tied == 1 else WIN // tied)


def deal_score(state: State, seat: int) -> int:
    return _share(_on_top(state.points), seat & state.side_mask)


def points(state: State, seat: int) -> int:
    return state.points[seat & state.side_mask]


def stake(state: State, seat: int) -> int:
    side, winners = seat & state.side_mask, _on_top(state.points)
    return (winners >> side & 1) * winners_stake(state, winners)


def winners_stake(state: State, winners: int) -> int:
    if state.end == UNUSUAL:
        return 4 if state.rules.pairs else 1
    if count_bits(winners) == sides(state):
        return 0
    has_every_point = max(state.points[0], state.points[1], state.points[2], state.points[3]) == all_points(state.rules)
    return 1 + has_every_point + (count_bits(state.takers) == 1)


def begin_game(state: State) -> None:
    state.opener = state.deals_played = 0
    for side in range(SEATS):
        state.match_score[side] = 0


def settle(state: State) -> bool:
    match, target = state.rules.match, state.rules.target
    if match == Match.DEAL:
        return True
    best = 0
    for side in range(sides(state)):
        state.match_score[side] += _gain(state, side)
        best = max(best, state.match_score[side])
    state.deals_played += 1
    state.opener = (state.opener + 1) % state.players
    while state.rules.next_opener == NextOpener.WINNER and not deal_score(state, state.opener):
        state.opener = (state.opener + 1) % state.players
    if match == Match.DEALS:
        return state.deals_played >= target
    return best >= target * match_unit(match) and count_bits(_on_top(state.match_score)) == 1


def match_unit(match: int) -> int:
    """Returns what one point, stake or deal won counts for in `State.match_score`."""
    return WIN if match == Match.WINS else 1


def _gain(state: State, side: int) -> int:
    if state.rules.match == Match.WINS:
        return deal_score(state, side)
    return stake(state, side) if state.rules.match == Match.STAKES else state.points[side]


def score(state: State, seat: int) -> int:
    totals = state.points if state.rules.match == Match.DEAL else state.match_score
    return _share(_on_top(totals), seat & state.side_mask)
