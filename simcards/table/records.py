"""The game record, format 1: one deal as a JSON object, from this program or any other."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict, TypeVar, cast

import msgspec

from simcards import cards
from simcards.core.game import Setup
from simcards.core.house_rules import RuleValue
from simcards.errors import InputError, brief
from simcards.games import find_game
from simcards.text import plural

FORMAT = 1
TOLERANCE = 0.001  # for shares of a win, which other programs round as they like

Outcome = dict[str, str | list[float]]  # `end`, and by seat the wins and the game's own scores
_Kind = TypeVar("_Kind")
_Total = Annotated[float, msgspec.Meta(ge=0, lt=1e12)]


class WrittenMove(TypedDict):
    seat: int | None
    cards: list[str]


class Record(TypedDict):
    """A record as simcards writes it."""

    format: int
    game: str
    rules: dict[str, RuleValue]
    seed: NotRequired[int]
    number: NotRequired[int]
    policies: NotRequired[list[str]]
    match_score: NotRequired[list[float]]
    opener: int
    hands: list[list[str]]
    stock: list[str]
    moves: list[WrittenMove]
    result: NotRequired[Outcome]


class Move(NamedTuple):
    seat: int | None  # a record need not state it
    cards: int
    sentence: str = ""  # that decided it, which only a story tells


@dataclass(frozen=True)
class Deal:
    """All that is settled before the first move."""

    setup: Setup
    deck: Sequence[int]
    opener: int
    seed: int | None = None
    number: int | None = None
    policies: Sequence[str] = ()
    match_score: Sequence[float] | None = None
    deals_played: int | None = None  # in its match, where that is known

    @property
    def hands(self) -> list[int]:
        size = self.setup.game.notation.hand_size(self.setup)
        return [sum(self.deck[size * seat : size * (seat + 1)]) for seat in range(self.setup.players)]

    @property
    def stock(self) -> Sequence[int]:
        return self.deck[self.setup.game.notation.hand_size(self.setup) * self.setup.players :]


def write_record(deal: Deal, moves: Sequence[Move], outcome: Outcome | None) -> Record:
    """Returns the record of a deal, without the keys that have nothing to say."""
    record = {
        "format": FORMAT,
        "game": deal.setup.game.name,
        "rules": dict(deal.setup.changed_rules),
        "seed": deal.seed,
        "number": deal.number,
        "policies": list(deal.policies) or None,
        "match_score": list(deal.match_score or ()) or None,
        "opener": deal.opener,
        "hands": list(map(cards.names, deal.hands)),
        "stock": list(map(cards.show, deal.stock)),
        "moves": [{"seat": move.seat, "cards": cards.names(move.cards)} for move in moves],
        "result": outcome,
    }
    return cast(Record, {key: value for key, value in record.items() if value is not None})


class _Version(msgspec.Struct):
    format: int


class _GivenRecord(msgspec.Struct):
    """A record as another program may write it. Other keys are ignored."""

    game: str
    hands: list[list[Any]]
    stock: list[Any]
    moves: list[Any]
    rules: dict[str, Any] | None = None
    opener: int | None = None
    match_score: Any = None  # checked only in a game that has matches
    # Another program may mean something else by the simulator's own keys, so odd values of these are ignored.
    seed: Any = None
    number: Any = None
    policies: Any = None


class _GivenMove(msgspec.Struct):
    cards: list[Any]
    seat: int | None = None


def read_record(record: object) -> tuple[Deal, list[Move]]:
    """Returns a record's deal and moves, with its form and its cards checked. Only playing shows an illegal move."""
    version = _converted(record, _Version, "this is not a game record").format
    if version != FORMAT:
        advice = "Upgrade simcards to read it." if version > FORMAT else f"It should be {FORMAT}."
        raise InputError(f"the record has format {version}, and this simcards reads format {FORMAT}. {advice}")
    given = _converted(record, _GivenRecord, "the record has the wrong form")
    hands = [_read_cards(hand, f"seat {seat}'s hand") for seat, hand in enumerate(given.hands)]
    setup = _setup(given.game, len(hands), json.dumps(given.rules or {}, default=str))
    opener = given.opener or 0
    if opener not in range(setup.players):
        raise InputError(f"the opener must be a seat from 0 to {setup.players - 1}, not {opener}.")
    deck = _whole_deck(setup, hands, _read_cards(given.stock, "the stock"))
    moves = [_read_move(move, number) for number, move in enumerate(given.moves, 1)]
    names_each_seat = isinstance(given.policies, list) and len(given.policies) == setup.players
    deal = Deal(
        setup,
        deck,
        opener,
        seed=given.seed if type(given.seed) is int else None,
        number=given.number if type(given.number) is int else None,
        policies=list(map(str, given.policies)) if names_each_seat else [],
        match_score=_read_match_score(setup, given.match_score),
    )
    return deal, moves


def _converted(value: object, kind: type[_Kind], complaint: str) -> _Kind:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{complaint}. {error}.") from None


def _read_match_score(setup: Setup, given: object) -> Sequence[float] | None:
    matches = setup.game.matches
    if given is None or matches is None:
        return None
    complaint = f"match_score must list a number for each seat, not {brief(given)}"
    totals = _converted(given, list[_Total], complaint)
    if len(totals) != setup.players:
        raise InputError(f"{complaint}.")
    state = setup.new_state()
    matches.resume_match(state, totals, 0)
    return matches.match_score(state)


@functools.lru_cache(maxsize=64)
def _setup(game: str, players: int, rules: str) -> Setup:
    return find_game(game).setup(players, json.loads(rules))


def _read_cards(names: list[object], place: str) -> list[int]:
    try:
        return [cards.parse_card(str(name)) for name in names]
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _read_move(move: object, number: int) -> Move:
    given = _converted(move, _GivenMove, f'move {number} must look like {{"seat": 0, "cards": ["2C"]}}')
    played = cards.NONE
    for card in _read_cards(given.cards, f"move {number}"):
        if played & card:
            raise InputError(f"move {number} has {cards.show(card)} twice.")
        played |= card
    return Move(given.seat, played)


def _whole_deck(setup: Setup, hands: list[list[int]], stock: list[int]) -> list[int]:
    """Returns the hands and the stock as one deck, or refuses one that isn't the game's pack."""
    deck = [card for part in (*hands, stock) for card in part]
    seen = doubled = cards.NONE
    for card in deck:
        doubled |= seen & card
        seen |= card
    pack = setup.game.notation.pack(setup, seen)
    size = setup.game.notation.hand_size(setup)
    flaws = {"doubled": doubled, "missing": pack & ~seen, "not in this game's pack": seen & ~pack}
    if any(flaws.values()):
        found = "; ".join(f"{cards.show(flawed)} {flaw}" for flaw, flawed in flaws.items() if flawed)
        raise InputError(f"the hands and the stock must have each card once: {found}.")
    for seat, hand in enumerate(hands):
        if len(hand) != size:
            raise InputError(f"seat {seat} is dealt {plural(len(hand), 'card')}, and the rules deal {size}.")
    return deck


def check_outcome(stated: object, actual: Outcome) -> None:
    """Refuses a record's `result` if any part that it states is not what the moves lead to."""
    if stated is None:
        return
    parts = _converted(stated, dict[str, object], '"result" has the wrong form')
    for key, value in actual.items():
        if key in parts and not _agrees(parts[key], value):
            raise InputError(f"the stated result is wrong: {key} is {json.dumps(value)}, not {brief(parts[key])}.")


def _agrees(stated: object, actual: str | list[float]) -> bool:
    if isinstance(actual, str):
        return str(stated).strip().lower() == actual
    if not isinstance(stated, list) or len(stated) != len(actual):
        return False
    return all(
        isinstance(given, int | float) and true - TOLERANCE <= given <= true + TOLERANCE
        for given, true in zip(stated, actual, strict=True)
    )
