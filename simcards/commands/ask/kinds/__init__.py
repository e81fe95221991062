"""The kinds of section. Each is one class, in the module that is named after the study that it wraps."""

from simcards.commands.ask.kinds.compare import CompareSection, RuleSection
from simcards.commands.ask.kinds.section import Section
from simcards.commands.ask.kinds.simulate import EndingsSection, HandSection, SeatsSection
from simcards.commands.ask.kinds.sweep import EveningSection, RuleSweepSection, SweepSection
from simcards.commands.ask.kinds.theory import AdviceSection, TheorySection
from simcards.commands.ask.kinds.tips import TipsSection

_WITH_VERDICTS = TheorySection, AdviceSection, CompareSection, RuleSection, SeatsSection, HandSection
_OTHERS = SweepSection, RuleSweepSection, EveningSection, EndingsSection, TipsSection
KINDS: dict[str, type[Section]] = {each.kind: each for each in (*_WITH_VERDICTS, *_OTHERS)}
