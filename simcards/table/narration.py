"""A deal in words, move by move."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from simcards import cards
from simcards.core.game import PLAYING, WIN
from simcards.table.records import Deal, result_of
from simcards.text import listed


def narrate(deal: Deal, symbols: bool, index_in_match: int | None = None) -> Iterator[str]:
    setup, notes, state = deal.setup, deal.notes, deal.start()
    notation, show = setup.game.notation, functools.partial(cards.show, symbols=symbols)
    heading = f"{setup.game.title}, {setup.players} players, {setup.rules_text or 'default rules'}."
    if "seed" in notes and "number" in notes:
        place = (
            f"deal {notes['number']}"
            if index_in_match is None
            else f"match {notes['number']}, deal {index_in_match + 1}"
        )
        heading += f" Seed {notes['seed']}, {place}."
    yield heading
    names = [f" ({name})" for name in notes.get("policies", [])]
    size = notation.hand_size(setup)
    for seat in range(setup.players):
        yield f"Seat {seat}{names[seat] if names else ''}: {show(sum(deal.deck[seat * size : (seat + 1) * size]))}"
    yield f"Undealt, top first: {' '.join(map(show, deal.deck[setup.players * size :]))}"
    if "match_score" in notes:
        yield f"Match score by seat: {_numbers(notes['match_score'])}."
    yield from notation.tell_deal(state, show)
    yield ""
    states = [(move, type(state).unpack(state.pack())) for move in deal.play(state)]
    afters = [before for _, before in states[1:]] + [state]
    for number, ((move, before), after) in enumerate(zip(states, afters, strict=False), 1):
        for index, line in enumerate(notation.tell_move(before, move, after, show)):
            yield f"{'' if index else f'{number}.':>4} {line}"
    if state.end != PLAYING:
        yield ""
        yield f"Result: {describe_result(result_of(setup, state))}."


def describe_result(result: dict[str, Any]) -> str:
    by_seat = [f"{name} {_numbers(values)}" for name, values in result.items() if name != "end"]
    return "; ".join([result["end"], *by_seat])


def tell_match_end(deal: Deal, final: Any) -> str:
    game, state = deal.setup.game, type(final).unpack(final.pack())
    game.engine.settle(state)
    scores = [game.engine.score(state, seat) for seat in range(deal.setup.players)]
    winners = [seat for seat, score in enumerate(scores) if score]
    outcome = f"{'won' if WIN in scores else 'shared'} by seat{'s' * (len(winners) > 1)} {listed(winners)}"
    totals = game.notation.standing(deal.setup, state)["match_score"]
    return f"The match is {outcome}. Final score by seat: {_numbers(totals)}."


def _numbers(values: Sequence[float]) -> str:
    return " ".join(f"{round(value, 3):g}" for value in values)
