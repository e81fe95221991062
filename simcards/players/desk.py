"""The memory in which one thread plays single deals from a kernel of its own, as training and advice do."""

from collections.abc import Callable, Sequence

from simcards.compiling.addresses import FAILED
from simcards.compiling.compiler import words_of
from simcards.core.game import Setup
from simcards.core.kernel import TurnContext
from simcards.core.streams import stream
from simcards.players.fouls import Turn, compiled_foul
from simcards.players.hosting import Host, Seats, fresh_memory, running_seat
from simcards.players.player import Player
from simcards.players.watching import watch


class Desk:
    def __init__(self, setup: Setup, players: Sequence[Player | None]) -> None:
        """`players` are by seat, with None for one that the kernel plays itself."""
        self._game, seats = setup.game, Seats(setup.game, [players])
        self._entrants = {seat: player.entrant for seat, player in enumerate(players) if player}
        self.memory, self.lineups, self.context = fresh_memory(setup), seats.lineups, words_of(TurnContext())
        self.is_relayed = bool(seats.guests[0])
        self._host = Host(seats, self.memory, ends_with_the_deal=True)

    def run(self, kernel: Callable[[], int], place: Callable[[], str]) -> int:
        """Raises the error that names a policy if the kernel fails."""
        if not self._entrants:
            return kernel()

        def turn() -> Turn:
            state, seat = running_seat(self._game, self.memory)
            entrant = self._entrants.get(seat) or next(iter(self._entrants.values()))
            return Turn(entrant, place(), self._game.view(state, seat))

        outcome = watch(kernel, self.memory.tobytes, turn, self._entrants.values())
        if outcome == FAILED:
            (state, seat), context = running_seat(self._game, self.memory), TurnContext.unpack(self.context)
            policy, rng = turn().entrant.policy, stream(context.streams[seat])
            raise turn().error(self._host.foul() or compiled_foul(self._game, state, policy, context.last_move, rng))
        return outcome
