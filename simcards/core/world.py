"""An imagined table, on which a policy can try its moves. It runs compiled as well as in Python."""

from collections.abc import Callable
from typing import Protocol, Self, TypeVar

from simcards.core.game import LEGAL, PLAYING, WIN, BaseView, Engine, State, View
from simcards.core.streams import Rng
from simcards.errors import InputError
from simcards.jit.structs import Box, copy_box, new_box

ShownView = TypeVar("ShownView", bound=BaseView, covariant=True)


class BaseWorld(Protocol[ShownView]):
    """One deal in progress, with the members that a `Table` has for it."""

    @property
    def seat(self) -> int: ...
    @property
    def over(self) -> bool: ...
    @property
    def wins(self) -> list[float]: ...
    def view(self, seat: int | None = None) -> ShownView: ...
    def play(self, move: int) -> None: ...
    def copy(self) -> Self: ...


def make_imagine(
    state_class: type[State],
    engine: Engine[State],
    view_for: Callable[[State, int], View],
    sample: Callable[[View, Rng, State], None],
) -> Callable[[View, Rng], BaseWorld[View]]:
    class World(Box[State]):
        holds = state_class

        @property
        def seat(self) -> int:
            return self.content.seat

        @property
        def over(self) -> bool:
            return self.content.end != PLAYING

        @property
        def wins(self) -> list[float]:
            if self.content.end == PLAYING:
                raise InputError("there are no wins until the world's deal is over.")
            return [engine.deal_score(self.content, seat) / WIN for seat in range(self.content.players)]

        def view(self, seat: int | None = None) -> View:
            chosen = self.content.seat if seat is None else seat
            if not 0 <= chosen < self.content.players:
                raise InputError("there is no such seat. Seats count from 0.")
            return view_for(self.content, chosen)

        def play(self, move: int) -> None:
            if self.content.end != PLAYING:
                raise InputError("the world's deal is over.")
            if engine.fault(self.content, move) != LEGAL:
                raise InputError("that move is illegal in this world.")
            engine.step(self.content, move)

        def copy(self) -> Self:
            return copy_box(self)

    def imagine(view: View, rng: Rng) -> World:
        """Returns a table that fits the view, with the cards that it doesn't show dealt at random."""
        world = new_box(World)
        sample(view, rng, world.content)
        return world

    return imagine
