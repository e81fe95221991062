"""Where one thread plays single deals from a kernel of its own, as training and advice do."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from simcards.core.game import PLAYING, Setup
from simcards.core.kernel import TurnContext
from simcards.core.streams import stream
from simcards.jit.addresses import FAILED
from simcards.jit.entries import Entry, words_of
from simcards.jit.structs import Struct
from simcards.players.compiled import CompiledPlayer
from simcards.players.entrant import Entrant, with_copy_numbers
from simcards.players.failures import Turn
from simcards.players.game_memory import GameMemory
from simcards.players.hosting import RelayHost, Seats
from simcards.players.worker import Memory, board_words


class DealSeating(NamedTuple):
    """Who plays at a desk, and what an error calls their games."""

    setup: Setup
    entrants: Sequence[Entrant | None]  # by seat, with None for one that the kernel plays itself
    job: Any  # the class of the kernel's struct, which has the `number` of the game at hand
    place: str  # with {} for that number

    @property
    def copies(self) -> list[tuple[Entrant, int]]:
        return with_copy_numbers(filter(None, self.entrants))

    def turn(self, boards: Sequence[Memory] | Memory) -> Turn:
        """Says whose move it is on the first of these boards that has a game in progress."""
        running = [(board, *board.running_seat()) for board in (GameMemory(self.setup, words) for words in boards)]
        board, state, seat = next((each for each in running if each[1].players and each[1].end == PLAYING), running[0])
        entrant = self.entrants[seat] or next(filter(None, self.entrants))
        return Turn(
            entrant.label, self.place.format(board.progress(self.job).number), self.setup.game.view(state, seat)
        )


class DealRunner:
    def __init__(self, seated: DealSeating, thread: int = 0) -> None:
        self._seated, self._seats = seated, Seats(seated.setup, [seated.entrants])
        self._words = board_words(self._seats.has_users_code, thread)
        self._board, self._context = GameMemory(seated.setup, self._words), words_of(TurnContext())
        self.is_relayed = bool(self._seats.guests[0])

    def run(self, kernel: Entry, job: Struct, *more: Memory) -> int:
        """Calls a kernel with the state, the job, the lineup, the context and more. Raises a policy's failure."""
        self._board.clear()
        self._board.assign(job)
        host = RelayHost(self._seats, self._board, ends_with_the_deal=True)
        outcome = kernel(self._board.memory, self._board.job, self._seats.lineups, self._context, *more)
        if outcome != FAILED:
            return outcome
        (state, seat), context = self._board.running_seat(), TurnContext.unpack(self._context)
        foul, player = host.foul(), self._seats.tables[0][seat]
        if foul is None:
            assert isinstance(player, CompiledPlayer)
            foul = player.explain(state, context.last_move, stream(context.streams[seat]))
        raise self._seated.turn([self._words]).error(foul)
