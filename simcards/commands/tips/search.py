"""One round of the search for sentences, which is successive halving over edits of the list so far."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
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

Rates = Sequence[Estimate]  # by field

# These are for the usual effort.
_ROUNDS, _EDITS = 12, 140
_SCOUTED_GAMES, _GAMES_A_SCOUTED = 30_000, 18  # and about how many plain games one of them costs
_SCREENING = ((1_500, 24), (8_000, 6))  # each stage's games against one field, and how many edits go on
_FINAL_GAMES = 10_000  # against each field
MOST_ADOPTED = 4  # edits in one round
_SECONDS = 230  # of one core, by the declared costs
_OBEYING_SECONDS = 5e-6  # in one game


class Effort(NamedTuple):
    """How long the search is. More effort buys more games above all, since the later gains are small."""

    rounds: int
    games_factor: float

    @classmethod
    def scaled(cls, scale: float) -> Self:
        rounds = max(round(_ROUNDS * scale ** (1 / 3)), 3)
        return cls(rounds, scale * _ROUNDS / rounds)

    def games(self, usual: float, number: int) -> int:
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
        played = [_EDITS, *(kept for _, kept in _SCREENING)]
        screening = sum(edits * games for edits, (games, _) in zip(played, _SCREENING, strict=False))
        screening += _SCOUTED_GAMES * _GAMES_A_SCOUTED
        final = (played[-1] + MOST_ADOPTED + self.most_sentences / 2) * _FINAL_GAMES
        seconds = sum(
            (screening * self.screening_share(field) / len(self.fields) + final) * self._seconds_a_game(field)
            for field in self.fields
        )
        return Effort.scaled(times * _SECONDS / (_ROUNDS * seconds))

    def screening_share(self, field: Entrant) -> float:
        """Returns the share of the usual games that screening plays against a field. A slow one gets fewer."""
        return math.sqrt(min(map(self._seconds_a_game, self.fields)) / self._seconds_a_game(field))

    def _seconds_a_game(self, field: Entrant) -> float:
        plans = [effects_plan(setup, [self.base], [field], 1_200, self.seed) for setup in self.setups]
        return expected_seconds(plans, timed=False) / 1_200 + _OBEYING_SECONDS * len(plans)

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
        self._field = search.fields[number % len(search.fields)]  # they take turns to be screened against
        self._share = search.screening_share(self._field)
        self.games = 0
        self.promising: list[Edit] = []  # the edits that are worth trying again in the next round

    def improved(self, sentences: Sentences, promising: Sequence[Edit]) -> Sentences:
        """Returns the list with the edits that gain more than they are charged, which may be none."""
        search = self._search
        edits = search.editor.propose(sentences, [*self._scouted(sentences), *promising], _EDITS, self._luck)
        for games, kept in _SCREENING:
            self.promising = edits  # in the end, those that reached the last of these stages
            edits = _varied(self._ranked(sentences, edits, games * self._share, [self._field]), kept, 2)
        finalists = _varied(self._ranked(sentences, edits, _FINAL_GAMES, search.fields), MOST_ADOPTED, 1)
        stacks = list(itertools.accumulate(finalists, lambda so_far, edit: edit.applied(so_far), initial=sentences))
        rates = self._win_rates(stacks, _FINAL_GAMES, search.fields)
        scores = [_worth(rates[0], own).value - charge(stack) for stack, own in zip(stacks, rates, strict=True)]
        return self._pruned(stacks[scores.index(max(scores))], is_last=self._number + 1 == self._effort.rounds)

    def _scouted(self, sentences: Sentences) -> list[Edit]:
        """Returns the edits that look best from single moves."""
        search, editor = self._search, self._search.editor
        field, probes = self._field, editor.probes(sentences)
        if not scout.can_scout(search.base, field):
            return []
        player, games = (
            search.entrant(sentences, "the player"),
            self._effort.games(_SCOUTED_GAMES * self._share, self._number),
        )
        probing = {each: search.entrant(each.applied(sentences), "a probe") for each in probes}
        surveys = [
            scout.survey(setup, player, field, probing, editor, games, next(self._seeds), self._run.jobs)
            for setup in search.setups
        ]
        rows, played = np.concatenate([rows for rows, _ in surveys]), sum(games for _, games in surveys)
        self.games += played
        return _varied(scout.likely_edits(rows, played, probes, editor, sentences), _EDITS // 2, 4)

    def _ranked(
        self, sentences: Sentences, edits: Sequence[Edit], games: float, fields: Sequence[Entrant]
    ) -> list[Edit]:
        """Returns the edits from best to worst, without those that lengthen the list and change no result.

        A gain is marked down by half of its standard error, or luck would always favour the edits that change most.
        """
        lists = [edit.applied(sentences) for edit in edits]
        start, *rates = self._win_rates([sentences, *lists], games, fields)
        scores = {
            edit: (gain := _worth(start, rate)).value - gain.error / 2 - charge(changed)
            for edit, changed, rate in zip(edits, lists, rates, strict=True)
            if [each.value for each in rate] != [each.value for each in start] or charge(changed) < charge(sentences)
        }
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def _pruned(self, sentences: Sentences, is_last: bool) -> Sentences:
        """Drops the weakest sentences of a list that is too long, and in the last round any that don't pay."""
        while (is_too_long := len(sentences) > self._search.most_sentences) or (is_last and sentences):
            shorter = [Edit(each, None).applied(sentences) for each in sentences]
            whole, *rates = self._win_rates([sentences, *shorter], _FINAL_GAMES, self._search.fields)
            worths = [_worth(own, whole).value + charge(each) for each, own in zip(shorter, rates, strict=True)]
            if not is_too_long and min(worths) > charge(sentences):
                break
            sentences = shorter[worths.index(min(worths))]
        return sentences

    def _win_rates(self, lists: Sequence[Sentences], usual_games: float, fields: Sequence[Entrant]) -> list[Rates]:
        """Returns each list's win rates against these fields, as means over the table sizes, on the same new deals."""
        search, seed, games = self._search, next(self._seeds), self._effort.games(usual_games, self._number)
        entrants = [search.entrant(each, f"{search.base.label} with list {index}") for index, each in enumerate(lists)]
        deals = math.ceil(games / fmean(each.sides for each in search.setups))  # a mean needs as many at every size
        tallies = self._run.play_whole(
            [effects_plan(each, entrants, fields, deals * each.sides, seed) for each in search.setups]
        )
        self.games += sum(tally.games for tally in tallies)

        def rate(entrant: Entrant, field: Entrant) -> Estimate:
            return mean([tally.win_rate(among(tally.plan.setup, entrant, field)) for tally in tallies])

        return [[rate(entrant, field) for field in fields] for entrant in entrants]


def _worth(before: Rates, after: Rates) -> Estimate:
    """Returns a change's mean gain, but at most twice its least, so that none is adopted for exploiting one field."""
    gains = [new - old for old, new in zip(before, after, strict=True)]
    least = min(gains, key=lambda gain: gain.value)
    return min(mean(gains), least * 2 if least.value > 0 else least, key=lambda gain: gain.value)


def _varied(edits: Sequence[Edit], count: int, most_alike: int) -> list[Edit]:
    """Returns the first so many edits, with only a few of each topic, lest one good action crowd the others out."""
    seen: Counter[object] = Counter()
    kept = []
    for edit in edits:
        seen[edit.topic] += 1
        if seen[edit.topic] <= most_alike:
            kept.append(edit)
    return kept[:count]
