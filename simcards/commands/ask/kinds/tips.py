"""The kind of section that ranks a policy's sentences or switches as rules of thumb."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from simcards.commands.ask.keys import BadKeyError, Texts
from simcards.commands.ask.kinds.section import Section
from simcards.commands.ask.rows import SectionEffect, SectionText, Tip, effects_of, rows_of
from simcards.commands.compare import comparison_rows
from simcards.commands.effects import DOTS, Arms, Effect, effect_dot
from simcards.core.game import Setup
from simcards.core.verdicts import Judge
from simcards.players.entrant import Entrant
from simcards.players.strategy import obeying, written_out
from simcards.report.blocks import Block, TextTable
from simcards.report.plots import Chart, Dots
from simcards.report.rows import Row, Tables, by_size, grouped, sizes_default_first
from simcards.report.showing import flagged, named_by_size, plus_minus, text_table
from simcards.report.wording import (
    GAINED,
    as_counted,
    basis,
    capitalised,
    counts_losses,
    in_hundred,
    sentence,
    sizes_of,
    uncapitalised,
)
from simcards.run.plan import Plan
from simcards.run.tally import Tally
from simcards.text import listed, plural

MOST_TIPS = 7


@dataclass(frozen=True, kw_only=True)
class TipsSection(Section):
    """Compares a policy with itself less each of its sentences, or else less each parameter that is true."""

    kind = "tips"

    fields: Texts = field()  # required

    def arms(self, policies: list[Entrant], baseline: Entrant | None, fields: list[Entrant]) -> list[Arms]:
        """Returns the policy against each field. What it is compared with depends on the table."""
        if len(policies) > 1 or len(self.variants) > 1 or not _without_each(policies[0], self.setups[0]):
            message = (
                "a tips section takes one variant and one policy, with a sentence or a true parameter for each tip."
            )
            raise BadKeyError("policies", message)
        return [Arms(policies[0], policies[0], each) for each in fields]

    def count_verdicts(self, arms: Sequence[Arms], setup: Setup) -> int:
        return len(_compared(arms, setup))

    def plans(self, arms: Sequence[Arms], setup: Setup, games: int, seed: int) -> list[Plan]:
        return super().plans(list(_compared(arms, setup)), setup, games, seed)

    def read(self, arms: Sequence[Arms], judge: Judge, tallies: Sequence[Tally]) -> Iterator[Row]:
        names = _compared(arms, tallies[0].plan.setup)
        effects = dict(zip(names, comparison_rows(list(names), judge, tallies), strict=True))
        for each, effect in effects.items():
            yield self.labelled(effect, parameter=names[each])
        tips = [each for each in names if each.field == arms[0].field]
        if not _is_a_sentence(names[tips[0]]):  # sentences keep their order, in which one overrules another
            helping = [each for each in tips if effects[each].verdict == "helps"]
            tips = sorted(helping, key=lambda each: effects[each].effect.value, reverse=True)[:MOST_TIPS]
        for rank, each in enumerate(tips, 1):
            name = names[each]
            words = sentence(name) if _is_a_sentence(name) else each.policy.policy.parameters[name].meaning or name
            yield Tip(**vars(effects[each]), section=self.title, rank=rank, parameter=name, tip=words)

    def who(self, tables: Tables) -> str:
        return f"with {sizes_of(_main_effects(self.title, tables))}, {super().who(tables)}"

    def lead(self, tables: Tables) -> list[str]:
        rows = _main_effects(self.title, tables)
        first = f"With {sizes_of(rows)}, no rule clearly helps."
        if tips := _tips_at(rows[0].players, self.title, tables):
            best = max(tips, key=lambda tip: tip.effect.value)
            first = f"With {sizes_of(rows)}, above all: {uncapitalised(best.tip).rstrip('.')}."
            if hurt := _hurts_against(best, tables):
                first += f" But that hurts against {listed(hurt)}."
        return [first, sentence(f"with all these rules, {self._results(rows)}")]

    def summary(self, tables: Tables) -> str:
        return self._how_it_fares(_main_effects(self.title, tables))

    def finding(self, tables: Tables) -> str:
        return " ".join(f"{self._how_it_fares(rows)}." for rows in by_size(effects_of(self.title, tables)).values())

    def _how_it_fares(self, rows: Sequence[Effect]) -> str:
        return f"With {sizes_of(rows)} and all these rules, {self._results(rows)}"

    def _results(self, rows: Sequence[Effect]) -> str:
        first, *others = [own[0] for own in grouped(rows, lambda row: row.field).values()]

        def count(rate: float) -> int:
            return round(100 * as_counted(first, rate))

        results = [f"{plural(count(first.policy_rate.value), 'game')} in 100 against {self.name_of(first.field)}"]
        results += [f"{count(row.policy_rate.value)} against {self.name_of(row.field)}" for row in others]
        verb = "lose" if counts_losses(rows) else "win"
        return f"you {verb} {listed(results)}; par is {count(first.par)}"

    @classmethod
    def show(cls, text: SectionText, name: str, tables: Tables) -> Iterator[Block]:
        for chart_name, rows in named_by_size(name, effects_of(text.section, tables)).items():
            words = {tip.parameter: tip.tip for tip in _tips_at(rows[0].players, text.section, tables)}
            order = [*words, *(row.parameter for row in rows)]  # the tips by rank, and then the other switches
            differing = [row for row in rows if not row.never_differed]
            shown = sorted(differing, key=lambda row: order.index(row.parameter)) or rows
            yield _chart(chart_name, shown)
            yield _text_table(shown, words)

    @classmethod
    def brief(cls, text: SectionText, tables: Tables) -> Iterator[Block]:
        size = _main_effects(text.section, tables)[0].players
        if rows := _tips_at(size, text.section, tables):
            lines = [
                {"rule": _qualified(tip, tables), "gain": flagged(in_hundred(tip.effect.value, 1), tip)} for tip in rows
            ]
            order = ". Earlier rules prevail" * _is_a_sentence(rows[0].parameter)
            yield text_table(f"{capitalised(GAINED)} {text.who}{order}", lines, rows)


def _without_each(entrant: Entrant, setup: Setup) -> dict[str, Entrant]:
    """Returns the entrant less each of its tips, by the sentence or the name of the parameter."""
    written = written_out(entrant, setup)
    if not (sentences := written.policy.sentences):
        return {name: entrant.using(**{name: False}) for name, value in entrant.policy.values.items() if value is True}
    base = written.bare.policy
    return {
        str(each): written.playing(
            obeying(base, [other for other in sentences if other != each], f"{entrant.label} without tip {number}")
        )
        for number, each in enumerate(sentences, 1)
    }


def _compared(arms: Sequence[Arms], setup: Setup) -> dict[Arms, str]:
    """Returns the comparisons at one table, each with the name of the tip that its baseline lacks."""
    policy = arms[0].policy
    baselines = _without_each(policy, setup)
    return {Arms(policy, baseline, each.field): name for each in arms for name, baseline in baselines.items()}


def _is_a_sentence(name: object) -> bool:
    """Returns whether a tip is a sentence, and not the name of a parameter."""
    return not str(name).isidentifier()


def _main_effects(section: str, tables: Tables) -> list[SectionEffect]:
    """Returns a section's effects at the game's usual table size, or else at its first."""
    return sizes_default_first(effects_of(section, tables))[0]


def _tips_at(players: int, section: str, tables: Tables) -> list[Tip]:
    return [tip for tip in rows_of(Tip, section, tables) if tip.players == players]


def _hurts_against(tip: Tip, tables: Tables) -> list[str]:
    return [
        row.opponents_name
        for row in effects_of(tip.section, tables)
        if row.players == tip.players and row.parameter == tip.parameter and row.verdict == "hurts"
    ]


def _qualified(tip: Tip, tables: Tables) -> str:
    hurt = _hurts_against(tip, tables)
    return f"{tip.tip} (Hurts against {listed(hurt)}.)" if hurt else tip.tip


def _chart(name: str, rows: Sequence[SectionEffect]) -> Chart:
    by_switch = grouped(rows, lambda row: str(row.parameter).replace("_", " "))
    dots = {switch: [effect_dot(row.against(), row) for row in own] for switch, own in by_switch.items()}
    title = f"What each rule gains with {sizes_of(rows)}"
    subtitle = f"Each gain is over following all the other rules. {DOTS}"
    return Chart(name, title, subtitle, basis(rows), Dots(GAINED, dots))


def _text_table(rows: Sequence[SectionEffect], words: Mapping[str, str]) -> TextTable:
    lines = []
    for switch, own in grouped(rows, lambda row: str(row.parameter)).items():
        gains = {row.against(): plus_minus(row.effect, row, in_hundred) for row in own}
        named = {} if _is_a_sentence(switch) else {"switch": switch}
        lines.append({**named, "rule": words.get(switch, "(not a tip at this table)"), **gains})
    title = f"{capitalised(GAINED)} by each rule, with {sizes_of(rows)}"
    return text_table(title, lines, rows)
