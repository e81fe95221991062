"""Picking out the edits that are worth playing, from the rows that `ai.scouting` writes."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from simcards import jit
from simcards.ai import scouting
from simcards.ai.obeying import CLAUSE_SIZE, NOT_NOW, clause_words
from simcards.ai.scouting import GAIN, HELD, ONE_TURN_IN, PROBED, ROW_SIZE, Survey
from simcards.commands.tips.edits import Edit, Editor, Sentences, charge
from simcards.core.game import WIN, Setup, SomeGame
from simcards.core.turns import Lineup, specialised
from simcards.games import measures_of
from simcards.jit.entries import Entry, words_of
from simcards.jit.structs import Words
from simcards.players.compiled import CompiledPlayer
from simcards.players.entrant import Entrant
from simcards.players.hosting import Seats
from simcards.run.executors import map_in_order
from simcards.run.plan import among, turned

Rows = NDArray[np.int64]

_GAMES_A_TASK, _ROWS_A_GAME = 2_000, 40
_MOST_GAMES = 400_000  # whose rows fit in memory
# The standard errors by which a gain is marked down, by the number of conditions. Luck has more pairs to choose among.
_DOUBT = (1, 2, 3)
_FIRST_CONDITIONS = 3  # of each probe, for which a second is looked for


def can_scout(*entrants: Entrant) -> bool:
    """Returns whether these players may play in this process, as scouting needs."""
    return all(each.is_built_in for each in entrants)


def survey(
    setup: Setup,
    player: Entrant,
    field: Entrant,
    probes: dict[Edit, Entrant],
    editor: Editor,
    games: int,
    seed: int,
    threads: int,
) -> tuple[Rows, int]:
    """Returns the rows of about so many games, and how many were played."""
    seating = among(setup, player, field)
    seats = Seats(setup, [turned(seating, seat) for seat in range(setup.players)], [Lineup()] * setup.players)
    probing = [CompiledPlayer(setup.game, each) for each in probes.values()]
    obeyed = [
        clause_words(edit.added.action, not edit.added.is_always) if edit.added else [NOT_NOW] * CLAUSE_SIZE
        for edit in probes
    ]
    table = np.array(
        [[*words, each.address, each.parameters_address] for words, each in zip(obeyed, probing, strict=True)]
    )
    conditions, entry = np.array(list(map(clause_words, editor.conditions))), _compile(setup.game)

    def play(first: int) -> tuple[Rows, int]:
        rows = np.zeros((_GAMES_A_TASK * _ROWS_A_GAME, ROW_SIZE), np.int64)
        job = words_of(
            Survey(
                seed=seed,
                number=first,
                end=min(first + _GAMES_A_TASK, games),
                probes=len(table),
                probes_address=table.ctypes.data,
                conditions=len(conditions),
                conditions_address=conditions.ctypes.data,
                room=len(rows),
            )
        )
        entry(words_of(setup.new_state()), job, seats.lineups, rows)
        reached = Survey.unpack(job)
        return rows[: reached.rows].copy(), reached.number - first

    tasks = (functools.partial(play, first) for first in range(0, min(games, _MOST_GAMES), _GAMES_A_TASK))
    found, played = zip(*map_in_order(tasks, threads), strict=True)
    return np.concatenate(found), sum(played)


def likely_edits(rows: Rows, games: int, probes: Sequence[Edit], editor: Editor, sentences: Sentences) -> list[Edit]:
    """Returns the best few edits of each probe, from the likeliest to gain to the least likely."""
    held = _bits(rows[:, HELD:PROBED], len(editor.conditions))
    gains = rows[:, GAIN] * ONE_TURN_IN / (WIN * max(games, 1))
    scores: dict[Edit, float] = {}
    for index, probe in enumerate(probes):
        is_its = rows[:, PROBED + index // 64] >> index % 64 & 1 == 1
        for gain, chosen in _best_conditions(gains[is_its], held[is_its]):
            if edit := editor.conditioned(probe, [editor.conditions[each] for each in chosen]):
                scores[edit] = gain - charge(edit.applied(sentences))
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _best_conditions(gains: NDArray[np.float64], held: NDArray[np.bool_]) -> Iterator[tuple[float, list[int]]]:
    """Yields the marked-down gain with no condition, with each of the best few, and with the best second for those."""
    if not len(gains):
        return
    yield float(gains.sum() - _DOUBT[0] * np.sqrt(gains @ gains)), []
    singles = _marked_down(gains, held, _DOUBT[1])
    for first in np.argsort(-singles, kind="stable")[:_FIRST_CONDITIONS]:
        yield float(singles[first]), [int(first)]
        pairs = _marked_down(gains[held[:, first]], held[held[:, first]], _DOUBT[2])
        yield float(pairs.max()), [int(first), int(pairs.argmax())]


def _marked_down(gains: NDArray[np.float64], held: NDArray[np.bool_], errors: int) -> NDArray[np.float64]:
    """Returns each condition's total less so many standard errors. Rounding keeps ties the same on any machine."""
    totals, squares = np.stack([gains, gains**2]) @ held
    return np.where(squares > 0, np.round(totals - errors * np.sqrt(squares), 9), -1)


def _bits(words: Rows, count: int) -> NDArray[np.bool_]:
    return np.unpackbits(words.astype("<i8").view(np.uint8), axis=1, count=count, bitorder="little").view(bool)


@functools.cache
def _compile(game: SomeGame) -> Entry:
    snapshot = specialised(scouting.scout_games, game, measures=measures_of(game))
    return jit.compile_entry(snapshot, (game.state_class, Survey, Words, Words), f"the {game.title} scout")
