"""Where one thread plays single deals from a kernel of its own, as training and advice do."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from simcards.core.game import PLAYING, Setup
from simcards.core.streams import stream
from simcards.core.turns import TurnContext
from simcards.jit.addresses import FAILED
from simcards.jit.entries import Entry, words_of
from simcards.jit.structs import Struct
from simcards.players.compiled import CompiledPlayer
from simcards.players.entrant import Entrant, with_copy_numbers
from simcards.players.failures import Turn
from simcards.players.game_memory import GameMemory
from simcards.players.hosting import RelayHost, Seats
from simcards.players.worker import Memory, game_words


class DealSeating(NamedTuple):
    """Who plays in a DealRunner's deals, and what an error calls their games."""

    setup: Setup
    entrants: Sequence[Entrant | None]  # by seat, with None for one that the kernel plays itself
    job: Any  # the class of the kernel's struct, which has the `number` of the game at hand
    place: str  # with {} for that number

    @property
    def copies(self) -> list[tuple[Entrant, int]]:
        """The entrants, each with the number of its copy of its code."""
        return with_copy_numbers(filter(None, self.entrants))

    def turn(self, rows: Sequence[Memory] | Memory) -> Turn:
        """Returns whose move it is in the first of these threads' memories that has a game in progress."""
        memories = [GameMemory(self.setup, words) for words in rows]
        memory = next(filter(_is_playing, memories), memories[0])
        state, seat = memory.running_seat()
        entrant = self.entrants[seat] or next(filter(None, self.entrants))
        place = self.place.format(memory.progress(self.job).number)
        return Turn(entrant.label, place, self.setup.game.view(state, seat))


def _is_playing(memory: GameMemory) -> bool:
    state, _ = memory.running_seat()
    return state.players > 0 and state.end == PLAYING


class DealRunner:
    """The players and the memory with which one thread plays deals."""

    plays_matches = False  # a bot's game then goes on from deal to deal

    def __init__(self, seating: DealSeating, thread: int = 0) -> None:
        self._seating, self._seats = seating, Seats(seating.setup, [seating.entrants])
        self._words = game_words(self._seats.has_users_code, thread)
        self._game, self._context = GameMemory(seating.setup, self._words), words_of(TurnContext(last_move=FAILED))
        self.is_relayed = bool(self._seats.python_players[0])

    def run(self, kernel: Entry, job: Struct, *more: Memory) -> int:
        """Calls a kernel with the state, the job, the lineup, the context and more. Raises a policy's failure."""
        self._game.clear()
        self._game.assign(job)
        host = RelayHost(self._seats, self._game, ends_with_the_deal=not self.plays_matches)
        outcome = kernel(self._game.memory, self._game.job, self._seats.lineups, self._context, *more)
        if outcome != FAILED:
            return outcome
        (state, seat), context = self._game.running_seat(), TurnContext.unpack(self._context)
        failure, player = host.failure(), self._seats.tables[0][seat]
        if failure is None:
            assert isinstance(player, CompiledPlayer)
            failure = player.explain(state, context.last_move, stream(context.streams[seat]))
        raise self._seating.turn([self._words]).error(failure)
