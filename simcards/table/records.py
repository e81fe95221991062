"""The game record, format 1: one deal as a JSON object, from this program or any other."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, NotRequired, TypedDict, TypeVar, cast

from simcards import cards
from simcards.core.game import Setup
from simcards.core.house_rules import RuleValue
from simcards.errors import InputError, brief
from simcards.games import find_game
from simcards.text import plural

FORMAT = 1
TOLERANCE = 0.001  # for shares of a win, which other programs round as they like

Outcome = dict[str, str | list[float]]  # `end`, and by seat the wins and the game's own scores
Kind = TypeVar("Kind")


class WrittenMove(TypedDict):
    seat: int | None
    cards: list[str]


class Record(TypedDict):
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


def check_outcome(stated: object, actual: Outcome) -> None:
    if stated is None:
        return
    if not isinstance(stated, dict):
        raise InputError(f'"result" must be an object, not {brief(stated)}.')
    for key, value in actual.items():
        if key in stated and not _agrees(stated[key], value):
            raise InputError(f"the stated result is wrong: {key} is {json.dumps(value)}, not {brief(stated[key])}.")


def _agrees(stated: object, actual: str | list[float]) -> bool:
    if isinstance(actual, str):
        return str(stated).strip().lower() == actual
    return (
        isinstance(stated, list)
        and len(stated) == len(actual)
        and all(
            isinstance(given, int | float) and true - TOLERANCE <= given <= true + TOLERANCE
            for given, true in zip(stated, actual, strict=True)
        )
    )


def read_record(record: object) -> tuple[Deal, list[Move]]:
    """Checks its form and its cards. Only a table can tell whether its moves are legal."""
    if not isinstance(record, dict):
        raise InputError(f"a record is a JSON object, not {brief(record)}.")
    version = _need(record, "format", int)
    if version != FORMAT:
        advice = "Upgrade simcards to read it." if version > FORMAT else f"It should be {FORMAT}."
        raise InputError(f"the record has format {version}, and this simcards reads format {FORMAT}. {advice}")
    hands = [_read_cards(hand, f"seat {seat}'s hand") for seat, hand in enumerate(_need(record, "hands", list))]
    rules = _need(record, "rules", dict) if record.get("rules") is not None else {}
    setup = _setup(_need(record, "game", str), len(hands), json.dumps(rules, default=str))
    opener = _need(record, "opener", int) if record.get("opener") is not None else 0
    if opener not in range(setup.players):
        raise InputError(f"the opener must be a seat from 0 to {setup.players - 1}, not {opener}.")
    deck = _whole_deck(setup, hands, _read_cards(_need(record, "stock", list), "the stock"))
    moves = [_read_move(move, number) for number, move in enumerate(_need(record, "moves", list), 1)]
    # Another program may mean something else by the simulator's own keys, so odd values are ignored.
    seed, number = (record[key] if type(record.get(key)) is int else None for key in ("seed", "number"))
    policies = record.get("policies")
    names = list(map(str, policies)) if isinstance(policies, list) and len(policies) == setup.players else []
    return Deal(setup, deck, opener, seed, number, names, _read_match_score(setup, record.get("match_score"))), moves


def _read_match_score(setup: Setup, totals: object) -> Sequence[float] | None:
    matches, state = setup.game.matches, setup.new_state()
    if totals is None or matches is None:
        return None
    if not (
        isinstance(totals, list)
        and len(totals) == setup.players
        and all(isinstance(total, int | float) and 0 <= total < 1e12 for total in totals)
    ):
        raise InputError(f"match_score must list a number for each seat, not {brief(totals)}.")
    matches.resume_match(state, totals, 0)
    return matches.match_score(state)


@functools.lru_cache(maxsize=64)
def _setup(game: str, players: int, rules: str) -> Setup:
    return find_game(game).setup(players, json.loads(rules))


def _need(record: Mapping[str, object], key: str, kind: type[Kind]) -> Kind:
    if key not in record:
        raise InputError(f'"{key}" is missing.')
    if type(record[key]) is not kind:
        wanted = {int: "a whole number", str: "text", list: "a list", dict: "an object"}[kind]
        raise InputError(f'"{key}" must be {wanted}, not {brief(record[key])}.')
    return cast(Kind, record[key])


def _read_cards(names: object, place: str) -> list[int]:
    if not isinstance(names, list):
        raise InputError(f'{place} must be a list of cards such as ["2C", "10H"], not {brief(names)}.')
    try:
        return [cards.parse_card(str(name)) for name in names]
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _read_move(move: object, number: int) -> Move:
    if not isinstance(move, dict) or "cards" not in move or type(move.get("seat") or 0) is not int:
        raise InputError(f'move {number} must look like {{"seat": 0, "cards": ["2C"]}}, not {brief(move)}.')
    played = cards.NONE
    for card in _read_cards(move["cards"], f"move {number}"):
        if played & card:
            raise InputError(f"move {number} has {cards.show(card)} twice.")
        played |= card
    return Move(move.get("seat"), played)


def _whole_deck(setup: Setup, hands: list[list[int]], stock: list[int]) -> list[int]:
    deck = [card for part in (*hands, stock) for card in part]
    seen = doubled = cards.NONE
    for card in deck:
        seen, doubled = seen | card, doubled | seen & card
    pack, size = setup.game.notation.pack(setup, seen), setup.game.notation.hand_size(setup)
    flaws = {"doubled": doubled, "missing": pack & ~seen, "not in this game's pack": seen & ~pack}
    if any(flaws.values()):
        found = "; ".join(f"{cards.show(flawed)} {flaw}" for flaw, flawed in flaws.items() if flawed)
        raise InputError(f"the hands and the stock must have each card once: {found}.")
    for seat, hand in enumerate(hands):
        if len(hand) != size:
            raise InputError(f"seat {seat} is dealt {plural(len(hand), 'card')}, and the rules deal {size}.")
    return deck
