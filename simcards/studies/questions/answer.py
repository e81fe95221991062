"""A question's answer, put together from its measured verdicts."""

import math
from collections.abc import Iterator, Sequence

from simcards.results import wording
from simcards.results.findings import Row, Tables, distinct, grouped
from simcards.studies.questions.file import Question, Section
from simcards.text import listed, spell


def rows_of(section: Section, tables: Tables) -> list[Row]:
    name = "endings" if section.kind == "endings" else "effects"
    return [row for row in tables.get(name, []) if row["section"] == section.title]


def subject(section: Section, row: Row) -> str:
    """What a row measures, as the subject of a sentence."""
    if section.kind == "rule":
        gain = section.subject or f"the gain of {row['policy']} over {row['baseline']}"
        return f"for {gain}, {row['change']}"
    if section.kind == "seats":
        return section.subject or "opening the game"
    if section.subject and len(section.policies) > 1:
        return f"{section.subject} ({row['policy']})"
    return section.subject or f"playing {row['policy']} instead of {row['baseline']}"


def _by_subject(sections: Sequence[Section], tables: Tables) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for section in sections:
        for row in rows_of(section, tables) if section.kind not in ("sweep", "endings") else []:
            groups.setdefault(subject(section, row), []).append(row)
    return groups


def _against(rows: list[Row]) -> str:
    return f"against {listed(distinct(rows, 'field'))} opponents"


def _under(row: Row) -> str:
    return f" under {row['rules']}" if row["rules"] and not row.get("change") else ""


def lead(question: Question, sections: Sequence[Section], tables: Tables) -> str:
    sections = [each for each in sections if rows_of(each, tables)]
    headline = [each for each in sections if each.headline] or sections
    groups = _by_subject(headline, tables)
    if question.if_helps and question.if_hurts and len(groups) == 1 and _is_one_choice(*groups.values()):
        return _advice(question, *groups.values())
    sentences = [short_finding(each, tables) + "." for each in headline if each.kind in ("sweep", "endings")]
    for name, rows in groups.items():
        for own in grouped(rows, "game").values():
            place = f"in {wording.game_title(own[0])}, " if len(distinct(rows, "game")) > 1 else ""
            span = wording.points_span(row["effect"] for row in own)
            sentences.append(wording.sentence(f"{place}{name} {wording.overall(own)} ({span} points, {_against(own)})"))
    return " ".join([*sentences, *_shares(headline, tables)])


def _is_one_choice(rows: list[Row]) -> bool:
    """Whether the opponents and the table size alone tell the rows apart, so that advice need name nothing else."""
    return len(grouped(rows, "game", "rules")) == 1 and len(grouped(rows, "field", "players")) == len(rows)


def _shares(sections: Sequence[Section], tables: Tables) -> Iterator[str]:
    """How large each effect is beside that of a yardstick section, at the same tables."""
    yardsticks = {
        (row["game"], row["players"], row["rules"], row["field"]): row
        for section in sections
        for row in rows_of(section, tables)
        if section.yardstick and row["verdict"] == "helps"
    }
    for name, rows in _by_subject([each for each in sections if not each.yardstick], tables).items():
        pairs = [
            (own[0], yardsticks.get(key)) for key, own in grouped(rows, "game", "players", "rules", "field").items()
        ]
        if most := [row["verdict_high"] / whole["verdict_low"] for row, whole in pairs if whole]:
            yield f"So {name} is worth at most {math.ceil(100 * max(*most, 0))}% of that."


def _advice(question: Question, rows: list[Row]) -> str:
    """A sentence for when to do it and one for when not to, each naming the opponents that it holds for."""
    sentences, introduced = [], set()
    for verdict, advice in (("helps", question.if_helps), ("hurts", question.if_hurts)):
        fields_by_sizes: dict[str, list[str]] = {}
        for field, all_own in grouped(rows, "field").items():
            if not (own := [row for row in all_own if row["verdict"] == verdict]):
                continue
            name = question.opponents.get(field, f"{field} opponents")
            if field in question.opponents and field not in introduced:
                name += f" ({field})"
            introduced.add(field)
            fields_by_sizes.setdefault(wording.table_sizes(distinct(own, "players")), []).append(name)
        cases = [f"with {sizes} against {listed(names, 'or')}" for sizes, names in fields_by_sizes.items()]
        joined = ", and ".join(filter(None, (", ".join(cases[:-1]), *cases[-1:])))
        sentences += [wording.sentence(f"{advice}{_under(rows[0])} {joined}")] if cases else []
    even = [
        f"{wording.VERBS[kind]} with {wording.table_sizes(sizes)}"
        for kind, sizes in wording.overall_verdicts(rows).items()
        if kind in ("no-difference", "undecided")
    ]
    if even:
        sentences.append(wording.sentence(f"{_against(rows)}{_under(rows[0])}, the choice {listed(even)}"))
    return " ".join(sentences)


def short_finding(section: Section, tables: Tables) -> str:
    """What a chart's title says."""
    rows = rows_of(section, tables)
    if section.kind == "endings":
        spans = [
            f"{wording.rate_span(own)} of deals{f' under {change}' if change else ''}"
            for change, own in grouped(rows, "change").items()
        ]
        return f"A {rows[0]['end']} ends {listed(spans)}"
    if section.kind == "sweep":
        best = max(rows, key=lambda row: row["effect"])
        return wording.best_value(rows, section.names.get(spell(best["value"]), ""))
    groups = _by_subject([section], tables)
    if len(groups) > 1:
        return f"{section.title}: {wording.points_span(row['effect'] for row in rows)} points"
    return wording.sentence(f"{next(iter(groups))} {wording.overall(rows)}")[:-1]


def _value(section: Section, row: Row) -> str:
    name = section.names.get(spell(row["value"]))
    return f"{row['parameter']}={spell(row['value'])}" + (f" ({name})" if name else "")


def finding(section: Section, tables: Tables) -> str:
    """A section's evidence, in full."""
    if section.kind == "endings":
        return short_finding(section, tables) + "."
    if section.kind == "sweep":
        curves = grouped(rows_of(section, tables), "rules", "baseline", "field").values()
        return " ".join(sentence for curve in curves for sentence in _curve(section, curve))
    return " ".join(
        wording.sentence(f"{_against(own)}{_under(own[0])}, {name} {wording.verdicts_by_size(own)}")
        for name, rows in _by_subject([section], tables).items()
        for own in grouped(rows, "rules", "field").values()
    )


def _curve(section: Section, rows: list[Row]) -> Iterator[str]:
    bests = [max(own, key=lambda row: row["effect"]) for own in grouped(rows, "players").values()]
    clauses = [
        f"with {wording.table_sizes([row['players']])} {_value(section, row)} does best "
        f"({wording.points_span([row['effect']])} points)"
        for row in bests
        if row["verdict"] == "helps"
    ]
    if flat := [row["players"] for row in bests if row["verdict"] != "helps"]:
        clauses.append(f"with {wording.table_sizes(flat)} no value clearly improves on {rows[0]['baseline']}")
    yield wording.sentence(f"{_against(rows)}{_under(rows[0])}, {'; '.join(clauses)}")
    worst = min(rows, key=lambda row: row["effect"])
    if worst["verdict"] == "hurts":
        alike = [row for row in rows if row["value"] == worst["value"]]
        yield f"The worst is {_value(section, worst)}, which {wording.verdicts_by_size(alike)}."


def caveats(sections: Sequence[Section], tables: Tables) -> list[str]:
    """Where the answer turns on the opponents, on stalemates, or on nothing at all."""
    groups = _by_subject(sections, tables)
    turns = []
    for name, rows in groups.items():
        for own in grouped([row for row in rows if row["verdict"] != "undecided"], "game", "rules", "players").values():
            fields = {verdict: listed(distinct(alike, "field")) for verdict, alike in grouped(own, "verdict").items()}
            if len(set(fields.values())) > 1:
                outcomes = "; it ".join(
                    f"{wording.VERBS[verdict]} against {names}" for verdict, names in fields.items()
                )
                turns.append(f"{_place(own[0], tables)}, {name} {outcomes}")
    notes = ["The answer changes with the opponents. " + " ".join(map(wording.sentence, turns))] if turns else []
    effects = [row for rows in groups.values() for row in rows]
    shaky = [
        row for row in effects if row["verdict"] in ("helps", "hurts") and row["stalemate_rate"] > abs(row["effect"])
    ]
    if shaky:
        places = [
            f"{_against(own)}{_under(own[0])} with {wording.table_sizes(distinct(own, 'players'))} "
            f"(up to {wording.percent(max(distinct(own, 'stalemate_rate')), 1)} of games)"
            for own in grouped(shaky, "rules", "field").values()
        ]
        notes.append(
            f"Stalemates outnumber the effect, so scoring them differently could change the answer, {listed(places)}."
        )
    if same := [each for rows in groups.values() for each in wording.never_differed(rows)]:
        notes.append("Under some rules or table sizes the choice changes nothing. " + " ".join(same))
    return notes


def _place(row: Row, tables: Tables) -> str:
    game = f"in {wording.game_title(row)} " if len(distinct(tables["effects"], "game")) > 1 else ""
    return f"{game}with {wording.table_sizes([row['players']])}{_under(row)}"
