"""What a question's effects say about one choice in one game, across players, opponents and rules."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from simcards.results.rows import Tables, grouped
from simcards.results.tables.effects import Effect
from simcards.results.tables.question import SectionEffect
from simcards.results.wording import policy_name
from simcards.studies.questions.kinds.section import EffectSection, Section, first_cells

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

    @property
    def main(self) -> list[SectionEffect]:
        """A row for each table size: the first player, against the first opponents, under the first rules."""
        return first_cells([row for row in self.rows if self.circumstances(row) == self.circumstances(self.rows[0])])

    def player(self, row: SectionEffect) -> str:
        return self.sections[row.section].player or policy_name(row.policy)

    def circumstances(self, row: SectionEffect) -> tuple[str, str, str]:
        """In a section with one policy in every seat, the player is no other than the opponents."""
        return (self.player(row) if self.sections[row.section].rotates_seats else ""), row.field, row.rules

    def reversals(self, varied: int) -> list[SectionEffect]:
        """The rows whose verdict is the opposite of another's, which differs in that one of its circumstances."""

        def the_rest(row: SectionEffect) -> Hashable:
            return row.players, tuple(each for index, each in enumerate(self.circumstances(row)) if index != varied)

        return [row for own in _opposed(self.rows, the_rest) for row in own]

    def against_main(self, rows: Iterable[SectionEffect]) -> list[SectionEffect]:
        """Those that help or hurt where the main row of their size doesn't."""
        main = {row.players: row.verdict for row in self.main}
        return [row for row in rows if row.verdict in OPPOSITE and row.verdict != main.get(row.players)]


PLAYER, FIELD, RULES = range(3)


def _opposed(rows: Iterable[SectionEffect], key: Callable[[SectionEffect], Hashable]) -> list[list[SectionEffect]]:
    return [own for own in grouped(rows, key).values() if is_split(own)]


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
