"""Random streams. Each comes from the seed, a game's number and what it is for, and from nothing else."""

import numbers

from simcards import cards
from simcards.errors import InputError, brief
from simcards.jit.bits import deposit, each_bit, multiply_add, multiply_high
from simcards.jit.structs import Struct, Words

DEFAULT_SEED = 1
MAX_SEED = 2**63 - 1

# The generator is wyrand: a counter with an odd stride, scrambled by one wide multiplication.
_STRIDE = 0xA0761D6478BD642F - (1 << 64)
_SALT = 0xE7037ED1A0B428DB - (1 << 64)
# Keys count with another stride, so that they don't walk along a stream.
_KEY_STRIDE = 0x9E3779B97F4A7C15 - (1 << 64)


def _scramble(word: int) -> int:
    return multiply_high(word, word ^ _SALT) ^ multiply_add(word, word ^ _SALT, 0)


def derive(key: int, index: int) -> int:
    """Returns a key that is unrelated to `key`, and to those of other indexes."""
    return _scramble(multiply_add(index, _KEY_STRIDE, key))


def game_key(seed: int, number: int) -> int:
    return derive(derive(derive(_STRIDE, seed), 0), number)


def seat_key(game: int, seat: int) -> int:
    return derive(game, 1 + seat)


def deck_key(game: int, deal: int) -> int:
    """Returns the key that shuffles a game's deal. Only a match has more than deal 0."""
    return derive(game, -1 - deal)


class Rng(Struct):
    """A policy's only source of chance. Two with the same seed give the same numbers."""

    _counter: int

    def __init__(self, seed: int | None = None) -> None:
        if seed is not None and not (isinstance(seed, numbers.Integral) and 0 <= seed <= MAX_SEED):
            raise InputError(f"a seed is a whole number from 0 to {MAX_SEED:,}, not {brief(seed)}.")
        self._counter = 0 if seed is None else game_key(int(seed), -1)

    def below(self, n: int) -> int:
        """Returns a whole number from 0 to n - 1."""
        if n < 1:
            raise ValueError("rng.below(n) needs an n of at least 1")
        return draw_below(self, n)

    def random(self) -> float:
        """Returns a number from 0 up to, but not including, 1."""
        return draw_below(self, 1 << 53) / (1 << 53)

    def card(self, among: int) -> int:
        """Returns one of these cards, or NONE if there are none."""
        return deposit(1 << draw_below(self, cards.count(among)), among)

    def card_or_none(self, among: int) -> int:
        """Returns one of these cards or NONE, each as likely as the next."""
        return deposit(1 << draw_below(self, cards.count(among) + 1), among)


def stream(key: int) -> Rng:
    """Returns the stream that starts at a key. Compiled code restarts a scratch one instead."""
    rng = Rng.__new__(Rng)
    rng._counter = key
    return rng


def key_of(rng: Rng) -> int:
    """Returns the key at which a stream stands, from which `stream` would go on."""
    return rng._counter


def restart(rng: Rng, key: int) -> None:
    rng._counter = key


def draw_below(rng: Rng, n: int) -> int:
    rng._counter = multiply_add(1, _STRIDE, rng._counter)
    return multiply_high(_scramble(rng._counter), n)


def shuffle_into(deck: Words, pack: int, rng: Rng) -> None:
    """Lays the cards of `pack` out in random order, from deck[0] on."""
    size = 0
    for card in each_bit(pack):
        place = draw_below(rng, size + 1)
        deck[size] = deck[place]
        deck[place] = card
        size += 1  # noqa: SIM113 (enumerate compiles to slower code)
