"""Perfect play between two players who can both deduce every card."""

from collections.abc import Callable

from simcards import cards
from simcards.compiling.structs import copy_into, scratch
from simcards.core.game import LEGAL, PLAYING, WIN, Engine, State, View
from simcards.search.contract import Lookahead

NO_MOVE = -1


def make_winning_move(engine: Engine[State], lookahead: Lookahead[State, View]) -> Callable[[State, int, int], int]:
    def winning_move(state: State, searcher: int, constraint: int) -> int:
        """A move that wins for the mover against any play, or NO_MOVE. The constraint binds the searcher."""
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
                        if engine.deal_score(after, seat) == WIN:
                            return move
                    elif (winning_move(after, searcher, constraint) != NO_MOVE) == (after.seat == seat):
                        return move
                passed |= move == cards.NONE
                move = max(move - 1, 0) & pool
        return NO_MOVE

    return winning_move
