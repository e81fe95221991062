"""Reads numbers, table sizes and settings, whether they come as text or as Python values."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

from simcards.core.game import Setup, SomeGame, Variant
from simcards.core.streams import MAX_SEED
from simcards.errors import InputError, brief

Count = int | float | str
Players = int | str | Iterable[int]
Rules = Mapping[str, object]
Item = TypeVar("Item")

MAX_GAMES = 10**12
DEFAULT_MOVE_TIMEOUT = 60
_LONGEST_COUNT = 100
_AMBIGUOUS_FRACTION = 0.1  # typed without its %, a number this large was hardly meant as a fraction

_COUNT = re.compile(r"(\d{1,3}(?:,\d{3})+|\d[\d_]*(?:\.\d+)?(?:e\+?\d{1,3})?) ?([kmb]?)")
_SUFFIXES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}


def read_count(given: Count, name: str = "--games", least: int = 1, most: int = MAX_GAMES) -> int:
    """Returns the whole number that is written as 200000, 200k, 2M, 1B, 1e6 or 1_000_000."""
    if isinstance(given, int) and given.bit_length() > 300:  # too long to print
        raise InputError(f"{name} must be from {least} to {most:,}.")
    text = str(given).strip().lower()
    if len(text) > _LONGEST_COUNT:
        raise InputError(f"{name} is limited to {most:,}, and {brief(given)} is too long.")
    match = _COUNT.fullmatch(text)
    count = Fraction(Decimal(re.sub("[,_]", "", match[1]))) * _SUFFIXES[match[2]] if match else None
    if count is not None and count > most:
        raise InputError(f"{name} is limited to {most:,}, and {brief(given)} is more.")
    if count is None or count < least or count != int(count):
        examples = ", such as 200000, 200k, 2M or 1e6" if name.endswith("games") else ""
        raise InputError(f"{name} must be a whole number of at least {least}{examples}, not {brief(given)}.")
    return int(count)


def read_seed(given: Count) -> int:
    return read_count(given, "--seed", least=0, most=MAX_SEED)


def read_move_timeout(given: float | str | None) -> float:
    """Returns the limit in seconds. A 0 stands for no limit, and becomes infinity."""
    try:
        seconds = DEFAULT_MOVE_TIMEOUT if given is None else float(str(given).strip().lower().removesuffix("s"))
    except ValueError:
        seconds = math.nan
    if not seconds >= 0:
        raise InputError(f"--move-timeout must be a number of seconds, or 0 for no limit, not {brief(given)}.")
    return seconds or math.inf


def read_fraction(given: float | str, name: str, zero_allowed: bool = False) -> float:
    """Returns the fraction that is written as 0.25% or as 0.0025."""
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
    """Returns the table sizes that are written as 4, 2,4 or 2-6, smallest first."""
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


def read_setups(game: SomeGame, players: Players | None, rules: Rules | None, variant: Variant | None) -> list[Setup]:
    sizes = [game.default_players] if players is None else read_players(players)
    return [game.setup(size, rules, variant) for size in sizes]


def one_setup(setups: Sequence[Setup], refusal: str) -> Setup:
    if len(setups) > 1:
        raise InputError(refusal)
    return setups[0]


def as_list(given: Iterable[Item] | Item | None) -> list[Item]:
    """Returns a list of the things given, which may be one, several or None."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def parse_settings(text: str, kind: str) -> dict[str, str]:
    """Returns the values by name from text such as `name=value,name=value`."""
    settings: dict[str, str] = {}
    for item in filter(str.strip, text.split(",")):
        name, equals, value = (part.strip() for part in item.partition("="))
        if not (name and equals):
            raise InputError(f"{brief(item)} is not a {kind} setting. Write it as name=value.")
        if settings.setdefault(name, value) != value:
            raise InputError(f"{kind} {name} is set to both {settings[name]} and {value}. Keep one.")
    return settings
