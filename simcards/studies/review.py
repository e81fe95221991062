"""Setting each move of recorded games against the best that the search finds from the mover's view."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from simcards import cards
from simcards.compiling.compiler import Entry, compile_entry
from simcards.core import kernel
from simcards.core.game import WIN, Game
from simcards.core.streams import Rng, derive, game_key
from simcards.errors import InputError
from simcards.results import wording
from simcards.results.findings import Findings, Row, grouped
from simcards.runner.program import kernel_snapshot, state_class, words_of
from simcards.search.appraisal import Appraisal
from simcards.stats.estimate import interval_of_draws
from simcards.studies.study import rules_in_words
from simcards.table.records import Deal
from simcards.text import plural

MAX_RECORDS = 2_000
MAX_PLAYOUTS = 1_000_000
_METHOD = (
    "A chance is the mover's share of playouts won, over deals that fit the mover's view; it assumes the search's "
    "quick play from then on. The best move is chosen on one set of deals and measured on another, so a cost can be "
    "negative. Intervals are 95% and cover sampling only."
)


@functools.cache
def _compile_appraiser(game: Game) -> Entry:
    snapshot = kernel_snapshot(game, kernel.appraise_move, appraise=game.appraise)
    return compile_entry(snapshot, (state_class(game), Rng, int, int, Appraisal), f"the {game.title} reviewer")


def take_records(refereed: Iterator[tuple[int, Deal, Any]]) -> list[tuple[int, Deal]]:
    records = []
    for line, deal, _ in refereed:
        records.append((line, deal))
        if len(records) > MAX_RECORDS:
            raise InputError(f"review is limited to {MAX_RECORDS:,} records at a time. Split the file.")
    return records


def review_deal(record: int, line: int, deal: Deal, seat: int | None, playouts: int, seed: int) -> list[Row]:
    appraiser, state = _compile_appraiser(deal.setup.game), deal.start()
    policies = deal.notes.get("policies", [""] * deal.setup.players)
    moves = []
    for number, move in enumerate(deal.play(state), 1):
        if seat in (None, state.seat):
            rng, found = words_of(Rng(_counter=derive(game_key(seed, 0), number))), words_of(Appraisal())
            appraiser(words_of(state), rng, move, playouts, found)
            place = {"record": record, "line": line, "move": number, "seat": state.seat, "policy": policies[state.seat]}
            held = {"hand": cards.show(state.hands[state.seat]), "played": cards.show(move) or "none"}
            moves.append(
                {**deal.setup.columns, **place, **held, **_appraisal_columns(Appraisal.unpack(found.tolist()))}
            )
    return moves


def _appraisal_columns(found: Appraisal) -> Row:
    scale = WIN * found.samples
    cost = (found.best_total - found.played_total) / scale
    low, high = (
        (cost, cost)
        if found.exact
        else interval_of_draws(cost, found.squared_differences / (WIN * scale), found.samples)
    )
    return {
        "chance": found.played_total / scale,
        "best": cards.show(found.best) or "none",
        "best_chance": found.best_total / scale,
        "cost": cost,
        "ci_low": low,
        "ci_high": high,
        "exact": bool(found.exact),
    }


def review_findings(
    records: Sequence[tuple[int, Deal]], moves: list[Row], top: int, seed: int, command: str, partial: bool
) -> Findings:
    costly = sorted((row for row in moves if row["ci_low"] > 0), key=lambda row: -row["cost"])
    lead = f"None of {plural(len(moves), 'move')} was clearly worse than the best one found."
    if costly:
        worst = costly[0]
        lead = (
            f"{len(costly):,} of {plural(len(moves), 'move')} looked worse than the best one found. The costliest is "
            f"move {worst['move']} on line {worst['line']}: seat {worst['seat']} played {worst['played']} for a "
            f"{wording.percent(worst['chance'], 0)} chance, where {worst['best']} gave "
            f"{wording.percent(worst['best_chance'], 0)}."
        )
    return Findings(
        study="review",
        title=f"A review of {plural(len(records), 'recorded deal')}",
        seed=seed,
        games=len(grouped(moves, "record")),
        command=command,
        tables={"moves": moves, "costliest": costly[:top]},
        lead=lead,
        method=[_METHOD],
        rules=rules_in_words(deal.setup for _, deal in records),
        partial=partial,
    )
