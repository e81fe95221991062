"""Sedma in records and in words."""

from collections.abc import Iterator

from simcards import cards
from simcards.core.audience import Audience, name_cards
from simcards.core.game import PLAYING, UNUSUAL, Setup
from simcards.games.sedma import engine, scoring
from simcards.games.sedma.engine import Fault
from simcards.games.sedma.rules import HAND_SIZE, SEVENS, encode, leaving_out, pack_for
from simcards.games.sedma.state import REMEMBERED, State, recall
from simcards.games.sedma.view import CARD_FIELDS, View


def pack(setup: Setup, dealt: int) -> int:
    return pack_for(setup.players, leaving_out(encode(setup), dealt))


def hand_size(setup: Setup) -> int:
    return HAND_SIZE


def read_deck(state: State) -> list[int]:
    return state.deck[: state.deck_size]


def write_deck(state: State, deck: list[int]) -> None:
    state.deck, state.rules = deck, leaving_out(state.rules, sum(deck))


def explain(state: State, move: int, owner: str | None = None) -> str:
    owner = owner or f"seat {state.seat}'s"
    match Fault(engine.fault(state, move)):
        case Fault.NOT_HELD:
            return f"{cards.show(move & ~state.hands[state.seat])} is not in {owner} hand"
        case Fault.SEVERAL_CARDS:
            return f"a move is one card, not {cards.count(move)}"
        case Fault.MUST_PLAY:
            return "a card must be played: only the leader may stop, and only after a full round"
        case Fault.DOES_NOT_TAKE:
            return f"{cards.show(move)} doesn't take: the leader continues only with the led rank or a seven"


def write_view(view: View) -> dict[str, object]:
    """Returns the view for a program. `order` is spelled out, since its integers are too large for JavaScript."""
    orders = [
        [cards.show(recall(order, back)) for back in reversed(range(min(cards.count(played), REMEMBERED)))]
        for order, played in zip(view.order, view.played, strict=True)
    ]
    before_trick = cards.count(view.hand | view.played[view.seat] & view.trick)  # the same for every seat
    sizes = [before_trick - cards.count(played & view.trick) for played in view.played[: view.players]]
    return name_cards(view._asdict(), CARD_FIELDS) | {
        "order": orders,
        "hand_sizes": sizes + [0] * (len(view.played) - view.players),
        "left_out": cards.names(pack_for(4, view.rules) & ~pack_for(view.players, view.rules)),
    }


def tell_deal(state: State, audience: Audience) -> Iterator[str]:
    if state.rules.pairs:
        yield "Seats 0 and 2 play against seats 1 and 3."
    if state.rules.open_partners:
        yield "Partners see each other's hands."


def tell_move(before: State, move: int, after: State, audience: Audience) -> Iterator[str]:
    show = audience.show
    if not before.trick:
        deed = f"leads {show(move)}"
    elif engine.can_stop(before):
        deed = f"continues with {show(move)}" if move else "stops"
    else:
        deed = f"takes with {show(move)}" if move & (before.led | SEVENS) else f"plays {show(move)}"
    hand = before.hands[before.seat] ^ move
    if move or audience.sees(before.seat):  # to others, a stop looks like having no card to continue with
        is_told = hand and audience.hears_hands and audience.sees(before.seat)
        yield f"Seat {before.seat} {deed}." + (f" Hand: {show(hand)}" if is_told else "")
    if after.end == UNUSUAL:
        yield f"Seat {before.seat} burns the deal with {show(cards.rank_of(move))}."
    elif not after.trick:
        gain = sum(after.points) - sum(before.points)
        trick = "trick" if after.end == PLAYING else "last trick"
        score = "-".join(map(str, after.points[: scoring.sides(after)]))
        yield f"Seat {after.holder} wins the {trick}, {show(before.trick | move)}, for {gain} points. Score: {score}."
        drawn = [(seat, after.hands[seat] & ~before.hands[seat]) for seat in _clockwise(after, after.holder)]
        if after.drawn > before.drawn:
            draws = ", ".join(f"seat {seat} {audience.held(seat, new)}" for seat, new in drawn)
            yield f"Draws: {draws} (stock {after.deck_size - after.drawn})."


def _clockwise(state: State, first: int) -> list[int]:
    return [(first + step) % state.players for step in range(state.players)]
