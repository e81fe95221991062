"""High Card's house rule."""

from enum import IntEnum
from typing import Annotated, NamedTuple

from simcards.core.house_rules import house_rule


class Taker(IntEnum):
    HIGH_CARD = 0
    LOW_CARD = 1


class Rules(NamedTuple):
    taker: Annotated[int, house_rule(Taker.HIGH_CARD, "which card takes a trick")]
