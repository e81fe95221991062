"""What the search needs to know about Sedma, in which there is nothing to vow."""

from simcards import cards
from simcards.core.streams import Rng
from simcards.search.candidates import Candidates, add
from simcards.sedma.engine import playable
from simcards.sedma.moves import STOP
from simcards.sedma.policies import greedy
from simcards.sedma.sampling import sample
from simcards.sedma.scoring import deal_score
from simcards.sedma.state import State
from simcards.sedma.view import View, view_of

__all__ = ["State", "is_solvable", "keeps_vow", "move_pools", "playout_move", "propose", "sample", "worth"]


def propose(view: View, rng: Rng, vow: int, candidates: Candidates) -> None:
    """Every move, but only one card of each rank, since suits mean nothing."""
    likeliest = greedy(view, rng)
    add(candidates, likeliest)
    others = view.legal & ~cards.rank_of(likeliest)
    while others:
        add(candidates, cards.lowest(others))
        others &= ~cards.rank_of(others)
    if view.can_stop:
        add(candidates, STOP)


def playout_move(state: State, rng: Rng, searcher: int, vow: int) -> int:
    return greedy(view_of(state), rng)


def worth(state: State, seat: int) -> int:
    return deal_score(state, seat)


def is_solvable(view: View) -> bool:
    return view.players == 2 and view.stock_size == 0


def move_pools(state: State) -> tuple[int]:
    return (playable(state),)


def keeps_vow(state: State, move: int, vow: int) -> bool:
    return True
