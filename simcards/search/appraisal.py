"""How a move that was played compares with the best that the search can find, from the mover's view alone."""

from collections.abc import Callable

from simcards.compiling.structs import Struct, scratch
from simcards.core.game import PLAYING, WIN, Engine, State, View
from simcards.core.streams import Rng
from simcards.search.candidates import Candidates, add
from simcards.search.contract import FREE, Lookahead
from simcards.search.endgame import make_best_move
from simcards.search.playouts import first_trial, make_play_out, make_race


class Appraisal(Struct):
    """Totals are of the mover's `deal_score`, over deals on which both moves were tried."""

    best: int  # may be the played move; being only an estimate, it may also total less than that
    samples: int
    played_total: int
    best_total: int
    squared_differences: int
    exact: int  # 1 if the one sample is the result of perfect play


def _begin(result: Appraisal, best: int, exact: bool) -> None:
    result.best, result.exact = best, int(exact)
    result.samples = result.played_total = result.best_total = result.squared_differences = 0


def _count(result: Appraisal, played: int, best: int) -> None:
    result.samples += 1
    result.played_total += played
    result.best_total += best
    result.squared_differences += (best - played) * (best - played)


def make_appraise(
    engine: Engine[State], lookahead: Lookahead[State, View]
) -> Callable[[View, Rng, int, int, Appraisal], int]:
    best_move = make_best_move(engine, lookahead)
    play_out, race = make_play_out(engine, lookahead), make_race(engine, lookahead)

    def solve(view: View, rng: Rng, move: int, constraint: int, result: Appraisal) -> None:
        seat, state = view.seat, scratch(lookahead.State)
        lookahead.sample(view, rng, state)
        best, best_score = best_move(state, seat, constraint)
        engine.step(state, move)
        if state.end == PLAYING:
            _, movers_score = best_move(state, seat, constraint)
            score = movers_score if state.seat == seat else WIN - movers_score
        else:
            score = engine.deal_score(state, seat)
        _begin(result, move if score == best_score else best, True)
        _count(result, score, best_score)

    def appraise(view: View, rng: Rng, move: int, playouts: int, result: Appraisal) -> int:
        """Fills in `result` for a legal move, and returns the best one.

        It spends up to `playouts` on finding the best move, then tries both moves on `playouts` fresh deals, since
        the deals of the race flatter its winner.
        """
        constraint = int(FREE)  # not a literal, for which numba would compile the race anew
        if lookahead.is_solvable(view):
            solve(view, rng, move, constraint, result)
            return result.best
        candidates = scratch(Candidates)
        candidates.count = 0
        add(candidates, move)
        lookahead.propose(view, rng, constraint, candidates)
        _begin(result, race(view, rng, candidates, playouts, constraint), False)
        start, first = scratch(lookahead.State), first_trial(rng)
        for trial in range(first, first + playouts):
            lookahead.sample(view, rng, start)
            played = play_out(start, move, trial, constraint)
            _count(result, played, played if result.best == move else play_out(start, result.best, trial, constraint))
        return result.best

    return appraise
