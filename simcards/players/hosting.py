"""This is the Python side of `core.relay`, which seats players and answers for those that aren't compiled."""

import ctypes
import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

import numpy as np

from simcards import jit
from simcards.core import relay
from simcards.core.game import Setup, SomeGame
from simcards.core.kernel import LARGEST_FAMILY
from simcards.core.relay import DEAL_OVER, GAME_OVER, IN_PYTHON, NOBODY, TO_MOVE, Relay
from simcards.core.streams import key_of, stream
from simcards.core.turns import LINEUP_SIZE, Lineup, TurnContext, specialised
from simcards.jit.addresses import FAILED
from simcards.jit.entries import Entry
from simcards.players.bots import Bot
from simcards.players.compiled import CompiledPlayer
from simcards.players.entrant import Entrant, with_copy_numbers
from simcards.players.failures import MoveFailure, illegal
from simcards.players.game_memory import GameMemory
from simcards.players.python_player import PythonPlayer
from simcards.players.views import view_words

Player = CompiledPlayer | PythonPlayer
_Seated = Sequence[Entrant | None]

_HOST, _BUSY, _SEATING, _SEAT, _STREAM, _UNREAD, _VIEW, _MOVERS, _MOVES, _TRICK_ENDS = (
    field.offset for field in Relay.fields.values()
)
_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


def player_for(setup: Setup, entrant: Entrant, copy: int = 0) -> Player:
    """Compiles an entrant, or loads the copy of its code that has this number."""
    return CompiledPlayer(setup.game, entrant) if entrant.policy.compiled else PythonPlayer(setup, entrant, copy)


class Seats:
    """Tables of players, as the lineups that a kernel takes."""

    def __init__(self, setup: Setup, seatings: Sequence[_Seated], lineups: Sequence[Lineup] = ()) -> None:
        """Seats the players. `lineups` say where results go, and the kernel itself plays a seat of None."""
        ready = functools.cache(functools.partial(player_for, setup))

        def players_at(seating: _Seated) -> Iterator[Player | None]:
            numbered = iter(with_copy_numbers(filter(None, seating)))
            return (ready(*next(numbered)) if entrant else None for entrant in seating)

        self.game = game = setup.game
        self.tables = tables = [list(players_at(each)) for each in seatings]  # their addresses live as long as they do
        self.has_users_code = any(each and not each.entrant.is_built_in for players in tables for each in players)
        self.python_players: list[dict[int, PythonPlayer]] = []
        addresses = {player: _addresses(player) for player in {each for players in tables for each in players}}
        outer, inner, kinships = [], [], _kinships(seatings)
        for index, (players, lineup) in enumerate(zip(tables, lineups or [Lineup()], strict=True)):
            entries, parameters = zip(*(addresses[each] for each in players), strict=True)
            self.python_players.append({seat: it for seat, it in enumerate(players) if isinstance(it, PythonPlayer)})
            inner.append(Lineup(row=index, entries=entries, parameters=parameters))
            if self.python_players[index]:
                entries = (_compile_relay(game).address,) * len(players)
                parameters = (len(tables) * LINEUP_SIZE,) * len(players)
            seated = {"entries": entries, "parameters": parameters, **next(kinships)}
            outer.append(Lineup(row=lineup.row, positions=lineup.positions, **seated))
        self.lineups = np.array([lineup.pack() for lineup in (*outer, *inner)], np.int64)


def _kinships(seatings: Sequence[_Seated]) -> Iterator[dict[str, object]]:
    """Yields the fields of each seating's lineup that say what it has in common with the rest of its family.

    One that Python plays at is alone, since a bot can't be copied at a fork.
    """
    for is_compiled, run in groupby(seatings, lambda seating: all(each and each.policy.compiled for each in seating)):
        while family := list(islice(run, LARGEST_FAMILY if is_compiled else 1)):
            bases = [[each and each.bare for each in seating] for seating in family]
            for alike, same_base in zip(_sharing(family), _sharing(bases), strict=True):
                yield {"family": (1 << len(family)) - 1, "alike": alike, "same_base": same_base}


def _sharing(family: Sequence[_Seated]) -> list[list[int]]:
    """Returns, by seating and seat, a bit for each seating that has the same entrant there."""
    bits: Counter[tuple[int, Entrant | None]] = Counter()
    for index, seating in enumerate(family):
        bits.update(dict.fromkeys(enumerate(seating), 1 << index))
    return [[bits[seated] for seated in enumerate(seating)] for seating in family]


def _addresses(player: Player | None) -> tuple[int, int]:
    return (player.address, player.parameters_address) if isinstance(player, CompiledPlayer) else (IN_PYTHON, 0)


@functools.cache
def _compile_relay(game: SomeGame) -> Entry:
    snapshot = specialised(relay.relay_turn, game)
    return jit.compile_entry(snapshot, (game.state_class, Lineup, TurnContext), "")


class RelayHost:
    """Serves the games that one thread plays in this memory, for as long as it lives."""

    def __init__(self, seats: Seats, memory: GameMemory, ends_with_the_deal: bool = False) -> None:
        """Starts serving. `ends_with_the_deal` is for a kernel that plays single deals even under a match rule."""
        self._seats, self._memory, self._views = seats, memory, view_words(seats.game)
        self._relay = memory.memory[seats.game.state_class.size :].data
        self._view, self._ends = self._relay[_VIEW:], (DEAL_OVER, GAME_OVER) if ends_with_the_deal else (GAME_OVER,)
        self._bots: dict[int, Bot] = {}
        self._listeners: list[tuple[int, Bot]] = []
        self._answer = FAILED
        self._error: BaseException | None = None
        self._callback = _Callback(self._on_call)
        self._relay[_HOST] = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def failure(self) -> MoveFailure | None:
        """Returns why a game failed, unless a compiled player was the cause."""
        if isinstance(self._error, MoveFailure):
            return self._error
        if self._error:
            raise self._error
        state, seat = self._memory.running_seat()
        if self._answer == FAILED or seat not in self._bots:
            return None
        return illegal(self._seats.game, state, self._answer, self._bots[seat].evidence)

    def _on_call(self, news: int) -> int:
        try:
            if not self._bots:
                self._begin_game()
            self._read_journal()
            self._answer = self._ask() if news == TO_MOVE else FAILED
            if news in self._ends:
                self._bots = {}
            elif news == DEAL_OVER:
                for bot in self._bots.values():
                    bot.end_deal()
            self._relay[_BUSY] = NOBODY
            return max(self._answer, 0)
        except BaseException as error:  # it can't pass through compiled code
            self._error = error
            return FAILED

    def _begin_game(self) -> None:
        for seat, player in self._seats.python_players[self._relay[_SEATING]].items():
            self._relay[_BUSY] = seat
            self._bots[seat] = player.new_bot()
        self._listeners = [(seat, bot) for seat, bot in self._bots.items() if bot.is_listening]

    def _read_journal(self) -> None:
        relay = self._relay
        for seat, bot in self._listeners:
            relay[_BUSY] = seat
            for index in range(relay[_UNREAD]):
                bot.observe(relay[_MOVERS + index], relay[_MOVES + index], bool(relay[_TRICK_ENDS + index]))
        relay[_UNREAD] = 0

    def _ask(self) -> int:
        relay = self._relay
        relay[_BUSY] = seat = relay[_SEAT]
        rng = stream(relay[_STREAM])
        move = self._bots[seat].choose(self._views.read(self._view), rng)
        relay[_STREAM] = key_of(rng)
        return move
