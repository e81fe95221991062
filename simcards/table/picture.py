"""A deal as the page's viewer draws it: all that is on the table and all that is said, move by move."""

from collections.abc import Iterable

from simcards import cards
from simcards.core.audience import Audience
from simcards.core.game import BaseState, Setup
from simcards.games import dialogue_of
from simcards.table.playthrough import Playthrough

Frame = dict[str, object]


def frames_of(table: Playthrough) -> list[Frame]:
    """Returns the position before each move, and then the last one."""
    setup, states = table.setup, table.states()
    audiences = [
        Audience(seat, True, None if seat is None else setup.game.open_partner(setup, seat), hears_hands=False)
        for seat in (*range(setup.players), None)
    ]
    frames = [_frame(setup, state) for state in states]
    for frame, move, before, after in zip(frames, table.moves, states, states[1:], strict=False):
        said = [" ".join(setup.game.notation.tell_move(before, move.cards, after, each)) for each in audiences]
        frame |= {"mover": move.seat, "played": faces(cards.each(move.cards)), "said": said}
    return frames


def _frame(setup: Setup, state: BaseState) -> Frame:
    views = [setup.game.view(state, seat) for seat in range(setup.players)]
    picture = dialogue_of(setup.game).picture(views[0])
    return {
        "hands": [faces(picture.in_order(view.hand)) for view in views],
        "seen": [faces(picture.in_order(each)) for each in picture.seen],
        "notes": picture.notes,
        "piles": [(label, faces(pile)) for label, pile in picture.piles],
        "line": picture.line,
    }


def faces(shown: Iterable[int]) -> list[str]:
    return [cards.show(card, symbols=True) for card in shown]
