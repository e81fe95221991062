"""One round of the search for sentences, which is successive halving over edits of the list so far."""

import itertools
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, Self

from simcards.commands.effects import effects_plan
from simcards.commands.tips.edits import Edit, Editor, Sentences, charge
from simcards.core.game import Setup
from simcards.core.streams import MAX_SEED, derive
from simcards.players.entrant import Entrant
from simcards.players.strategy import obeying
from simcards.run.pace import expected_seconds
from simcards.run.plan import Plan, among
from simcards.run.tally import Tally

# At the usual effort. Each stage keeps a share of its edits and gives those more games.
_ROUNDS, _EDITS = 14, 900
_SCREENING = ((400, 150), (1_600, 32), (6_000, 8))  # games against the first field, and how many edits go on
_FINAL_GAMES = 10_000  # against each field
MOST_ADOPTED = 4  # edits in one round
_MOST_EDITS = 3_000  # whose tallies fit in memory
_SECONDS = 260  # of one core by the declared costs, which are high
_OBEYING_SECONDS = 5e-6  # in one game


class Effort(NamedTuple):
    """How long the search is. More effort buys more games above all, since the later gains are small."""

    rounds: int
    edits: int
    games_factor: float

    @classmethod
    def scaled(cls, scale: float) -> Self:
        rounds, edits = max(round(_ROUNDS * scale**0.25), 4), min(max(round(_EDITS * scale**0.25), 100), _MOST_EDITS)
        return cls(rounds, edits, scale * _ROUNDS * _EDITS / (rounds * edits))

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
        final = (played[-1] + MOST_ADOPTED + self.most_sentences / 2) * _FINAL_GAMES
        seconds = screening * seconds_a_game(self.fields[:1]) + final * seconds_a_game(self.fields)
        return Effort.scaled(times * _SECONDS / (_ROUNDS * seconds))

    def entrant(self, sentences: Sentences, name: str) -> Entrant:
        """Returns the base under these sentences."""
        return self.base.playing(obeying(self.base.policy, sentences, name)) if sentences else self.base


class Round:
    """One attempt to improve a list. Each of its stages has deals of its own."""

    def __init__(self, search: Search, effort: Effort, number: int, play: Callable[[list[Plan]], list[Tally]]) -> None:
        self._search, self._effort, self._number, self._play = search, effort, number, play
        key = derive(search.seed, number + 1)
        self._luck = random.Random(key)
        self._seeds = (derive(key, stage) & MAX_SEED for stage in itertools.count())
        self.games = 0
        self.promising: list[Edit] = []  # the edits that are worth trying again in the next round

    def improved(self, sentences: Sentences, promising: Sequence[Edit]) -> Sentences:
        """Returns the list with the edits that gain more than they are charged, which may be none."""
        search, effort = self._search, self._effort
        edits = search.editor.propose(sentences, promising, effort.edits, self._luck)
        for stage, (games, kept) in enumerate(_SCREENING, 1):
            is_last = stage == len(_SCREENING)
            self.promising = edits  # in the end, those that reached the last of these stages
            room = kept if is_last else max(kept * effort.edits // _EDITS, _SCREENING[-1][1])
            edits = _varied(self._ranked(sentences, edits, games, search.fields[:1]), room, max(room // 8, 2))
        finalists = _varied(self._ranked(sentences, edits, _FINAL_GAMES, search.fields), MOST_ADOPTED, 1)
        stacks = list(itertools.accumulate(finalists, lambda so_far, edit: edit.applied(so_far), initial=sentences))
        best = self._best(stacks)
        return self._pruned(best, is_last=self._number + 1 == effort.rounds)

    def _ranked(self, sentences: Sentences, edits: Sequence[Edit], games: int, fields: Sequence[Entrant]) -> list[Edit]:
        """Returns the edits from best to worst, without those that lengthen the list and change no result."""
        lists = [edit.applied(sentences) for edit in edits]
        start, *rates = self._win_rates([sentences, *lists], games, fields)
        scores = {
            edit: rate - charge(changed)
            for edit, changed, rate in zip(edits, lists, rates, strict=True)
            if rate != start or charge(changed) < charge(sentences)
        }
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def _best(self, lists: Sequence[Sentences]) -> Sentences:
        rates = self._win_rates(lists, _FINAL_GAMES, self._search.fields)
        return max(zip(lists, rates, strict=True), key=lambda pair: pair[1] - charge(pair[0]))[0]

    def _pruned(self, sentences: Sentences, is_last: bool) -> Sentences:
        """Drops the weakest sentences of a list that is too long, and in the last round any that don't pay."""
        while (is_too_long := len(sentences) > self._search.most_sentences) or (is_last and sentences):
            shorter = [Edit(each, None).applied(sentences) for each in sentences]
            best = self._best(shorter if is_too_long else [sentences, *shorter])
            if best == sentences:
                break
            sentences = best
        return sentences

    def _win_rates(self, lists: Sequence[Sentences], usual_games: int, fields: Sequence[Entrant]) -> list[float]:
        """Returns each list's mean over the table sizes and these fields, on the same new deals."""
        search, seed, games = self._search, next(self._seeds), self._effort.games(usual_games, self._number)
        entrants = [search.entrant(each, f"{search.base.label} with list {index}") for index, each in enumerate(lists)]
        tallies = self._play(
            [effects_plan(each, entrants, [field], games, seed) for each in search.setups for field in fields]
        )
        self.games += sum(tally.games for tally in tallies)
        tables = list(zip(tallies, itertools.cycle(fields)))
        return [
            fmean(tally.win_rate(among(tally.plan.setup, entrant, field)).value for tally, field in tables)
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
