"""A question as a study."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from simcards.results import wording
from simcards.results.findings import Row, Tables, distinct
from simcards.stats.verdicts import Judge
from simcards.studies import rows
from simcards.studies.compare import judged_arguments
from simcards.studies.questions import answer
from simcards.studies.questions.file import BUILT_IN, FIXED_SEATS, Question, Section
from simcards.studies.questions.narrowing import Narrowing
from simcards.studies.questions.sections import Prepared, prepare
from simcards.studies.study import Stopping, Study
from simcards.text import spell

DEFAULT_GAMES = 1_000_000


def prepare_question(question: Question, narrowing: Narrowing) -> list[Prepared]:
    narrowed = narrowing.apply(question.sections)
    has_headline = any(section.headline for section, _ in narrowed)
    seen: Counter[str] = Counter()
    prepared = []
    for section, fields in narrowed:
        seen[section.title] += 1  # rows find their section by its title
        title = section.title if seen[section.title] == 1 else f"{section.title} ({seen[section.title]})"
        section = replace(section, title=title, headline=section.headline or not has_headline)
        prepared.append(prepare(question.source, section, fields))
    return prepared


def plan_question(
    question: Question,
    narrowing: Narrowing,
    prepared: Sequence[Prepared],
    games: int | None,
    seed: int,
    margin: float,
    stopping: Stopping,
) -> Study:
    """With `games` None, each section plays as many as its file says."""
    sections = [each.section for each in prepared]
    judge = Judge(margin, cells=max(sum(each.effects for each in prepared if each.section.headline), 1))

    def framing(tables: Tables) -> Tables:
        ordered = {name: tables[name] for name in sorted(tables, key=lambda name: name != "effects")}
        return ordered | {"sections": [_section_row(each, tables) for each in sections if answer.rows_of(each, tables)]}

    def conclude(tables: Tables) -> tuple[str, list[str]]:
        evidence = [f"{row['section']}. {row['finding']}" for row in tables["sections"]]
        return answer.lead(question, sections, tables), [*evidence, *answer.caveats(sections, tables)]

    return Study(
        name="ask",
        subject=question.name,
        title=question.title,
        claim=question.claim,
        seed=seed,
        command=_command(question, narrowing, prepared, games, seed, margin, stopping),
        parts=[
            part for each in prepared for part in each.parts(games or each.section.games or DEFAULT_GAMES, seed, judge)
        ],
        conclude=conclude,
        framing=framing,
        stopping=stopping,
        method=[
            rows.PAIRING if any(each.kind not in FIXED_SEATS for each in sections) else rows.FIXED_SEATS,
            rows.judging(judge),
        ],
        settings=(margin, question.title, [{**vars(each), "game": each.game.name, "games": None} for each in sections]),
    )


def _section_row(section: Section, tables: Tables) -> Row:
    own = answer.rows_of(section, tables)
    return {
        "game": section.game.name,
        "players": ",".join(map(str, distinct(own, "players"))),
        "rules": "; ".join(distinct(own, "rules")),
        "section": section.title,
        "kind": section.kind,
        "headline": section.headline,
        "about": section.about,
        "subject": section.subject,
        "axis": section.axis,
        "summary": answer.short_finding(section, tables),
        "finding": answer.finding(section, tables),
    }


def _command(
    question: Question,
    narrowing: Narrowing,
    prepared: Sequence[Prepared],
    games: int | None,
    seed: int,
    margin: float,
    stopping: Stopping,
) -> str:
    path = question.source.path
    fields = {cell.field.spec: cell.field for each in prepared for cell in each.cells} if narrowing.fields else {}
    words = [
        question.name if path.parent == BUILT_IN else path,
        *["--thorough"] * narrowing.thorough,
        *(["--players", ",".join(map(str, narrowing.players))] if narrowing.players else []),
        *(["--variant", narrowing.variant] if narrowing.variant else []),
        *(word for name, value in narrowing.rules.items() for word in ("--rule", f"{name}={spell(value)}")),
        *judged_arguments(list(fields.values()), margin, stopping),
        *(["--games", wording.short_count(games)] if games else []),
    ]
    return shlex.join(map(str, ["simcards", "ask", *words, "--seed", seed]))
