"""One seat's player at a table, kept up to date so that it knows what it would know in a simulation."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from simcards.core.game import LEGAL, PLAYING, BaseState, Setup
from simcards.core.streams import key_of, stream
from simcards.players.bots import Bot
from simcards.players.compiled import CompiledPlayer
from simcards.players.entrant import Entrant
from simcards.players.failures import illegal
from simcards.players.hosting import player_for
from simcards.players.python_player import ObeyingBot, PythonPlayer
from simcards.players.strategy import strategy_of, written_out


class Past(NamedTuple):
    """One deal, as far as it has gone."""

    start: BaseState
    moves: Sequence[int]
    keys: Sequence[int]  # where the mover's random stream stood, by move


class SeatPlayer:
    """One seat's player. It is asked once at each of its turns, even those that were played for it."""

    def __init__(self, setup: Setup, entrant: Entrant, seat: int) -> None:
        self._game, self._seat, self._player = setup.game, seat, player_for(setup, entrant, seat)
        self._setup, self._entrant = setup, entrant
        self._bot: Bot | None = None
        self._state: BaseState | None = None  # of the deal at hand, after the moves that it has heard of
        self._heard = 0
        self._answer: tuple[int, int] | None = None  # to the turn after those

    @functools.cached_property
    def _written(self) -> Entrant:
        return written_out(self._entrant, self._setup)

    @functools.cached_property
    def _base(self) -> CompiledPlayer:
        """The player as it would be without its sentences."""
        return CompiledPlayer(self._game, self._written.bare)

    def catch_up(self, deals: Sequence[Past]) -> None:
        """Tells it of the deals from the one that it last heard of, or from the next if that was over."""
        player, game = self._player, self._game
        if not isinstance(player, PythonPlayer):
            return
        self._bot = bot = self._bot or player.new_bot()
        for deal in deals:
            self._state = state = self._state or deal.start.copy()
            for move, key in zip(deal.moves[self._heard :], deal.keys[self._heard :], strict=True):
                mover = state.seat
                if mover == self._seat and player.remembers_turns and self._answer is None:
                    bot.choose(game.view(state, mover), stream(key))
                game.engine.step(state, move)
                bot.observe(mover, move, bool(game.is_trick_over and game.is_trick_over(state)))
                self._heard, self._answer = self._heard + 1, None
            if state.end != PLAYING:
                bot.end_deal()
                self._state, self._heard = None, 0

    def choose(self, deals: Sequence[Past], state: BaseState, key: int) -> tuple[int, int]:
        """Returns its legal move in this state, and where its random stream then stands."""
        player, game, rng = self._player, self._game, stream(key)
        if not isinstance(player, PythonPlayer):
            if game.engine.fault(state, move := player.choose(state, rng)) != LEGAL:
                raise player.explain(state, move, stream(key))
            return move, key_of(rng)
        self.catch_up(deals)
        assert self._bot
        self._answer = self._answer or (self._bot.choose(game.view(state, state.seat), rng), key_of(rng))
        if game.engine.fault(state, self._answer[0]) != LEGAL:
            raise illegal(game, state, self._answer[0], self._bot.evidence)
        return self._answer

    def choose_and_explain(self, deals: Sequence[Past], state: BaseState, key: int) -> tuple[int, int, str]:
        """Returns what `choose` does, and the sentence for which it gave up its base's move, if any."""
        move, next_key = self.choose(deals, state, key)
        if not (strategy := strategy_of(self._written.policy)):
            return move, next_key, ""
        own = self._bot.own_move if isinstance(self._bot, ObeyingBot) else self._base.choose(state, stream(key))
        return move, next_key, str(strategy.favouring(self._game.view(state, state.seat), move, own) or "")
