"""One round of the search for sentences, which is successive halving over edits of the list so far."""

import itertools
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from simcards.commands.effects import effects_plan
from simcards.commands.tips import scout
from simcards.commands.tips.edits import Edit, Editor, Sentences, charge
from simcards.core.estimate import Estimate, mean
from simcards.core.game import Setup
from simcards.core.streams import MAX_SEED, derive
from simcards.players.entrant import Entrant
from simcards.players.strategy import obeying
from simcards.run.pace import expected_seconds
from simcards.run.plan import among
from simcards.run.run import Run

# These are for the usual effort.
_ROUNDS, _EDITS = 12, 140
_SCOUTED_GAMES, _GAMES_A_SCOUTED = 30_000, 18  # and about how many plain games one of them costs
_SCREENING = ((1_500, 24), (8_000, 6))  # each stage's games against the first field, and how many edits go on
_FINAL_GAMES = 10_000  # against each field
MOST_ADOPTED = 4  # edits in one round
_SECONDS = 175  # of one core, by the declared costs
_OBEYING_SECONDS = 5e-6  # in one game


class Effort(NamedTuple):
    """How long the search is. More effort buys more games above all, since the later gains are small."""

    rounds: int
    games_factor: float

    @classmethod
    def scaled(cls, scale: float) -> Self:
        rounds = max(round(_ROUNDS * scale ** (1 / 3)), 3)
        return cls(rounds, scale * _ROUNDS / rounds)

    def games(self, usual: int, number: int) -> int:
        """Returns a stage's games in the round of this number. Early rounds need fewer, since their gains are large."""
        return max(round(usual * self.games_factor * (0.25 + 1.5 * number / self.rounds)), 12)


@dataclass(frozen=True)
class Search:
    """All that stays the same from round to round."""

    setups: Sequence[Setup]
    base: Entrant
    fields: Sequence[Entrant]
    editor: Editor
    most_sentences: int
    seed: int

    def effort(self, times: float) -> Effort:
        """Returns so many times the effort that takes about two minutes. No stopwatch has a say in it."""

        def seconds_a_game(fields: Sequence[Entrant]) -> float:
            plans = [effects_plan(setup, [self.base], fields, 1_200, self.seed) for setup in self.setups]
            return expected_seconds(plans, timed=False) / 1_200 + _OBEYING_SECONDS * len(plans) * len(fields)

        played = [_EDITS, *(kept for _, kept in _SCREENING)]
        screening = sum(edits * games for edits, (games, _) in zip(played, _SCREENING, strict=False))
        screening += _SCOUTED_GAMES * _GAMES_A_SCOUTED
        final = (played[-1] + MOST_ADOPTED + self.most_sentences / 2) * _FINAL_GAMES
        seconds = screening * seconds_a_game(self.fields[:1]) + final * seconds_a_game(self.fields)
        return Effort.scaled(times * _SECONDS / (_ROUNDS * seconds))

    def entrant(self, sentences: Sentences, name: str) -> Entrant:
        """Returns the base under these sentences."""
        return self.base.playing(obeying(self.base.policy, sentences, name)) if sentences else self.base


class Round:
    """One attempt to improve a list. Each of its stages has deals of its own."""

    def __init__(self, search: Search, effort: Effort, number: int, run: Run) -> None:
        self._search, self._effort, self._number, self._run = search, effort, number, run
        key = derive(search.seed, number + 1)
        self._luck = random.Random(key)
        self._seeds = (derive(key, stage) & MAX_SEED for stage in itertools.count())
        self.games = 0
        self.promising: list[Edit] = []  # the edits that are worth trying again in the next round

    def improved(self, sentences: Sentences, promising: Sequence[Edit]) -> Sentences:
        """Returns the list with the edits that gain more than they are charged, which may be none."""
        search = self._search
        edits = search.editor.propose(sentences, [*self._scouted(sentences), *promising], _EDITS, self._luck)
        for games, kept in _SCREENING:
            self.promising = edits  # in the end, those that reached the last of these stages
            edits = _varied(self._ranked(sentences, edits, games, search.fields[:1]), kept, 2)
        finalists = _varied(self._ranked(sentences, edits, _FINAL_GAMES, search.fields), MOST_ADOPTED, 1)
        stacks = list(itertools.accumulate(finalists, lambda so_far, edit: edit.applied(so_far), initial=sentences))
        best = self._best(stacks)
        return self._pruned(best, is_last=self._number + 1 == self._effort.rounds)

    def _scouted(self, sentences: Sentences) -> list[Edit]:
        """Returns the edits that look best from single moves, against the first field."""
        search, editor = self._search, self._search.editor
        field, probes = search.fields[0], editor.probes(sentences)
        if not scout.can_scout(search.base, field):
            return []
        player, games = search.entrant(sentences, "the player"), self._effort.games(_SCOUTED_GAMES, self._number)
        probing = {each: search.entrant(each.applied(sentences), "a probe") for each in probes}
        surveys = [
            scout.survey(setup, player, field, probing, editor, games, next(self._seeds), self._run.jobs)
            for setup in search.setups
        ]
        rows, played = np.concatenate([rows for rows, _ in surveys]), sum(games for _, games in surveys)
        self.games += played
        return _varied(scout.likely_edits(rows, played, probes, editor, sentences), _EDITS // 2, 4)

    def _ranked(self, sentences: Sentences, edits: Sequence[Edit], games: int, fields: Sequence[Entrant]) -> list[Edit]:
        """Returns the edits from best to worst, without those that lengthen the list and change no result.

        A gain is marked down by half of its standard error, or luck would always favour the edits that change most.
        """
        lists = [edit.applied(sentences) for edit in edits]
        start, *rates = self._win_rates([sentences, *lists], games, fields)
        scores = {
            edit: (gain := rate - start).value - gain.error / 2 - charge(changed)
            for edit, changed, rate in zip(edits, lists, rates, strict=True)
            if rate.value != start.value or charge(changed) < charge(sentences)
        }
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def _best(self, lists: Sequence[Sentences]) -> Sentences:
        rates = self._win_rates(lists, _FINAL_GAMES, self._search.fields)
        return max(zip(lists, rates, strict=True), key=lambda pair: pair[1].value - charge(pair[0]))[0]

    def _pruned(self, sentences: Sentences, is_last: bool) -> Sentences:
        """Drops the weakest sentences of a list that is too long, and in the last round any that don't pay."""
        while (is_too_long := len(sentences) > self._search.most_sentences) or (is_last and sentences):
            shorter = [Edit(each, None).applied(sentences) for each in sentences]
            best = self._best(shorter if is_too_long else [sentences, *shorter])
            if best == sentences:
                break
            sentences = best
        return sentences

    def _win_rates(self, lists: Sequence[Sentences], usual_games: int, fields: Sequence[Entrant]) -> list[Estimate]:
        """Returns each list's mean over the table sizes and these fields, on the same new deals."""
        search, seed, games = self._search, next(self._seeds), self._effort.games(usual_games, self._number)
        entrants = [search.entrant(each, f"{search.base.label} with list {index}") for index, each in enumerate(lists)]
        tallies = self._run.play_whole(
            [effects_plan(each, entrants, [field], games, seed) for each in search.setups for field in fields]
        )
        self.games += sum(tally.games for tally in tallies)
        tables = list(zip(tallies, itertools.cycle(fields)))
        return [
            mean([tally.win_rate(among(tally.plan.setup, entrant, field)) for tally, field in tables])
            for entrant in entrants
        ]


def _varied(edits: Sequence[Edit], count: int, most_alike: int) -> list[Edit]:
    """Returns the first so many edits, with only a few of each topic, lest one good action crowd the others out."""
    seen: Counter[object] = Counter()
    kept = []
    for edit in edits:
        seen[edit.topic] += 1
        if seen[edit.topic] <= most_alike:
            kept.append(edit)
    return kept[:count]
