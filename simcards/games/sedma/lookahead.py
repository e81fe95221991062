"""What the search needs to know about Sedma, in which there is no constraint."""

from simcards import cards
from simcards.ai.lookahead import HEAD_START, SURE, Candidates, add
from simcards.core.game import PLAYING
from simcards.core.streams import Rng
from simcards.games.sedma.engine import playable
from simcards.games.sedma.moves import STOP
from simcards.games.sedma.outlook import outlook
from simcards.games.sedma.policies.baselines import greedy
from simcards.games.sedma.policies.expert import expert
from simcards.games.sedma.rules import LastTrick
from simcards.games.sedma.sampling import sample
from simcards.games.sedma.state import State
from simcards.games.sedma.view import View, view_of

__all__ = [
    "State", "can_tie", "has_won", "is_solvable", "keeps_constraint", "move_pools", "outlook", "playout_move",
    "playouts_worth", "propose", "sample",
]  # fmt: skip


def propose(view: View, rng: Rng, constraint: int, candidates: Candidates) -> None:
    """Adds every move, but only one card of each rank, since suits mean nothing."""
    favourite = expert(view, rng)
    add(candidates, favourite, HEAD_START)
    others = view.legal & ~cards.rank_of(favourite)
    while others:
        add(candidates, cards.lowest(others))
        others &= ~cards.rank_of(others)
    if view.can_stop:
        add(candidates, STOP)


def playout_move(state: State, rng: Rng, searcher: int, constraint: int, naive: bool) -> int:
    if naive and (state.seat ^ searcher) & state.side_mask:
        return greedy(view_of(state), rng)
    return expert(view_of(state), rng)


def is_solvable(view: View) -> bool:
    return view.players == 2 and view.stock_size == 0


def playouts_worth(view: View, most: int) -> int:
    return most if view.stock_size <= (0 if view.rules.pairs else 8) else 0


def has_won(state: State, seat: int) -> bool:
    return state.end != PLAYING and outlook(state, seat) == SURE


def can_tie(state: State) -> bool:
    return state.rules.last_trick == LastTrick.OFF


def move_pools(state: State) -> tuple[int]:
    return (playable(state),)


def keeps_constraint(state: State, move: int, constraint: int) -> bool:
    return True
