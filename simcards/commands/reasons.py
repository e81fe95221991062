"""Says in a sentence why one move is better than another, from what happened in their playouts."""

import functools
import math
from collections.abc import Iterator

from simcards.core.game import BaseView, Setup
from simcards.core.watching import Fact
from simcards.games import dialogue_of, handbook_of, has_module, storyteller_of
from simcards.players.entrant import Entrant
from simcards.players.strategy import Strategy, strategy_of, written_out
from simcards.report.wording import capitalised
from simcards.run.playouts import Weighed

DECIDED = 0.02  # a game is as good as over if a chance is within this of 0 or 1
_LEAST_GAP, _LEAST_ERRORS = 0.15, 3  # by which a fact's two frequencies must differ
_USUAL_WORTH = 0.1  # of a fact that the move settles, so that the playouts can't tell


def if_decided(highest: float, lowest: float) -> str:
    """Returns "won" or "lost" if the best and the worst move's chances leave nothing to play for."""
    if lowest >= 1 - DECIDED:
        return "won"
    return "lost" if highest <= DECIDED else ""


def why_better(setup: Setup, view: BaseView, better: Weighed, worse: Weighed) -> str:
    """Returns what most sets two moves apart, and any tip of the handbook that only the better one follows."""

    def action(each: Weighed) -> str:
        return dialogue_of(setup.game).name_move(view, each.move)

    gap, told = better.chance.value - worse.chance.value, ""
    if gap > 0 and (found := max(_telling_facts(setup, better, worse), default=None)):
        *_, index, fact = found
        more, less = sorted((better, worse), key=lambda each: -each.frequencies[index])
        often, seldom = (f"{_how_often(each.frequencies[index])} if you {action(each)}" for each in (more, less))
        told = f"{capitalised(fact.words)} {often}, but {seldom}."
    elif gap > 0:
        more_wins = f"you win {max(round(100 * gap), 1)} more in 100"
        told = f"No one thing stands out, but {more_wins} if you {action(better)} than if you {action(worse)}."
    tip = (tips := _tips(setup)) and tips.favouring(view, better.move, worse.move)
    return f'{told} The tip "{tip}" says to {action(better)}.'.lstrip() if tip else told


def _telling_facts(setup: Setup, better: Weighed, worse: Weighed) -> Iterator[tuple[int, float, int, Fact]]:
    """Yields the facts that clearly favour the better move, each after how much it explains. Early ones count most."""
    for index, fact in enumerate(storyteller_of(setup.game).FACTS if has_module(setup.game, "story") else ()):
        shares = [float(each.frequencies[index]) for each in (better, worse)]
        sense, spread = 1 if fact.is_good else -1, sum(share * (1 - share) for share in shares)
        gap = sense * (shares[0] - shares[1])
        if gap >= max(_LEAST_GAP, _LEAST_ERRORS * math.sqrt(spread / better.chance.deals)):
            # The slope of winning on the fact, among the playouts of one move.
            together = sum(each.wins[index] - each.frequencies[index] * each.chance.value for each in (better, worse))
            worth = sense * together / spread if spread > 0.02 else _USUAL_WORTH
            if worth > 0:
                yield -fact.stage, gap * worth, index, fact


def _how_often(share: float) -> str:
    words = {
        0: "hardly ever" if share else "never",
        1: "once in 10",
        10: "nearly always" if share < 1 else "every time",
    }
    return words.get(round(10 * share), f"{round(10 * share)} times in 10")


@functools.cache
def _tips(setup: Setup) -> Strategy | None:
    if not has_module(setup.game, "vocabulary"):
        return None
    return strategy_of(written_out(Entrant.of(handbook_of(setup.game).handbook), setup).policy)
