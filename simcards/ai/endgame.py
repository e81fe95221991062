"""Perfect play between two players who can both deduce every card."""

from collections.abc import Callable

from simcards import cards
from simcards.ai.lookahead import FREE, SURE, Lookahead
from simcards.core.game import LEGAL, PLAYING, WIN, Engine, State, View
from simcards.jit.structs import copy_into, scratch

NO_MOVE = -1
_TIE = WIN // 2


def _make_move_reaching(
    engine: Engine[State], lookahead: Lookahead[State, View], score: Callable[[State, int], int], whole: int
) -> Callable[[State, int, int, int], int]:
    """Returns a search for two players whose scores for a finished deal add up to `whole`."""

    def move_reaching(state: State, searcher: int, constraint: int, goal: int) -> int:
        """Returns a move that scores at least `goal` for the mover against any play, or NO_MOVE."""
        seat, after = state.seat, scratch(lookahead.State)
        passed = False
        for pool in lookahead.move_pools(state):
            move = pool
            while move or not passed:  # every subset of the pool, but the empty one in the first pool only
                if engine.fault(state, move) == LEGAL and (
                    seat != searcher or lookahead.keeps_constraint(state, move, constraint)
                ):
                    copy_into(after, state)
                    engine.step(after, move)
                    if after.end != PLAYING:
                        if score(after, seat) >= goal:
                            return move
                    else:
                        next_goal = goal if after.seat == seat else whole - goal + 1  # the opponent's is to deny it
                        if (move_reaching(after, searcher, constraint, next_goal) != NO_MOVE) == (after.seat == seat):
                            return move
                passed |= move == cards.NONE
                move = max(move - 1, 0) & pool
        return NO_MOVE

    return move_reaching


def make_solver(
    engine: Engine[State], lookahead: Lookahead[State, View]
) -> tuple[Callable[[State, int], int], Callable[[State, int], int]]:
    """Returns functions for the mover's outlook after a move, and for a move that gives at least some outlook."""
    search = _make_move_reaching(engine, lookahead, lookahead.outlook, SURE)

    def move_reaching(state: State, goal: int) -> int:
        return search(state, state.seat, int(FREE), goal)

    def value_of(state: State, move: int) -> int:
        after = scratch(lookahead.State)
        copy_into(after, state)
        engine.step(after, move)
        if after.end != PLAYING:
            return lookahead.outlook(after, state.seat)
        reached, missed = 0, SURE + 1
        while missed - reached > 1:  # by halving, but first the two ends, which nearly always settle it
            goal = SURE if missed > SURE else max((reached + missed) // 2 * (reached > 0), 1)
            reached, missed = (reached, goal) if move_reaching(after, goal) == NO_MOVE else (goal, missed)
        return reached if after.seat == state.seat else SURE - reached

    return value_of, move_reaching


def make_best_move(
    engine: Engine[State], lookahead: Lookahead[State, View]
) -> Callable[[State, int, int], tuple[int, int]]:
    """Returns a search that plays for the deal at hand, and can keep a constraint."""
    move_reaching = _make_move_reaching(engine, lookahead, engine.deal_score, WIN)

    def best_move(state: State, searcher: int, constraint: int) -> tuple[int, int]:
        """Returns the mover's best move and its score, or NO_MOVE if all lose. The constraint binds the searcher."""
        for goal in (WIN, _TIE):
            if goal == WIN or lookahead.can_tie(state):
                move = move_reaching(state, searcher, constraint, goal)
                if move != NO_MOVE:
                    return move, goal
        return NO_MOVE, 0

    return best_move
