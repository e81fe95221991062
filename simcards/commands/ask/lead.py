"""The few sentences that answer a question. The games choose among them, and fill in their figures."""

import math
from collections.abc import Iterator, Sequence

from simcards.commands.ask.file import Question
from simcards.commands.ask.grid import Grid, is_slight, mostly
from simcards.commands.ask.kinds.section import OPPOSITE, EffectSection, Section, reversals
from simcards.commands.ask.rows import SectionEffect, effects_of
from simcards.commands.effects import never_differed
from simcards.report.rows import Tables, distinct, grouped, varies
from simcards.report.wording import percent, sentence, uncapitalised
from simcards.run.study import Conclusion
from simcards.text import listed


def conclude(question: Question, sections: Sequence[Section], tables: Tables) -> Conclusion:
    """Returns the lead, the sentences for which it has no room, and what may put its figures in doubt."""
    sections = [each for each in sections if each.rows(tables)]
    headline = [each for each in sections if each.headline] or sections
    told = [*_on_the_choices(question, headline, tables), *(text for each in headline for text in each.lead(tables))]
    told += [text for each in sections for text in _own_advice(each, tables)]
    turning = [f'"{each.title}"' for each in sections if reversals(effects_of(each.title, tables), tables)]
    details = [f"In some cases the answer is reversed: see {listed(turning)} in the details."] if turning else []
    return Conclusion.of(distinct(told), details)._replace(caveats=list(_cautions(tables[SectionEffect])))


def _on_the_choices(question: Question, sections: Sequence[Section], tables: Tables) -> Iterator[str]:
    """Yields the yes or no, and what each choice is worth in each game. A lone choice gets a second sentence."""
    measuring = {each.title: each for each in sections if isinstance(each, EffectSection)}
    asked = [title for title, each in measuring.items() if not each.yardstick] or list(measuring)
    rows = [row for title in asked for row in effects_of(title, tables)]
    if not rows:
        return
    opening = yes_or_no([row for row in rows if row.section == asked[0] or row.topic == rows[0].topic], question.yes_if)
    choices = list(grouped(rows, lambda row: (row.topic, row.setup.game)).values())
    wholes = [row for title in measuring if title not in asked for row in effects_of(title, tables)]
    for own in choices:
        gist = Grid(own).gist()
        if varies(row.setup.game for row in rows):
            gist = f"In {own[0].setup.game.title}, {uncapitalised(gist)}"
        yield f"{opening} {gist}.".lstrip()
        yield from _share(own, wholes)
        opening = ""
    if len(choices) == 1 and not is_slight(rows):
        yield from filter(None, [Grid(rows).extremes() or measuring[asked[0]].example(rows)])
        for verdict, advice in (("helps", question.if_helps), ("hurts", question.if_hurts)):
            if advice and _holds_for_all(verdict, rows):
                yield sentence(advice)


def yes_or_no(rows: Sequence[SectionEffect], yes: str) -> str:
    """Returns the opening words, where `yes` is the verdict that means yes. A yes has to hold for every player."""
    if not yes:
        return ""
    if is_slight(rows):
        return "It hardly matters." if yes == "helps" else "Hardly."
    by_player = grouped(rows, lambda row: (row.who, row.topic))
    convinced = [player for player, own in by_player.items() if mostly(yes, own)]
    ayes = [row for row in rows if row.verdict == yes]
    noes = [row for row in rows if row.verdict != yes and not row.is_undecided]
    if len(convinced) == len(by_player):
        return "Yes." if _holds_for_all(yes, rows) else "Usually."
    if not ayes:
        if 2 * len(noes) >= len(rows):
            return "No."
        return "Probably not." if noes else "It is too close to call."
    if convinced and not varies(row.topic for row in rows) and all((row.who, row.topic) in convinced for row in ayes):
        return f"Only for {listed((who for who, _ in convinced), 'or')}."
    if 2 * len(noes) > len(rows):
        return "Usually not."
    return "It depends." if noes else "Sometimes."


def _holds_for_all(verdict: str, rows: Sequence[SectionEffect]) -> bool:
    """Returns whether each player has this verdict at most tables, and nobody ever has the opposite."""
    is_usual = all(mostly(verdict, own) for own in grouped(rows, lambda row: row.who).values())
    return is_usual and all(row.verdict != OPPOSITE[verdict] for row in rows)


def _own_advice(section: Section, tables: Tables) -> Iterator[str]:
    rows = effects_of(section.title, tables)
    for verdict, advice in (("helps", section.if_helps), ("hurts", section.if_hurts)):
        if advice and _holds_for_all(verdict, rows):
            yield sentence(advice)


def _share(rows: Sequence[SectionEffect], wholes: Sequence[SectionEffect]) -> Iterator[str]:
    """Yields how large a choice's gain is beside a yardstick's, if that was measured at the same tables."""
    at_table = {(row.setup, row.field): row for row in wholes if row.verdict == "helps"}
    pairs = [(row, at_table[row.setup, row.field]) for row in rows if (row.setup, row.field) in at_table]
    if not pairs:
        return
    if all(row.verdict == "helps" for row, _ in pairs):
        shares = sorted(round(100 * row.effect.value / whole.effect.value) for row, whole in pairs)
        share = f"about {' to '.join(map(str, distinct([shares[0], shares[-1]])))}%"
    else:
        share = f"at most {math.ceil(100 * max(0, *(row.verdict_high / whole.verdict_low for row, whole in pairs)))}%"
    yield f"That is {share} of {pairs[0][1].subject or 'the yardstick'}."


def _cautions(rows: Sequence[SectionEffect]) -> Iterator[str]:
    """Yields a warning where an ending that is scored by convention outnumbers a clear effect, or nothing changed."""
    if shaky := [row for row in rows if row.verdict in OPPOSITE and row.flagged_rate > abs(row.effect.value)]:
        most = max(shaky, key=lambda row: row.flagged_rate)
        end, where = most.setup.game.unusual_end, Grid(rows).place(most)
        yield (
            f"Some gains are smaller than the share of {end}s, so scoring those otherwise could change them. "
            f"That share reaches {percent(most.flagged_rate, 1)} {where}."
        )
    if same := never_differed([row for row in rows if row.changed is None]):
        yield " ".join(same)
