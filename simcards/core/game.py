"""The contract that a game fulfils. Everything outside a game's folder knows it only through this."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from simcards.compiling.structs import Struct
from simcards.core.options import Option
from simcards.core.policy import Policy
from simcards.core.streams import Rng
from simcards.errors import InputError, brief, unknown
from simcards.text import listed, spell

MAX_SEATS = 6
WIN = 60  # a whole win in score units, which any number of players up to six can share evenly

# Values of a state's `end`. The last is the game's own unusual ending: a stalemate, or a burn.
PLAYING, FINISHED, UNUSUAL = range(3)
LEGAL = 0


class Table(Struct):
    """The fields that every game's state begins with."""

    players: int
    opener: int
    seat: int  # whose move it is
    end: int


class Engine(Protocol):
    """A game's rules, as a module of functions that run compiled as well as in Python."""

    def begin_game(self, state: Any) -> None:
        """Forgets the last game: seat 0 is to open, and a match's score is nil."""

    def shuffle(self, state: Any, rng: Rng) -> None:
        """Orders the deck. It stays as it is until the next shuffle, so that a deal can be played again."""

    def deal(self, state: Any) -> None:
        """Deals the hands from the deck, and gives the opener the move."""

    def fault(self, state: Any, move: int) -> int:
        """LEGAL, or the code of the rule that the move breaks."""

    def step(self, state: Any, move: int) -> None:
        """Plays a legal move, and all that follows until the next choice."""

    def deal_score(self, state: Any, seat: int) -> int:
        """A seat's share of the finished deal, from 0 to WIN."""

    def settle(self, state: Any) -> bool:
        """Books the finished deal. True if the game is over, and false if a match goes on."""

    def score(self, state: Any, seat: int) -> int:
        """A seat's share of the finished game, from 0 to WIN."""


class Ratio(NamedTuple):
    """One row of a table that describes a game. The counts are arrays, by group of deals."""

    table: str
    labels: dict[str, Any]
    events: Any
    trials: Any
    is_rate: bool = True  # otherwise a mean


class Description(Protocol):
    """What `simulate` counts about the game itself."""

    @property
    def Counts(self) -> type[Struct]: ...

    def count_deal(self, state: Any, moves: int, counts: Any) -> None:
        """Adds a finished deal to the counts. Compiled."""

    def ratios(self, setup: "Setup", counts: Any, deals: Any) -> Iterator[Ratio]: ...


Show = Callable[[int], str]


class Notation(Protocol):
    """A game in records and in words. Plain Python."""

    def pack(self, setup: "Setup") -> int:
        """The cards in play."""

    def hand_size(self, setup: "Setup") -> int: ...

    def read_deck(self, state: Any) -> list[int]:
        """The deck's cards: each seat's hand in turn, then the stock, top first."""

    def write_deck(self, state: Any, deck: list[int]) -> None:
        """The reverse of `read_deck`. Raises InputError for a deck that the rules can't deal."""

    def result(self, state: Any) -> dict[str, list[int]]:
        """What a record's result has besides `end` and `wins`."""

    def standing(self, setup: "Setup", state: Any) -> dict[str, Any]:
        """What a record says about the match that its deal is part of."""

    def restore_standing(self, state: Any, record: Mapping[str, Any]) -> None:
        """The reverse of `standing`."""

    def explain(self, state: Any, move: int) -> str:
        """The card and the rule that make a move illegal."""

    def tell_deal(self, state: Any, show: Show) -> Iterator[str]: ...

    def tell_move(self, before: Any, move: int, after: Any, show: Show) -> Iterator[str]: ...


@dataclass(frozen=True, eq=False)
class Game:
    name: str
    title: str
    table_sizes: range
    options: tuple[Option, ...]
    variants: Mapping[str, Mapping[str, object]]
    rules_in_words: Callable[["Setup"], list[str]]
    new_state: Callable[["Setup"], Any]
    count_sides: Callable[["Setup"], int]
    unusual_end: str
    engine: Engine
    view: Callable[[Any], Any]
    card_fields: tuple[str, ...]  # the fields of a view that are card sets, or tuples of them
    description: Description
    notation: Notation
    policies: tuple[Policy, ...]
    starter: str  # the source that `new-policy` writes, with {name} to fill in
    appraise: Callable[[Any, Rng, int, int, Any], int]  # for `review`: see search.appraisal
    deals_a_game: Callable[["Setup"], float] = lambda setup: 1  # roughly, to foresee how long a run takes
    default_players: int = 4

    @property
    def endings(self) -> tuple[str, str]:
        return ("finished", self.unusual_end)

    def setup(
        self, players: int | None = None, rules: Mapping[str, object] | None = None, variant: str | None = None
    ) -> "Setup":
        """Checks a table size and rules. `rules` override the variant's."""
        players = self.default_players if players is None else players
        if isinstance(players, bool) or players not in self.table_sizes:
            sizes = listed(self.table_sizes, "or")
            raise InputError(f"{self.title} is played by {sizes} players, not {brief(players)}.")
        variant = None if variant is None else str(variant).strip().lower()
        if variant is not None and variant not in self.variants:
            raise unknown(f"{self.name} variant", variant, self.variants)
        if not isinstance(rules or {}, Mapping):
            raise InputError(f'rules must map names to values, such as {{"hand": 6}}, not {brief(rules)}.')
        options = {option.name: option for option in self.options}
        chosen = {name: option.default for name, option in options.items()}
        for given, value in {**self.variants.get(variant or "", {}), **(rules or {})}.items():
            name = str(given).strip().lower().replace("-", "_")
            if name not in options:
                raise unknown(f"{self.name} rule", given, options)
            chosen[name] = options[name].read(value)
        return Setup(self, int(players), tuple(chosen.items()))


@dataclass(frozen=True)
class Setup:
    """A game, a table size and a value for every rule."""

    game: Game
    players: int
    choices: tuple[tuple[str, Any], ...]

    @functools.cached_property
    def rules(self) -> dict[str, Any]:
        return dict(self.choices)

    @functools.cached_property
    def changed_rules(self) -> dict[str, Any]:
        return {each.name: self.rules[each.name] for each in self.game.options if self.rules[each.name] != each.default}

    @property
    def rules_text(self) -> str:
        return ",".join(f"{name}={spell(value)}" for name, value in self.changed_rules.items())

    @property
    def sides(self) -> int:
        """A seat's side is seat % sides."""
        return self.game.count_sides(self)

    @property
    def columns(self) -> dict[str, Any]:
        """What every row of a result starts with."""
        return {"game": self.game.name, "players": self.players, "rules": self.rules_text}

    def new_state(self) -> Any:
        return self.game.new_state(self)
