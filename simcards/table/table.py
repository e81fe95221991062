"""The table at which a user's own Python steps a game.

Its game is compiled. Whatever needs more than that, such as a record, a user's policy or the reason for an error, is
left to a `Playthrough`, which catches up with the moves only then.
"""

import copy
import functools
from array import array
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, Self

from simcards import cards, jit
from simcards.core import inputs
from simcards.core.game import BaseView, Setup, SomeGame, Variant, as_share
from simcards.core.policy import Policy
from simcards.core.positions import Cards
from simcards.core.streams import DEFAULT_SEED, MAX_SEED, game_key
from simcards.core.turns import Lineup, specialised
from simcards.games import find_game, has_module, measures_of
from simcards.jit.addresses import FAILED
from simcards.jit.entries import address_of, words_of
from simcards.jit.snapshot import Snapshot
from simcards.players.compiled import CompiledPlayer
from simcards.players.entrant import Entrant
from simcards.players.loading import PolicyLike
from simcards.players.views import view_words
from simcards.players.weights import mention_untrained
from simcards.table import stepping
from simcards.table.playthrough import Playthrough
from simcards.table.records import Record
from simcards.table.stepping import OVER, TableState

_KEY, _SCORES, _LEGAL = (TableState.fields[name].offset for name in ("key", "scores", "legal"))


class Table:
    """One game: the deal that `replay` shows for this seed and number, or under a match rule that whole match."""

    def __init__(
        self,
        game: str,
        players: int | None = None,
        rules: inputs.Rules | None = None,
        variant: Variant | None = None,
        seed: inputs.Count = DEFAULT_SEED,
        deal: inputs.Count = 0,
    ) -> None:
        is_plain = rules is None and variant is None and type(game) is str and type(players) in (int, type(None))
        setup, blank = (_usual_start if is_plain else _start)(game, players, rules, variant)
        seed, number = inputs.read_count(seed, "seed", 0, MAX_SEED), inputs.read_count(deal, "deal", 0)
        self._setup, self._origin = setup, (setup, seed, number)
        self._behind: Playthrough | None = None
        self._untold: list[int] = []  # the moves that it has yet to catch up with
        self._asked: set[object] = set()
        self._words: array[int] | None = blank[:]  # None for a record's deal, which only the playthrough holds
        self._words[_KEY] = game_key(seed, number)
        self._seat = _compiled(setup.game).step(address_of(self._words), FAILED)

    @classmethod
    def from_record(cls, record: Mapping[str, object], moves: int | None = None) -> Self:
        """Returns that one deal, finished or not, after so many of its moves: by default all."""
        table, game = cls.__new__(cls), Playthrough.from_record(record, moves)
        table._setup, table._behind, table._words, table._untold, table._asked = game.setup, game, None, [], set()
        return table

    @property
    def seat(self) -> int:
        """The seat whose move it is."""
        return self._game.seat if self._words is None or self._seat == OVER else self._seat

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self._game.over if self._words is None else self._seat == OVER

    @property
    def wins(self) -> list[float] | None:
        """Each seat's share of the win, or None until the game is over."""
        if self._words is None:
            return self._game.wins
        return list(map(as_share, self._words[_SCORES : _SCORES + self._setup.players])) if self.over else None

    def view(self, seat: int | None = None) -> BaseView:
        """Returns what a seat may know, by default that whose move it is."""
        if self._words is None or self._seat == OVER or not (seat is None or seat is self._seat):
            return self._game.view(seat)
        return _compiled(self._setup.game).read_view(self._words)

    def legal_moves(self) -> Iterator[int]:
        """Yields the legal moves one at a time, since a large hand can have millions."""
        words, game = self._words, self._setup.game
        if words is None or self._seat == OVER:
            return self._game.legal_moves()
        count = _compiled(game).list_legal(words.buffer_info()[0])
        return iter(game.legal_moves(self.view()) if count == FAILED else words[_LEGAL : _LEGAL + count])

    def play(self, move: Cards) -> None:
        """Makes a move, given as text or as a set of cards. An illegal one raises InputError and changes nothing."""
        if type(move) is not int or move & ~cards.ALL:
            move = cards.read(move, "a move")
        words = self._words
        if words is None or (seat := _compiled(self._setup.game).step(words.buffer_info()[0], move)) == FAILED:
            self._game.play(move)  # which says what is wrong with it
        else:
            self._seat = seat
            self._untold.append(move)

    def ask(self, policy: PolicyLike) -> int:
        """Returns the move that a policy would make now. It changes nothing, so asking again gives the same move."""
        words, game = self._words, self._setup.game
        if words is None or self._seat == OVER or not isinstance(policy, str | Policy):
            return self._game.ask(policy)
        if (player := _built_in(game, policy)) is None:
            return self._game.ask(policy)
        if policy not in self._asked:
            self._asked.add(policy)
            mention_untrained([(player.entrant, self._setup)])
        return _compiled(game).ask(words.buffer_info()[0], player.lineup.buffer_info()[0])

    def copy(self) -> Self:
        """Returns a table that goes on from here on its own."""
        twin = copy.copy(self)
        twin._words, twin._untold = self._words and self._words[:], list(self._untold)
        twin._behind = self._behind and self._behind.copy()
        return twin

    def record(self) -> Record:
        """Returns the deal at hand, with a result once it is over."""
        return self._game.record()

    def records(self) -> list[Record]:
        """Returns every deal so far, which under a match rule can be more than one."""
        return self._game.records()

    def narrate(self, seat: int | None = None, symbols: bool = True) -> str:
        """Returns the game so far in words: with every card, or with only those that one seat saw."""
        return self._game.narrate(seat, symbols)

    def __repr__(self) -> str:
        return repr(self._game)

    @property
    def _game(self) -> Playthrough:
        self._behind = self._behind or Playthrough(*self._origin)
        while self._untold:
            self._behind.play(self._untold.pop(0))
        return self._behind


def _start(
    game: str, players: int | None, rules: inputs.Rules | None, variant: Variant | None
) -> tuple[Setup, "array[int]"]:
    """Returns the setup that the arguments name, and its words before a game has begun."""
    setups = inputs.read_setups(find_game(game), players, rules, variant)
    setup = inputs.one_setup(setups, "a table has one size. Give players one number.")
    return setup, words_of(TableState()) + words_of(setup.new_state())


_usual_start = functools.lru_cache(maxsize=64)(_start)


class _Compiled(NamedTuple):
    step: Callable[[int, int], int]
    list_legal: Callable[[int], int]
    ask: Callable[[int, int], int]
    read_view: Callable[["array[int]"], BaseView]


@functools.cache
def _compiled(game: SomeGame) -> _Compiled:
    def compiled(snapshot: Snapshot, *arguments: type) -> Callable[..., int]:
        return jit.compile_entry(snapshot, arguments, "").call

    list_legal: Callable[..., int] = lambda address: FAILED  # noqa: E731 (a game without sentences lists them itself)
    if has_module(game, "measures"):
        list_legal = compiled(specialised(stepping.list_legal, game, measures=measures_of(game)), TableState)
    step = compiled(specialised(stepping.step, game), TableState, int)
    return _Compiled(
        step, list_legal, compiled(specialised(stepping.ask, game), TableState, Lineup), view_words(game).read
    )


@functools.lru_cache(maxsize=256)
def _built_in(game: SomeGame, policy: str | Policy) -> CompiledPlayer | None:
    """Returns a built-in policy's player, or None for any other policy."""
    found = next((each for each in game.policies if policy in (each, each.name)), None)
    return None if found is None else CompiledPlayer(game, Entrant.of(found))
