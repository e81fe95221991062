"""Reading the options that studies share, whether they come as text or as Python values."""

import math
import numbers
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from simcards.core.game import Game, Setup
from simcards.core.policy import Policy, Value
from simcards.errors import InputError, brief, unknown
from simcards.players.entrant import Entrant, with_distinct_labels
from simcards.players.loading import find_policy

Count = int | float | str
Players = int | str | Iterable[int]
PolicyLike = str | Policy
Rules = Mapping[str, object]

DEFAULT_SEED = 1
MAX_GAMES = 10**12
MAX_SEED = 2**63 - 1
MAX_SWEEP_VALUES = 200
_FLOAT_STEPS = 10
_AMBIGUOUS_FRACTION = 0.1  # typed without its %, a number this large was hardly meant as a fraction

_COUNT = re.compile(r"(\d{1,3}(?:,\d{3})+|\d[\d_]*(?:\.\d+)?(?:e\+?\d{1,3})?) ?([kmb]?)")
_SUFFIXES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}


def read_count(given: Count, name: str = "--games", least: int = 1, most: int = MAX_GAMES) -> int:
    """A whole number such as 200000, 200k, 2M, 1B, 1e6 or 1_000_000."""
    match = _COUNT.fullmatch(str(given).strip().lower()[:100])
    count = Decimal(re.sub("[,_]", "", match[1])) * _SUFFIXES[match[2]] if match else None
    if count is not None and count > most:
        raise InputError(f"{name} is limited to {most:,}, and {brief(given)} is more.")
    if count is None or count < least or count != int(count):
        examples = ", such as 200000, 200k, 2M or 1e6" if name.endswith("games") else ""
        raise InputError(f"{name} must be a whole number of at least {least}{examples}, not {brief(given)}.")
    return int(count)


def read_seed(given: Count) -> int:
    return read_count(given, "--seed", least=0, most=MAX_SEED)


def read_fraction(given: float | str, name: str, zero_allowed: bool = False) -> float:
    """A percentage such as 0.25%, or a fraction such as 0.0025."""
    text = str(given).strip()
    try:
        fraction = float(Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except (ArithmeticError, ValueError):
        fraction = math.nan
    if not (0 < fraction < 1 or (zero_allowed and fraction == 0)):
        raise InputError(f"{name} must be a percentage such as 0.25% or a fraction such as 0.0025, not {brief(given)}.")
    if isinstance(given, str) and not text.endswith("%") and fraction >= _AMBIGUOUS_FRACTION:
        raise InputError(f"{name} {text} would mean {fraction:.0%}. Write {text}% or {fraction:.0%}.")
    return fraction


def read_players(given: Players) -> list[int]:
    """Table sizes such as 4, 2,4 or 2-6."""
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else str(given).split(",")
    sizes: set[int] = set()
    for item in items:
        match = re.fullmatch(r"\s*(\d{1,3})\s*(?:(?:-|–|\.\.)\s*(\d{1,3})\s*)?", str(item))
        if not match or int(match[1]) > int(match[2] or match[1]):
            sizes.clear()
            break
        sizes.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    if not sizes:
        raise InputError(f"--players must be table sizes such as 4, 2,4 or 2-6, not {brief(given)}.")
    return sorted(sizes)


def read_setups(game: Game, players: Players | None, rules: Rules | None, variant: str | None) -> list[Setup]:
    sizes = [game.default_players] if players is None else read_players(players)
    return [game.setup(size, rules, variant) for size in sizes]


def as_list(given: Any) -> list[Any]:
    """One policy, or several, or None."""
    return (
        [] if given is None else list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    )


def read_entrants(game: Game, given: Sequence[PolicyLike], folder: Path | None = None) -> list[Entrant]:
    # A file runs once, however often it is named in the same way.
    loaded: dict[object, Entrant] = {}
    keys = [each if isinstance(each, str) else id(each) for each in given]
    for key, each in zip(keys, given, strict=True):
        if key not in loaded:
            loaded[key] = Entrant.of(find_policy(game, each, folder))
    return with_distinct_labels(loaded[key] for key in keys)


def without_repeats(entrants: Sequence[Entrant]) -> list[Entrant]:
    return list({entrant.label: entrant for entrant in entrants}.values())


def read_vary(policy: Policy, given: str | Mapping[str, Iterable[Value]]) -> tuple[str, list[Value]]:
    """NAME=LO..HI, NAME=LO..HI:STEP, NAME=A,B,C, or NAME alone for its whole range."""
    if isinstance(given, Mapping) and len(given) == 1:
        [(name, listed)] = given.items()
        given = f"{name}={','.join(map(str, as_list(listed)))}"
    name, _, text = (part.strip() for part in str(given).partition("="))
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
        step = (int if whole else float)(step_text) if step_text else 1 if whole else (high - low) / _FLOAT_STEPS or 1
    except ValueError:
        step = 0
    if low > high or not 0 < step < math.inf:
        raise InputError(
            "--vary needs NAME=LO..HI with the lower end first, and any :STEP above zero and of the same type."
        )
    count = int(min((high - low) / step + 1e-9, MAX_SWEEP_VALUES)) + 1
    return [low + index * step if whole else min(float(f"{low + index * step:.12g}"), high) for index in range(count)]
