"""House rules. A game declares each of them once, as an annotated field of the NamedTuple that is `view.rules`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import get_args, get_type_hints

from simcards.errors import InputError, brief
from simcards.text import listed, spell

RuleValue = bool | int | str

MAX_TARGET = 10_000


@dataclass(frozen=True)
class HouseRule:
    """A rule that players choose. A choice such as `wins:N` stands for any N from 1 to MAX_TARGET."""

    name: str
    default: RuleValue
    choices: tuple[RuleValue, ...]
    codes: tuple[int, ...]  # for each choice, what compiled code reads
    meaning: str
    target_field: str  # where the N of a choice goes
    shows_under: tuple[tuple[str, RuleValue], ...]  # other rules, without which it changes nothing

    def read(self, given: object) -> RuleValue:
        """Returns the choice that a value or its text stands for."""
        text = spell(given).strip().lower().replace("_", "-")
        kind, colon, number = (part.strip() for part in text.partition(":"))
        is_target = number.isdecimal() and len(number) < 10 and 1 <= int(number) <= MAX_TARGET
        for choice in self.choices:
            if choice == f"{kind}:N" and is_target:
                return f"{kind}:{int(number)}"
            if not colon and spell(choice) == text:
                return choice
        raise InputError(f"rule {self.name} can't be {brief(given)}. It takes {self.allowed}.")

    def encode(self, value: RuleValue) -> dict[str, int]:
        """Returns the fields of `view.rules` that this choice sets."""
        kind, _, target = str(value).partition(":")
        fields = {self.name: self.codes[self.choices.index(f"{kind}:N" if target else value)]}
        if self.target_field:
            fields[self.target_field] = int(target or 1)
        return fields

    @property
    def examples(self) -> list[RuleValue]:
        """The choices, with a small number for any N."""
        return [each.replace(":N", ":2") if isinstance(each, str) else each for each in self.choices]

    @property
    def allowed(self) -> str:
        """The choices in words."""
        text = listed(map(spell, self.choices), "or")
        return f"{text}, with N from 1 to {MAX_TARGET:,}" if self.target_field else text


def house_rule(
    default: bool | int | IntEnum,
    meaning: str,
    *,
    numbers: Iterable[int] = (),
    target_field: str = "",
    shows_under: Mapping[str, RuleValue] | None = None,
) -> HouseRule:
    """Returns the annotation that makes a field a house rule, which takes the field's name.

    The choices are the members of the default's enum, or true and false, or else `numbers`. With a `target_field`,
    every member but the default is written with a number, as in `wins:3`.
    """
    codes: dict[RuleValue, int]
    shown: RuleValue = default
    if isinstance(default, IntEnum):
        shown, suffix = _as_typed(default), ":N" if target_field else ""
        codes = {shown: default.value}
        codes |= {_as_typed(member) + suffix: member.value for member in type(default) if member is not default}
    elif isinstance(default, bool):
        codes = {choice: int(choice) for choice in (default, not default)}
    else:
        codes = {number: number for number in numbers}
    needed = tuple((shows_under or {}).items())
    return HouseRule("", shown, tuple(codes), tuple(codes.values()), meaning, target_field, needed)


def declared_in(rules_class: type) -> tuple[HouseRule, ...]:
    """Returns the house rules that the fields of a NamedTuple are annotated with, in the fields' order."""
    hints = get_type_hints(rules_class, include_extras=True)
    return tuple(replace(rule, name=name) for name, hint in hints.items() for rule in get_args(hint)[1:])


def _as_typed(member: IntEnum) -> str:
    return member.name.lower().replace("_", "-")
