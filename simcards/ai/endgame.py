"""Perfect play between two players who can both deduce every card."""

from collections.abc import Callable

from simcards import cards
from simcards.ai.lookahead import Lookahead
from simcards.core.game import LEGAL, PLAYING, WIN, Engine, State, View
from simcards.jit.structs import copy_into, scratch

NO_MOVE = -1
_TIE = WIN // 2


def make_best_move(
    engine: Engine[State], lookahead: Lookahead[State, View]
) -> Callable[[State, int, int], tuple[int, int]]:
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
                        if engine.deal_score(after, seat) >= goal:
                            return move
                    else:
                        next_goal = goal if after.seat == seat else WIN - goal + 1  # the opponent's is to deny it
                        if (move_reaching(after, searcher, constraint, next_goal) != NO_MOVE) == (after.seat == seat):
                            return move
                passed |= move == cards.NONE
                move = max(move - 1, 0) & pool
        return NO_MOVE

    def best_move(state: State, searcher: int, constraint: int) -> tuple[int, int]:
        """Returns the mover's best move and its score, or NO_MOVE if all lose. The constraint binds the searcher."""
        for goal in (WIN, _TIE):
            if goal == WIN or lookahead.can_tie(state):
                move = move_reaching(state, searcher, constraint, goal)
                if move != NO_MOVE:
                    return move, goal
        return NO_MOVE, 0

    return best_move
