"""A deal in words, move by move."""

from collections.abc import Iterator, Sequence

from simcards.core.audience import Audience
from simcards.core.game import BaseState, Setup
from simcards.table.records import Deal, Move, Outcome
from simcards.text import listed, one_line


def tell_deal(
    deal: Deal, states: Sequence[BaseState], moves: Sequence[Move], outcome: Outcome | None, audience: Audience
) -> str:
    """Returns a deal's story as the audience saw it. `states` has the one before each move, and then the last."""
    notation = deal.setup.game.notation
    lines = [*_tell_start(deal, audience), *notation.tell_deal(states[0], audience), ""]
    for index, move in enumerate(moves):
        first, *rest = notation.tell_move(states[index], move.cards, states[index + 1], audience)
        if audience.seat is None:
            rest = [f"Because: {move.sentence}."] * bool(move.sentence) + rest
            lines += [f"{index + 1:>3}. {first}", *(f"     {line}" for line in rest)]
        else:  # numbers would give away a move that can't be seen, and a sentence a hand
            lines += [first, *rest]
    if outcome:
        lines += ["", f"Result: {describe_outcome(outcome)}."]
    return "\n".join(lines).rstrip()


def describe_outcome(outcome: Outcome) -> str:
    """Returns words such as "finished; wins 1 0"."""
    return "; ".join(
        value if isinstance(value, str) else f"{name} {_numbers(value)}" for name, value in outcome.items()
    )


def tell_match_end(setup: Setup, settled: BaseState, wins: Sequence[float]) -> str:
    """Returns the sentences that say who won a match, and by what score."""
    winners = [seat for seat, share in enumerate(wins) if share]
    seats = f"seats {listed(winners)}" if len(winners) > 1 else f"seat {winners[0]}"
    totals = setup.game.matches and setup.game.matches.match_score(settled)
    return f"The match is {'won' if 1 in wins else 'shared'} by {seats}. Final score by seat: {_numbers(totals or ())}."


def _tell_start(deal: Deal, audience: Audience) -> Iterator[str]:
    setup, sees_all = deal.setup, audience.seat is None
    heading = f"{setup.game.title}, {setup.players} players, {setup.rules_label}."
    if not sees_all:  # the seed would give every card away
        yield f"{heading} As seat {audience.seat} saw it."
    else:
        yield f"{heading} Seed {deal.seed}, {name_deal(deal)}." if name_deal(deal) else heading
    for seat, hand in enumerate(deal.hands):
        name = f" ({one_line(deal.policies[seat])})" if deal.policies else ""
        yield f"Seat {seat}{name}: {audience.held(seat, hand)}"
    if sees_all:
        yield f"Undealt, top first: {' '.join(map(audience.show, deal.stock))}"
    if deal.match_score:
        yield f"Match score by seat: {_numbers(deal.match_score)}."


def name_deal(deal: Deal) -> str:
    """Returns words such as "match 0, deal 3", or nothing for a deal that the simulator didn't make."""
    if deal.seed is None or deal.number is None:
        return ""
    if deal.match_score and deal.deals_played is not None:
        return f"match {deal.number}, deal {deal.deals_played + 1}"
    return f"deal {deal.number}"


def _numbers(values: Sequence[float]) -> str:
    return " ".join(f"{round(value, 3):g}" for value in values)
