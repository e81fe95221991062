"""Keeping a bot up to date with a table, so that it knows what it would know in a simulation."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from simcards.core.game import BaseView
from simcards.core.streams import key_of, stream
from simcards.players.player import Guest
from simcards.table.records import Move


class Past(NamedTuple):
    """One deal, as far as it has gone."""

    moves: Sequence[Move]
    keys: Sequence[int]  # where the mover's random stream stood, by move
    view_before: Callable[[int], BaseView]  # the mover's, by move
    is_over: bool


class Follower:
    """One seat's bot. It is asked once at each of that seat's turns, even those that were played for it."""

    def __init__(self, guest: Guest, seat: int) -> None:
        self.bot, self._seat, self._remembers_turns = guest.new_bot(), seat, guest.remembers_turns
        self.deals = self._moves = 0  # that it has heard of: whole deals, and moves of the next
        self._answer: tuple[int, int] | None = None  # to the turn after those

    def catch_up(self, deals: Sequence[Past]) -> None:
        """On the deals from number `self.deals` on."""
        for deal in deals:
            for index in range(self._moves, len(deal.moves)):
                seat, move = deal.moves[index]
                if seat == self._seat and self._remembers_turns and self._answer is None:
                    self.choose(deal.view_before(index), deal.keys[index])
                self.bot.observe(seat or 0, move)
                self._moves, self._answer = index + 1, None
            if deal.is_over:
                self.bot.end_deal()
                self.deals, self._moves = self.deals + 1, 0

    def choose(self, view: BaseView, key: int) -> tuple[int, int]:
        """Its move, and where its random stream then stands."""
        if self._answer is None:
            rng = stream(key)
            self._answer = self.bot.choose(view, rng), key_of(rng)
        return self._answer
