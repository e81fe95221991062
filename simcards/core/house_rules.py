"""House rules as named options."""

from dataclasses import dataclass

from simcards.errors import InputError, brief
from simcards.text import listed, spell

RuleValue = bool | int | str

MAX_TARGET = 10_000


@dataclass(frozen=True)
class HouseRule:
    """A choice that ends in `:N`, such as `wins:N`, stands for any whole number from 1 to MAX_TARGET there."""

    name: str
    default: RuleValue
    choices: tuple[RuleValue, ...]
    meaning: str
    shows_under: tuple[tuple[str, RuleValue], ...] = ()  # other rules, without which it changes nothing

    def read(self, given: object) -> RuleValue:
        text = spell(given).strip().lower().replace("_", "-")
        kind, colon, number = (part.strip() for part in text.partition(":"))
        is_target = number.isdecimal() and len(number) < 10 and 1 <= int(number) <= MAX_TARGET
        for choice in self.choices:
            if choice == f"{kind}:N" and is_target:
                return f"{kind}:{int(number)}"
            if not colon and spell(choice) == text:
                return choice
        raise InputError(f"rule {self.name} can't be {brief(given)}. It takes {self.allowed}.")

    @property
    def allowed(self) -> str:
        text = listed(map(spell, self.choices), "or")
        return f"{text}, with N from 1 to {MAX_TARGET:,}" if ":N" in text else text
