"""The kinds of section. Each is one class, in the module that is named after the study that it wraps."""

from simcards.commands.ask.kinds.compare import CompareSection, RuleSection
from simcards.commands.ask.kinds.section import Section
from simcards.commands.ask.kinds.simulate import EndingsSection, SeatsSection
from simcards.commands.ask.kinds.sweep import RuleSweepSection, SweepSection
from simcards.commands.ask.kinds.tips import TipsSection

KINDS: dict[str, type[Section]] = {
    each.kind: each
    for each in (CompareSection, SweepSection, RuleSection, SeatsSection, EndingsSection, TipsSection, RuleSweepSection)
}
