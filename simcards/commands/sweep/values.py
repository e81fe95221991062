"""Reads the values that a sweep gives one parameter or rule."""

import math
import numbers
import re
from collections.abc import Iterable, Mapping

from simcards.core.game import SomeGame
from simcards.core.house_rules import HouseRule, RuleValue
from simcards.core.inputs import as_list
from simcards.core.parameters import Value
from simcards.core.policy import Policy
from simcards.errors import InputError, unknown
from simcards.text import spell

MAX_SWEEP_VALUES = 200
_FLOAT_STEPS = 10


def read_vary(policy: Policy, given: str | Mapping[str, Iterable[Value]]) -> tuple[str, list[Value]]:
    """Returns a parameter's name and its values in order.

    They are given as NAME=LO..HI, NAME=LO..HI:STEP or NAME=A,B,C, or as NAME alone for its whole range.
    """
    name, _, text = (part.strip() for part in _as_text(given).partition("="))
    if name not in policy.parameters:
        raise unknown("parameter", name, policy.parameters, where=f"--vary NAME=LO..HI for {policy.name}: ")
    parameter = policy.parameters[name]
    text = text or ("false,true" if parameter.kind is bool else str(parameter.range or ""))
    values: list[Value] = []
    for item in text.split(","):
        span, _, step = item.partition(":")
        low, dots, high = span.partition("..")
        if not low.strip() or (step and not dots):
            raise InputError(f"--vary needs values: {name}=LO..HI, {name}=LO..HI:STEP or {name}=A,B,C.")
        first = parameter.read(low)
        values += _steps(first, parameter.read(high), step) if dots else [first]
        if len(values) > MAX_SWEEP_VALUES:
            raise InputError(f"--vary is limited to {MAX_SWEEP_VALUES} values. Give a step: {name}=LO..HI:STEP.")
    return name, sorted({parameter.read(value) for value in values})


def _steps(low: Value, high: Value, step_text: str) -> list[Value]:
    whole = isinstance(low, numbers.Integral)
    try:
        if whole:
            step: float = int(step_text or 1)
        else:
            step = float(step_text) if step_text else (high - low) / _FLOAT_STEPS or 1
    except ValueError:
        step = 0
    if low > high or not 0 < step < math.inf:
        raise InputError(
            "--vary needs NAME=LO..HI with the lower end first, and any :STEP above zero and of the same type."
        )
    count = int(min((high - low) / step + 1e-9, MAX_SWEEP_VALUES)) + 1
    values = [low + index * step for index in range(count)]
    # Twelve digits drop the error of binary fractions, so that 0.1 * 3 is 0.3.
    return values if whole else [min(float(f"{value:.12g}"), high) for value in values]


def read_rule_values(game: SomeGame, given: str | Mapping[str, Iterable[object]]) -> tuple[str, list[RuleValue]]:
    """Returns a rule's name and its values.

    They are given as NAME=A,B,C, where a number may be LO..HI as in match=deals:1..5, or as NAME alone for all.
    """
    written, _, text = (part.strip() for part in _as_text(given).partition("="))
    rule = find_rule(game, written)
    if rule is None:
        names = [each.name for each in game.options]
        raise unknown(f"{game.name} rule", written, names, where="--vary-rule NAME=A,B,C: ")
    if not text and rule.target_field:
        raise InputError(f"--vary-rule {rule.name} needs values. It takes {rule.allowed}.")
    items: list[str] = []
    for item in text.split(",") if text else map(spell, rule.choices):
        if span := re.fullmatch(r"\s*([^:]*:)?(\d{1,9})\.\.(\d{1,9})\s*", item):
            counts = range(int(span[2]), int(span[3]) + 1)[: MAX_SWEEP_VALUES + 1]
            items += [f"{span[1] or ''}{number}" for number in counts] or [item]
        else:
            items.append(item)
        if len(items) > MAX_SWEEP_VALUES:
            raise InputError(f"--vary-rule is limited to {MAX_SWEEP_VALUES} values.")
    values = list(dict.fromkeys(map(rule.read, items)))
    counted = [spell(value).rpartition(":") for value in values]
    if len({word for word, _, _ in counted}) == 1 and all(count.isdecimal() for _, _, count in counted):
        values.sort(key=lambda value: int(spell(value).rpartition(":")[2]))
    return rule.name, values


def find_rule(game: SomeGame, written: object) -> HouseRule | None:
    """Returns the game's rule of this name, in any letter case and with hyphens or underscores, if it has one."""
    name = str(written).strip().lower().replace("-", "_")
    return next((each for each in game.options if each.name == name), None)


def _as_text(given: str | Mapping[str, Iterable[object]]) -> str:
    if isinstance(given, Mapping) and len(given) == 1:
        [(name, listed)] = given.items()
        values: list[object] = as_list(listed)
        return f"{name}={','.join(map(str, values))}"
    return str(given)
