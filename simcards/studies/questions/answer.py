"""A question's answer, put together from its measured verdicts."""

import math
from collections.abc import Iterable, Iterator, Sequence

from simcards.results.rows import Tables, distinct, grouped, varies
from simcards.results.tables.effects import VERBS, Effect, never_differed, overall, overall_verdicts, span_of
from simcards.results.tables.question import SectionEffect
from simcards.results.wording import percent, sentence, sizes_of, table_sizes
from simcards.studies.questions.file import Question
from simcards.studies.questions.kinds.section import Section, against, effects_of, under
from simcards.text import listed


def _by_subject(sections: Iterable[Section], tables: Tables) -> dict[str, list[SectionEffect]]:
    groups: dict[str, list[SectionEffect]] = {}
    for section in sections:
        for subject, rows in section.by_subject(tables).items():
            groups.setdefault(subject, []).extend(rows)
    return groups


def lead(question: Question, sections: Sequence[Section], tables: Tables) -> str:
    sections = [each for each in sections if each.rows(tables)]
    headline = [each for each in sections if each.headline] or sections
    groups = _by_subject(headline, tables)
    if question.if_helps and question.if_hurts and len(groups) == 1 and _is_one_choice(*groups.values()):
        return _advice(question, *groups.values())
    sentences = [f"{each.summary(tables)}." for each in headline if not each.by_subject(tables)]
    for subject, rows in groups.items():
        games = grouped(rows, lambda row: row.setup.game)
        for game, own in games.items():
            place = f"in {game.title}, " if len(games) > 1 else ""
            sentences.append(sentence(f"{place}{subject} {overall(own)} ({span_of(own)} points, {against(own)})"))
    return " ".join([*sentences, *_shares(headline, tables)])


def _is_one_choice(rows: Sequence[Effect]) -> bool:
    """Whether the opponents and the table size alone tell the rows apart, so that advice need name nothing else."""
    is_one_game = not varies((row.setup.game, row.rules) for row in rows)
    return is_one_game and len({(row.field, row.players) for row in rows}) == len(rows)


def _shares(sections: Sequence[Section], tables: Tables) -> Iterator[str]:
    """How large each effect is beside that of a yardstick section, at the same tables."""
    wholes = [row for each in sections if each.yardstick for row in effects_of(each.title, tables)]
    yardsticks = {(row.setup, row.field): row.verdict_low for row in wholes if row.verdict == "helps"}
    for subject, rows in _by_subject((each for each in sections if not each.yardstick), tables).items():
        shares = [row.verdict_high / whole for row in rows if (whole := yardsticks.get((row.setup, row.field)))]
        if shares:
            yield f"So {subject} is worth at most {math.ceil(100 * max(*shares, 0))}% of that."


def _advice(question: Question, rows: Sequence[Effect]) -> str:
    """A sentence for when to do it and one for when not to, each naming the opponents that it holds for."""
    sentences, introduced = [], set()
    for verdict, advice in (("helps", question.if_helps), ("hurts", question.if_hurts)):
        fields_by_sizes: dict[str, list[str]] = {}
        for field, all_own in grouped(rows, lambda row: row.field).items():
            if not (own := [row for row in all_own if row.verdict == verdict]):
                continue
            name = question.opponents.get(field, f"{field} opponents")
            if field in question.opponents and field not in introduced:
                name += f" ({field})"
            introduced.add(field)
            fields_by_sizes.setdefault(sizes_of(own), []).append(name)
        if cases := [f"with {sizes} against {listed(names, 'or')}" for sizes, names in fields_by_sizes.items()]:
            joined = f"{', '.join(cases[:-1])}, and {cases[-1]}" if len(cases) > 1 else cases[0]
            sentences.append(sentence(f"{advice}{under(rows[0])} {joined}"))
    even = [
        f"{VERBS[kind]} with {table_sizes(sizes)}"
        for kind, sizes in overall_verdicts(rows).items()
        if kind in ("no-difference", "undecided")
    ]
    if even:
        sentences.append(sentence(f"{against(rows)}{under(rows[0])}, the choice {listed(even)}"))
    return " ".join(sentences)


def caveats(sections: Sequence[Section], tables: Tables) -> Iterator[str]:
    """Where the answer turns on the opponents, on stalemates, or on nothing at all."""
    groups = _by_subject(sections, tables)
    name_games = varies(row.setup.game for row in tables[SectionEffect])
    if turns := [turn for subject, rows in groups.items() for turn in _turns(subject, rows, name_games)]:
        yield f"The answer changes with the opponents. {' '.join(turns)}"
    decided = [row for rows in groups.values() for row in rows if row.verdict in ("helps", "hurts")]
    if shaky := [row for row in decided if row.stalemate_rate > abs(row.effect.value)]:
        places = [
            f"{against(own)}{under(own[0])} with {sizes_of(own)} "
            f"(up to {percent(max(row.stalemate_rate for row in own), 1)} of games)"
            for own in grouped(shaky, lambda row: (row.rules, row.field)).values()
        ]
        yield f"Stalemates outnumber the effect, so scoring them differently could change the answer, {listed(places)}."
    if same := [each for rows in groups.values() for each in never_differed(rows)]:
        yield f"Under some rules or table sizes the choice changes nothing. {' '.join(same)}"


def _turns(subject: str, rows: Sequence[Effect], name_games: bool) -> Iterator[str]:
    for setup, own in grouped((row for row in rows if row.verdict != "undecided"), lambda row: row.setup).items():
        by_verdict = grouped(own, lambda row: row.verdict)
        fields = {verdict: listed(distinct(row.field for row in alike)) for verdict, alike in by_verdict.items()}
        if varies(fields.values()):
            outcomes = "; it ".join(f"{VERBS[verdict]} against {names}" for verdict, names in fields.items())
            game = f"in {setup.game.title} " if name_games else ""
            yield sentence(f"{game}with {sizes_of(own)}{under(own[0])}, {subject} {outcomes}")
