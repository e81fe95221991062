"""What a question's effects say about one choice in one game, across players, opponents and rules."""

import functools
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from simcards.commands.ask.kinds.section import EffectSection, Section, first_cells
from simcards.commands.ask.rows import SectionEffect
from simcards.commands.effects import Effect
from simcards.report.rows import Tables, grouped, varies

OPPOSITE = {"helps": "hurts", "hurts": "helps"}


@dataclass(frozen=True)
class Topic:
    subject: str
    rows: list[SectionEffect]
    sections: dict[str, EffectSection]  # by title

    @property
    def section(self) -> EffectSection:
        """The one that the answer rests on."""
        return self.sections[self.rows[0].section]

    @functools.cached_property
    def main(self) -> list[SectionEffect]:
        """A row for each table size: the first player, against the first opponents, under the first rules."""
        return first_cells([row for row in self.rows if self.circumstances(row) == self.circumstances(self.rows[0])])

    @functools.cached_property
    def _baselines_vary(self) -> bool:
        return varies(self.sections[each.section].baseline for each in self.rows)

    def player(self, row: SectionEffect) -> str:
        section = self.sections[row.section]
        if self._baselines_vary and not section.player:
            return f"{row.policy} instead of {row.baseline}"
        return section.player or row.policy

    @functools.cached_property
    def by_player(self) -> dict[str, list[SectionEffect]]:
        """Each player's rows against all opponents, with the main player first."""
        return grouped(self.rows, lambda row: self.circumstances(row)[PLAYER])

    @property
    def turns_on_the_player(self) -> bool:
        """Whether advice from the main rows would mislead another player, or lacks the support of its rows."""
        _, *others = self.by_player.values()
        return any(self.against_main(own) or mostly(own) != mostly(self.main) for own in others)

    def circumstances(self, row: SectionEffect) -> tuple[str, str, str]:
        """In a section with one policy in every seat, the player is no other than the opponents."""
        return (self.player(row) if self.sections[row.section].rotates_seats else ""), row.field, row.rules

    def contrasts(self, varied: int) -> list[list[SectionEffect]]:
        """Groups of rows with clear verdicts, which differ in that one of their circumstances alone."""

        def the_rest(row: SectionEffect) -> Hashable:
            return row.players, tuple(each for index, each in enumerate(self.circumstances(row)) if index != varied)

        groups = grouped((row for row in self.rows if row.verdict != "undecided"), the_rest).values()
        return [own for own in groups if varies(self.circumstances(row)[varied] for row in own)]

    def reversals(self, varied: int) -> list[SectionEffect]:
        return [row for own in self.contrasts(varied) if is_split(own) for row in own]

    def against_main(self, rows: Iterable[SectionEffect]) -> list[SectionEffect]:
        """Those that help or hurt where the main row of their size doesn't."""
        main = {row.players: row.verdict for row in self.main}
        return [row for row in rows if row.verdict in OPPOSITE and row.verdict != main.get(row.players)]


PLAYER, FIELD, RULES = range(3)


def mostly(rows: Sequence[Effect]) -> str | None:
    """Either helps or hurts, if more than half of the rows say so."""
    return next((each for each in OPPOSITE if sum(row.verdict == each for row in rows) > len(rows) / 2), None)


def is_split(rows: Iterable[Effect]) -> bool:
    return OPPOSITE.keys() <= {row.verdict for row in rows}


def topics_of(sections: Sequence[Section], tables: Tables) -> list[Topic]:
    measuring = {each.title: each for each in sections if isinstance(each, EffectSection)}
    named = [
        (subject, row)
        for each in measuring.values()
        for subject, rows in each.by_subject(tables).items()
        for row in rows
    ]
    groups = grouped(named, lambda pair: (pair[0], pair[1].setup.game))
    return [Topic(subject, [row for _, row in own], measuring) for (subject, _), own in groups.items()]
