"""Game records: one deal as a JSON object, read from anywhere and refereed by the engine itself."""

import functools
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from simcards import cards
from simcards.core.game import FINISHED, LEGAL, PLAYING, WIN, Setup
from simcards.errors import InputError, brief
from simcards.games import find_game
from simcards.text import plural

FORMAT = 1
WINS_TOLERANCE = 0.001

Record = dict[str, Any]


@dataclass(frozen=True)
class Deal:
    """A record that has been read."""

    setup: Setup
    deck: list[int]
    opener: int
    moves: Sequence[tuple[int | None, int]]  # the seat, if stated, and the cards
    notes: Mapping[str, Any] = field(default_factory=dict)  # those it has of seed, number, policies and match_score

    def start(self) -> Any:
        game, state = self.setup.game, self.setup.new_state()
        game.notation.write_deck(state, self.deck)
        game.notation.restore_standing(state, self.notes)
        state.opener = self.opener
        game.engine.deal(state)
        return state

    def play(self, state: Any) -> Iterator[int]:
        """Yields each move just before it is made on `state`."""
        game = self.setup.game
        for number, (seat, move) in enumerate(self.moves, 1):
            if state.end != PLAYING:
                raise InputError(f"move {number}: the deal had already ended. Remove the moves from here on.")
            if seat is not None and seat != state.seat:
                raise InputError(f"move {number} ({_shown(move)}): it is seat {state.seat}'s turn, not seat {seat}'s.")
            if game.engine.fault(state, move) != LEGAL:
                reason = game.notation.explain(state, move)
                raise InputError(f"move {number} (seat {state.seat}, {_shown(move)}): {reason}.")
            yield move
            game.engine.step(state, move)

    def to_record(self, final: Any) -> Record:
        setup, size = self.setup, self.setup.game.notation.hand_size(self.setup)
        dealt = size * setup.players
        return {
            "format": FORMAT,
            "game": setup.game.name,
            "rules": setup.changed_rules,
            **self.notes,
            "opener": self.opener,
            "hands": [cards.names(sum(self.deck[top : top + size])) for top in range(0, dealt, size)],
            "stock": [name for card in self.deck[dealt:] for name in cards.names(card)],
            "moves": [{"seat": seat, "cards": cards.names(move)} for seat, move in self.moves],
            "result": result_of(setup, final),
        }


def _shown(move: int) -> str:
    return cards.show(move) or "no cards"


def result_of(setup: Setup, state: Any) -> Record:
    game = setup.game
    scores = [game.engine.deal_score(state, seat) for seat in range(setup.players)]
    wins = [round(score / WIN, 6) if score % WIN else score // WIN for score in scores]
    return {"end": game.endings[state.end - FINISHED], "wins": wins, **game.notation.result(state)}


def referee(record: Any) -> tuple[Deal, Any]:
    """Plays a record through. Returns it with every seat filled in, and the final state."""
    deal = read_record(record)
    state = deal.start()
    moves = [(state.seat, move) for move in deal.play(state)]
    if state.end == PLAYING:
        raise InputError(
            f"the moves stop before the end: after {plural(len(moves), 'move')}, seat {state.seat} is to play."
        )
    _check_result(record.get("result"), result_of(deal.setup, state))
    return Deal(deal.setup, deal.deck, deal.opener, moves, deal.notes), state


def _check_result(stated: object, actual: Record) -> None:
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
            isinstance(given, int | float) and true - WINS_TOLERANCE <= given <= true + WINS_TOLERANCE
            for given, true in zip(stated, actual, strict=True)
        )
    )


def read_record(record: object) -> Deal:
    if not isinstance(record, dict):
        raise InputError(f"a record is a JSON object, not {brief(record)}.")
    version = _need(record, "format", int)
    if version != FORMAT:
        advice = "Upgrade simcards to read it." if version > FORMAT else f"It should be {FORMAT}."
        raise InputError(f"the record has format {version}, and this simcards reads format {FORMAT}. {advice}")
    hands = [_read_cards(hand, f"seat {seat}'s hand") for seat, hand in enumerate(_need(record, "hands", list))]
    rules = _need(record, "rules", dict) if record.get("rules") is not None else {}
    setup = _setup(_need(record, "game", str), len(hands), json.dumps(rules))
    opener = _need(record, "opener", int) if record.get("opener") is not None else 0
    if opener not in range(setup.players):
        raise InputError(f"the opener must be a seat from 0 to {setup.players - 1}, not {opener}.")
    deck = _whole_deck(setup, hands, _read_cards(_need(record, "stock", list), "the stock"))
    moves = [_read_move(move, number) for number, move in enumerate(_need(record, "moves", list), 1)]
    return Deal(setup, deck, opener, moves, _read_notes(setup, record))


def _read_notes(setup: Setup, record: Record) -> Record:
    """The simulator's own keys. Another program may mean something else by them, so odd values are ignored."""
    notes = {key: record[key] for key in ("seed", "number") if type(record.get(key)) is int}
    policies = record.get("policies")
    if isinstance(policies, list) and len(policies) == setup.players:
        notes["policies"] = list(map(str, policies))
    if record.get("match_score") is not None:
        state = setup.new_state()
        setup.game.notation.restore_standing(state, record)
        notes |= setup.game.notation.standing(setup, state)
    return notes


@functools.lru_cache(maxsize=64)
def _setup(game: str, players: int, rules: str) -> Setup:
    return find_game(game).setup(players, json.loads(rules))


def _need(record: Record, key: str, kind: type) -> Any:
    if key not in record:
        raise InputError(f'"{key}" is missing.')
    if type(record[key]) is not kind:
        wanted = {int: "a whole number", str: "text", list: "a list", dict: "an object"}[kind]
        raise InputError(f'"{key}" must be {wanted}, not {brief(record[key])}.')
    return record[key]


def _read_cards(names: object, place: str) -> list[int]:
    if not isinstance(names, list):
        raise InputError(f'{place} must be a list of cards such as ["2C", "10H"], not {brief(names)}.')
    try:
        return [cards.parse_card(str(name)) for name in names]
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _read_move(move: object, number: int) -> tuple[int | None, int]:
    if not isinstance(move, dict) or "cards" not in move or type(move.get("seat") or 0) is not int:
        raise InputError(f'move {number} must look like {{"seat": 0, "cards": ["2C"]}}, not {brief(move)}.')
    played = cards.NONE
    for card in _read_cards(move["cards"], f"move {number}"):
        if played & card:
            raise InputError(f"move {number} has {cards.show(card)} twice.")
        played |= card
    return move.get("seat"), played


def _whole_deck(setup: Setup, hands: list[list[int]], stock: list[int]) -> list[int]:
    deck = [card for part in (*hands, stock) for card in part]
    pack, size = setup.game.notation.pack(setup), setup.game.notation.hand_size(setup)
    seen = doubled = cards.NONE
    for card in deck:
        seen, doubled = seen | card, doubled | seen & card
    flaws = {"doubled": doubled, "missing": pack & ~seen, "not in this game's pack": seen & ~pack}
    if any(flaws.values()):
        found = "; ".join(f"{cards.show(flawed)} {flaw}" for flaw, flawed in flaws.items() if flawed)
        raise InputError(f"the hands and the stock must have each card once: {found}.")
    for seat, hand in enumerate(hands):
        if len(hand) != size:
            raise InputError(f"seat {seat} is dealt {plural(len(hand), 'card')}, and the rules deal {size}.")
    return deck
