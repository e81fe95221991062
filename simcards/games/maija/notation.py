"""Musta Maija in records and in words."""

from collections.abc import Iterator
from itertools import pairwise

from simcards import cards
from simcards.core.audience import Audience, name_cards
from simcards.core.game import FINISHED, PLAYING, Setup
from simcards.errors import InputError
from simcards.games.maija import engine
from simcards.games.maija.engine import Fault, State
from simcards.games.maija.rules import MAIJA, STALEMATE_AFTER, AttackLimit, Trump
from simcards.games.maija.view import CARD_FIELDS, View
from simcards.text import listed, plural


def pack(setup: Setup, dealt: int) -> int:
    return cards.ALL


def hand_size(setup: Setup) -> int:
    return int(setup.rules["hand"])


def read_deck(state: State) -> list[int]:
    return [more ^ fewer for fewer, more in pairwise(state.top)]


def write_deck(state: State, deck: list[int]) -> None:
    if state.rules.trump == Trump.TURNED and deck[-1] & cards.SPADES:
        raise InputError(f"the stock's last card is the trump card, and can't be a spade: {cards.show(deck[-1])}.")
    if state.rules.maija_dealt and MAIJA not in deck[: state.players * state.rules.hand]:
        raise InputError("QS is in the stock, but under maija_dealt a player must hold her.")
    state.top = [*deck, cards.NONE]
    engine.stack(state.top)


def explain(state: State, move: int, owner: str | None = None) -> str:
    owner = owner or f"seat {state.seat}'s"
    show, suit = cards.show, cards.suit_of(state.table)
    beaten, beaters = move & state.table, move & ~state.table
    match Fault(engine.fault(state, move)):
        case Fault.NOT_HELD:
            where = "neither on the table nor in" if state.table else "not in"
            return f"{show(beaters & ~state.hands[state.seat])} is {where} {owner} hand"
        case Fault.EMPTY_ATTACK:
            return "an attack needs at least one card"
        case Fault.MIXED_SUITS:
            odd = move & ~cards.suit_of(move)
            return f"an attack is of one suit, and {show(odd)} is not the suit of {show(cards.lowest(move))}"
        case Fault.OVER_LIMIT:
            by_hand = f"at most {state.rules.hand}, and " if state.rules.attack_limit == AttackLimit.HAND else ""
            limit = plural(engine.attack_limit(state), "card")
            return f"the attack limit here is {limit}: {by_hand}no more than the defender holds"
        case Fault.MAIJA_IN_DEFENCE:
            return "QS is Maija, who beats nothing and whom nothing beats"
        case Fault.UNPAIRED:
            return (
                f"a defence is the beaten cards ({show(beaten) or 'none'}) together with one beater for each "
                f"({show(beaters) or 'none'})"
            )
        case Fault.WRONG_SUIT:
            return f"{show(beaters & ~(suit | state.trumps))} can't beat {show(beaten)}: neither its suit nor a trump"
        case Fault.TOO_LOW:
            low, high = next(pair for pair in pairs(state.table, move) if pair[1] < pair[0])
            return f"{show(high)} can't beat {show(low)}: a card of the same suit must be higher"


def pairs(table: int, move: int) -> Iterator[tuple[int, int]]:
    """Returns each beaten card with its beater. Those of the suit go on the lowest cards, and trumps on the rest."""
    beaters, suit = move & ~table, cards.suit_of(table)
    return zip(cards.each(move & table), [*cards.each(beaters & suit), *cards.each(beaters & ~suit)], strict=True)


def write_view(view: View) -> dict[str, object]:
    return name_cards(view._asdict(), CARD_FIELDS)


def tell_deal(state: State, audience: Audience) -> Iterator[str]:
    if state.rules.open_maija and audience.seat is not None:
        yield from (f"Seat {seat} holds Maija." for seat in range(state.players) if state.hands[seat] & MAIJA)
    if state.trump_card:
        yield f"{audience.show(state.trump_card)} is turned: {cards.SUIT_NAMES[state.trumps]} are trumps."
    elif state.rules.trump != Trump.MARRIAGE:
        yield f"By agreement, {cards.SUIT_NAMES[state.trumps]} are trumps."
    else:
        yield _tell_marriage(state, audience) if state.trumps else "Nothing is trumps until a marriage is shown."


def _tell_marriage(state: State, audience: Audience) -> str:
    royals = audience.show(state.trumps & engine.ROYALS)
    return f"Seat {state.seat} shows {royals}: {cards.SUIT_NAMES[state.trumps]} are trumps."


def tell_move(before: State, move: int, after: State, audience: Audience) -> Iterator[str]:
    seat, show = before.seat, audience.show
    if before.table:
        beats = ", ".join(f"{show(low)} with {show(high)}" for low, high in pairs(before.table, move))
        deeds = [f"beats {beats}"] if beats else []
        deeds += [f"picks up {show(before.table & ~move)}"] if before.table & ~move else []
    else:
        deeds = [f"attacks seat {before.defender} with {show(move)}"]
    if drawn := after.top[after.drawn] ^ after.top[before.drawn]:
        deeds.append(f"draws {audience.held(seat, drawn, before.public)} (stock {after.drawable - after.drawn})")
    hand = after.hands[seat]
    left = f" Hand: {audience.held(seat, hand, after.public)}" if audience.hears_hands else ""
    yield f"Seat {seat} {listed(deeds)}." + (left if hand else f" Seat {seat} is out.")
    if after.trumps != before.trumps:
        yield _tell_marriage(after, audience)
    if after.end != PLAYING:
        yield _tell_end(after, audience)


def _tell_end(state: State, audience: Audience) -> str:
    holders = [seat for seat in range(state.players) if state.hands[seat]]
    if state.end != FINISHED:
        return f"Stalemate after {STALEMATE_AFTER} idle attacks: seats {listed(holders)} share the loss."
    if not holders:
        return "The last two go out together: everybody wins."
    [loser] = holders
    return f"Seat {loser} is left with {audience.held(loser, state.hands[loser], state.public)}, and loses."
