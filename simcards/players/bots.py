"""What a game needs of a policy that Python plays, be that ordinary Python or a program."""

from typing import Protocol

from simcards.core.game import BaseView, Setup
from simcards.core.streams import Rng
from simcards.players.entrant import Entrant


class Bot(Protocol):
    """One seat of one game. Its methods raise MoveFailure."""

    @property
    def is_listening(self) -> bool:
        """Whether `observe` does anything."""

    @property
    def evidence(self) -> str:
        """What to show of its last move, if not its view."""

    def observe(self, seat: int, move: int, ends_trick: bool) -> None:
        """Hears of a move. It is told even of those that a player can't see, and must keep them from the policy."""

    def end_deal(self) -> None:
        """Hears that a deal of a match is over."""

    def choose(self, view: BaseView, rng: Rng) -> int:
        """Returns a set of cards, legal or not."""


class BotWrapper:
    """A bot that passes everything on to another, for a subclass to change a part of."""

    def __init__(self, bot: Bot) -> None:
        self._bot, self.is_listening = bot, bot.is_listening

    @property
    def evidence(self) -> str:
        return self._bot.evidence

    def observe(self, seat: int, move: int, ends_trick: bool) -> None:
        self._bot.observe(seat, move, ends_trick)

    def end_deal(self) -> None:
        self._bot.end_deal()


class Copy(Protocol):
    """One load of a policy's file, or one process of its program. It never serves two seats of a game."""

    remembers_turns: bool  # its bots may keep something of the views that they are asked about

    def new_bot(self, setup: Setup, entrant: Entrant) -> Bot: ...

    def close(self) -> None: ...
