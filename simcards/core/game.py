"""The contract that a game fulfils. Everything outside a game's folder knows it only through this."""

import functools
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar, cast, get_type_hints

from simcards.core.audience import Audience
from simcards.core.house_rules import HouseRule, RuleValue
from simcards.core.policy import Policy
from simcards.core.streams import Rng
from simcards.errors import InputError, brief, unknown
from simcards.jit.structs import Struct
from simcards.text import listed, spell

MAX_SEATS = 6
WIN = 60  # a whole win in score units, which any number of players up to six can share evenly

# Values of a state's `end`. The last is the game's own unusual ending, such as a stalemate.
PLAYING, FINISHED, UNUSUAL = range(3)
LEGAL = 0

Variant = str | Sequence[str]  # one name, or several as a list or with commas between them


class BaseState(Struct):
    """The fields that every game's state begins with."""

    players: int
    opener: int
    seat: int  # whose move it is
    end: int


class BaseView(Protocol):
    """A NamedTuple of all that one seat may know."""

    @property
    def hand(self) -> int: ...
    @property
    def seat(self) -> int: ...
    @property
    def players(self) -> int: ...
    def __iter__(self) -> Iterator[object]: ...


State = TypeVar("State", bound=BaseState)
View = TypeVar("View", bound=BaseView)
GivenView = TypeVar("GivenView", bound=BaseView, contravariant=True)
GivenState = TypeVar("GivenState", bound=BaseState, contravariant=True)


class Engine(Protocol[GivenState]):
    """A game's rules, as a module of functions that run compiled as well as in Python."""

    def begin_game(self, state: GivenState) -> None:
        """Forgets the last game: seat 0 is to open, and a match's score is nil."""

    def shuffle(self, state: GivenState, rng: Rng) -> None:
        """Orders the deck. It stays as it is until the next shuffle, so that a deal can be played again."""

    def deal(self, state: GivenState) -> None:
        """Deals the hands from the deck, and gives the opener the move."""

    def fault(self, state: GivenState, move: int) -> int:
        """Returns LEGAL, or the code of the rule that the move breaks."""

    def step(self, state: GivenState, move: int) -> None:
        """Plays a legal move, and all that follows until the next choice."""

    def deal_score(self, state: GivenState, seat: int) -> int:
        """Returns a seat's share of the finished deal, from 0 to WIN."""

    def settle(self, state: GivenState) -> bool:
        """Books the finished deal, and returns whether the game is over. A match may go on."""

    def score(self, state: GivenState, seat: int) -> int:
        """Returns a seat's share of the finished game, from 0 to WIN."""


class Notation(Protocol[GivenState]):
    """The plain Python that puts a game into records and into words."""

    def pack(self, setup: "Setup", dealt: int) -> int:
        """Returns the cards in play. Where the rules leave a choice, it is the one that these cards suggest."""

    def hand_size(self, setup: "Setup") -> int: ...

    def read_deck(self, state: GivenState) -> list[int]:
        """Returns the deck's cards: each seat's hand in turn, then the stock, top first."""

    def write_deck(self, state: GivenState, deck: list[int]) -> None:
        """Orders the deck as `read_deck` lists it. Raises InputError for a deck that the rules can't deal."""

    def explain(self, state: GivenState, move: int, owner: str | None = None) -> str:
        """Returns why a move is illegal. `owner`, such as "your", replaces "seat 0's" as whose hand it is."""

    def write_view(self, view: Any) -> dict[str, object]:
        """Returns the view's fields as a program is sent them, with cards by name. The caller sends the rules."""

    def tell_deal(self, state: GivenState, audience: Audience) -> Iterator[str]: ...

    def tell_move(self, before: GivenState, move: int, after: GivenState, audience: Audience) -> Iterator[str]: ...


class Matches(Protocol[GivenState]):
    """The plain Python that a game adds if it can last several deals."""

    def match_score(self, state: GivenState) -> tuple[float, ...] | None:
        """Returns each seat's total from the settled deals, or None if the game is one deal."""

    def resume_match(self, state: GivenState, score: Sequence[float], deals_played: int) -> None: ...

    def is_opener_fixed(self, state: GivenState) -> bool:
        """Returns whether the referee holds a match's records to the rule for who opens."""

    def deals_a_game(self, setup: "Setup") -> float:
        """Returns roughly how many deals a game lasts, to foresee how long a run takes."""


@dataclass(frozen=True, eq=False)
class Game(Generic[State, View]):
    """All that the rest of simcards knows of a game. Its folder's `game.py` has one, called GAME."""

    name: str
    title: str
    table_sizes: range
    rules_in_words: Callable[["Setup"], list[str]]
    new_state: Callable[["Setup"], State]
    engine: Engine[State]
    view: Callable[[State, int], View]  # a seat's; compiled too
    legal_moves: Callable[[View], Iterable[int]]  # one at a time, where there can be many
    notation: Notation[State]
    unusual_end: str  # its name in records, in `--find`, and in the column NAME_rate
    policies: tuple[Policy, ...]  # with `random` and `greedy` among them, which `check` and `tune` play against
    roles: Mapping[str, str] = field(default_factory=dict)  # who each of those is, in a few words for a chart
    default_players: int = 4
    counts_losses: bool = False  # where nearly everybody wins, people count the games that they lose
    flags_unusual_end: bool = False  # it is scored by convention, so a figure that rests on many gets a mark
    options: tuple[HouseRule, ...] = ()  # from `house_rules.declared_in`
    variants: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    count_sides: Callable[["Setup"], int] = lambda setup: setup.players
    open_partner: Callable[["Setup", int], int | None] = lambda setup, seat: None  # whose hand a seat may see
    # What a record's result lists by seat, besides the wins.
    scores: Mapping[str, Callable[[State, int], int]] = field(default_factory=dict)
    matches: Matches[State] | None = None
    is_public: Callable[[int], bool] = lambda move: True  # whether the other players can tell that this move was made
    is_trick_over: Callable[[State], bool] | None = None  # after a move, in a game of tricks; compiled too
    starter: str = ""  # the source that `new-policy` writes, with {name} to fill in

    @property
    def endings(self) -> tuple[str, str]:
        return ("finished", self.unusual_end)

    @functools.cached_property
    def state_class(self) -> type[State]:
        return type(self.new_state(self.setup()))

    @property
    def view_fields(self) -> tuple[str, ...]:
        return tuple(get_type_hints(self.view)["return"]._fields)

    def built_in(self, name: str) -> Policy:
        return next(policy for policy in self.policies if policy.name == name)

    def __reduce__(self) -> tuple[object, ...]:
        return pkgutil.resolve_name, (f"simcards.games.{self.name}.game:GAME",)

    def variant_rules(self, variant: Variant | None) -> dict[str, object]:
        rules: dict[str, object] = {}
        for name in variant_names(variant):
            if name not in self.variants:
                raise unknown(f"{self.name} variant", name, self.variants)
            for rule, value in self.variants[name].items():
                if rules.setdefault(rule, value) != value:
                    both = f"both {spell(rules[rule])} and {spell(value)}"
                    raise InputError(f"the variants {listed(variant_names(variant))} set {rule} to {both}. Keep one.")
        return rules

    def setup(
        self, players: int | None = None, rules: Mapping[str, object] | None = None, variant: Variant | None = None
    ) -> "Setup":
        """Returns the setup for a table size and rules, once they are checked. `rules` override the variant's."""
        players = self.default_players if players is None else players
        if isinstance(players, bool) or players not in self.table_sizes:
            sizes = listed(self.table_sizes, "or")
            raise InputError(f"{self.title} is played by {sizes} players, not {brief(players)}.")
        if not isinstance(rules or {}, Mapping):
            raise InputError(f'rules must map names to values, such as {{"hand": 6}}, not {brief(rules)}.')
        options = {option.name: option for option in self.options}
        chosen = {name: option.default for name, option in options.items()}
        for given, value in {**self.variant_rules(variant), **(rules or {})}.items():
            name = str(given).strip().lower().replace("-", "_")
            if name not in options:
                raise unknown(f"{self.name} rule", given, options)
            chosen[name] = options[name].read(value)
        return Setup(cast(SomeGame, self), int(players), tuple(chosen.items()))


SomeGame = Game[BaseState, BaseView]  # any game, as the code that serves them all sees it


@dataclass(frozen=True)
class Setup:
    """A game, a table size and a value for every rule."""

    game: SomeGame
    players: int
    choices: tuple[tuple[str, RuleValue], ...]

    @functools.cached_property
    def rules(self) -> dict[str, RuleValue]:
        return dict(self.choices)

    @property
    def rule_codes(self) -> dict[str, int]:
        """The fields of `view.rules` that the house rules set."""
        codes: dict[str, int] = {}
        for rule in self.game.options:
            codes |= rule.encode(self.rules[rule.name])
        return codes

    @functools.cached_property
    def changed_rules(self) -> dict[str, RuleValue]:
        return {each.name: self.rules[each.name] for each in self.game.options if self.rules[each.name] != each.default}

    @functools.cached_property
    def rules_text(self) -> str:
        return ",".join(f"{name}={spell(value)}" for name, value in self.changed_rules.items())

    @property
    def rules_label(self) -> str:
        return self.rules_text or "default rules"

    @property
    def sides(self) -> int:
        """The number of sides. A seat's side is seat % sides."""
        return self.game.count_sides(self)

    def new_state(self) -> BaseState:
        return self.game.new_state(self)


def variant_names(variant: Variant | None) -> list[str]:
    if variant is None:
        return []
    given = variant if isinstance(variant, list | tuple) else [variant]
    return [name.strip().lower() for each in given for name in str(each).split(",")]


def as_share(score: int) -> float:
    """Returns score units as a share of a win, and as an int if it is whole, which is how records write it."""
    return round(score / WIN, 6) if score % WIN else score // WIN
