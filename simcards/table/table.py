"""The table at which a user's own Python steps a game."""

from collections.abc import Iterator, Mapping
from typing import Self

from simcards.core import inputs
from simcards.core.game import BaseView, Variant
from simcards.core.positions import Cards
from simcards.core.streams import DEFAULT_SEED, MAX_SEED
from simcards.games import find_game
from simcards.players.loading import PolicyLike
from simcards.table.playthrough import Playthrough
from simcards.table.records import Record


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
        setups = inputs.read_setups(find_game(game), players, rules, variant)
        setup = inputs.one_setup(setups, "a table has one size. Give players one number.")
        seed, number = inputs.read_count(seed, "seed", 0, MAX_SEED), inputs.read_count(deal, "deal", 0)
        self._game = Playthrough(setup, seed, number)

    @classmethod
    def from_record(cls, record: Mapping[str, object], moves: int | None = None) -> Self:
        """Returns that one deal, finished or not, after so many of its moves: by default all."""
        return cls._of(Playthrough.from_record(record, moves))

    @property
    def seat(self) -> int:
        """The seat whose move it is."""
        return self._game.seat

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self._game.over

    @property
    def wins(self) -> list[float] | None:
        """Each seat's share of the win, or None until the game is over."""
        return self._game.wins

    def view(self, seat: int | None = None) -> BaseView:
        """Returns what a seat may know, by default that whose move it is."""
        return self._game.view(seat)

    def legal_moves(self) -> Iterator[int]:
        """Yields the legal moves one at a time, since a large hand can have millions."""
        return self._game.legal_moves()

    def play(self, move: Cards) -> None:
        """Makes a move, given as text or as a set of cards. An illegal one raises InputError and changes nothing."""
        self._game.play(move)

    def ask(self, policy: PolicyLike) -> int:
        """Returns the move that a policy would make now. It changes nothing, so asking again gives the same move."""
        return self._game.ask(policy)

    def copy(self) -> Self:
        """Returns a table that goes on from here on its own."""
        return self._of(self._game.copy())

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

    @classmethod
    def _of(cls, game: Playthrough) -> Self:
        table = cls.__new__(cls)
        table._game = game
        return table
