"""Python's operators on 64-bit words, as LLVM instructions that keep track of which bits are wrong.

Each gives the lowest bits of Python's result, and a flaw. That is `SOUND`, or else the site of an overflow, under a
count of the word's top bits that right shifts have spoiled since.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from numba.core import cgutils

from simcards.jit.native_structs import WORD

_BITWISE = ("lshift", "rshift", "and_", "or_", "xor", "invert")
OPERATIONS = ("add", "sub", "mul", "neg", "abs", "pow", "floordiv", "mod", *_BITWISE)  # as `operator` names them
SOUND = WORD(0)
_SITE_BITS = WORD(56)

Result: TypeAlias = tuple[Any, Any]  # a word and its flaw


class Number(NamedTuple):
    word: Any
    flaw: Any
    is_natural: Any  # whether the word, read as unsigned, is exactly Python's value


@dataclass
class Arithmetic:
    """The emitter of one operation. The caller has made sure that an exponent or a shift's count is natural."""

    builder: Any
    site: Any
    is_signed: bool
    trap: Callable[[Any, Any], None]  # takes a condition and a site
    as_numba_does: Callable[[], Any]

    def number(self, word: Any, flaw: Any, is_huge: Any) -> Number:
        fits = self.builder.or_(self.builder.icmp_signed(">=", word, WORD(0)), is_huge)
        is_natural = self.builder.and_(fits, self.builder.not_(self.is_flawed(flaw)))
        return Number(word, self.builder.select(is_huge, self.site, flaw), is_natural)

    def is_flawed(self, flaw: Any) -> Any:
        return self.builder.icmp_signed("!=", flaw, SOUND)

    def add(self, left: Number, right: Number) -> Result:
        return self._ring(self.builder.sadd_with_overflow, left, right)

    def sub(self, left: Number, right: Number) -> Result:
        return self._ring(self.builder.ssub_with_overflow, left, right)

    def mul(self, left: Number, right: Number) -> Result:
        return self._ring(self.builder.smul_with_overflow, left, right)

    def neg(self, number: Number) -> Result:
        return self.sub(Number(WORD(0), SOUND, cgutils.true_bit), number)

    def invert(self, number: Number) -> Result:
        return self.builder.not_(number.word), number.flaw

    def or_(self, left: Number, right: Number) -> Result:
        return self.builder.or_(left.word, right.word), self._worse(left.flaw, right.flaw)

    def xor(self, left: Number, right: Number) -> Result:
        return self.builder.xor(left.word, right.word), self._worse(left.flaw, right.flaw)

    def and_(self, left: Number, right: Number) -> Result:
        builder, word = self.builder, self.builder.and_(left.word, right.word)
        is_cut = builder.or_(self._cuts(left, right), self._cuts(right, left))
        is_exact = builder.and_(is_cut, builder.icmp_signed(">=", word, WORD(0)))
        return word, builder.select(is_exact, SOUND, self._worse(left.flaw, right.flaw))

    def mod(self, left: Number, right: Number) -> Result:
        builder, mask = self.builder, right._replace(word=self.builder.sub(right.word, WORD(1)))
        is_mask = builder.and_(builder.icmp_signed("==", builder.ctpop(right.word), WORD(1)), self._cuts(mask, left))
        word = builder.select(is_mask, builder.and_(left.word, mask.word), self.as_numba_does())
        return self._exact(word, builder.select(is_mask, SOUND, self._worse(left.flaw, right.flaw)))

    def floordiv(self, left: Number, right: Number) -> Result:
        negated = self.builder.select(self.builder.icmp_signed("==", right.word, WORD(-1)), self.neg(left)[1], SOUND)
        return self._exact(self.as_numba_does(), self._worse(self._worse(left.flaw, right.flaw), negated))

    def abs(self, number: Number) -> Result:
        word, flaw = self.neg(number)
        return self._exact(self.builder.select(number.is_natural, number.word, word), flaw)

    def pow(self, base: Number, exponent: Number) -> Result:
        """Squares and multiplies from the exponent's top bit, so that no step is larger than the result."""
        builder, zeros = self.builder, self.builder.ctlz(exponent.word, cgutils.false_bit)
        word, flaw = (cgutils.alloca_once_value(builder, start) for start in (WORD(1), base.flaw))
        with cgutils.for_range(builder, WORD(64), start=zeros) as loop:
            is_set = builder.icmp_signed("<", builder.shl(exponent.word, loop.index), WORD(0))
            so_far = Number(builder.load(word), builder.load(flaw), None)
            factor = base._replace(word=builder.select(is_set, base.word, WORD(1)))
            squared = Number(*self.mul(so_far, so_far), None)
            for value, slot in zip(self.mul(squared, factor), (word, flaw), strict=True):
                builder.store(value, slot)
        return builder.load(word), builder.load(flaw)

    def lshift(self, left: Number, right: Number) -> Result:
        builder, (is_far, count) = self.builder, self._count(right)
        word = builder.select(is_far, WORD(0), builder.shl(left.word, count))
        overflows = builder.icmp_signed("!=", builder.ashr(word, count), left.word)
        return word, self._or_here(left.flaw, overflows)

    def rshift(self, left: Number, right: Number) -> Result:
        builder, (is_far, count) = self.builder, self._count(right)
        shift, rest = builder.ashr if self.is_signed else builder.lshr, builder.zext(is_far, WORD)
        spoiled = builder.add(left.flaw, builder.shl(builder.add(count, rest), _SITE_BITS))
        flaw = builder.select(self.is_flawed(left.flaw), spoiled, SOUND)
        self.trap(builder.icmp_signed(">=", builder.lshr(flaw, _SITE_BITS), WORD(64)), flaw)
        return shift(shift(left.word, count), rest), flaw

    def _count(self, count: Number) -> tuple[Any, Any]:
        """Returns whether it is more than the processor can shift by, and as much of it as that can."""
        is_far = self.builder.icmp_unsigned(">", count.word, WORD(63))
        return is_far, self.builder.select(is_far, WORD(63), count.word)

    def _cuts(self, mask: Number, number: Number) -> Any:
        """Returns whether the mask keeps none of the number's wrong bits."""
        spare, spoiled = self.builder.ctlz(mask.word, cgutils.false_bit), self.builder.lshr(number.flaw, _SITE_BITS)
        return self.builder.and_(mask.is_natural, self.builder.icmp_unsigned(">=", spare, spoiled))

    def _ring(self, operation: Callable[..., Any], left: Number, right: Number) -> Result:
        word, overflows = cgutils.unpack_tuple(self.builder, operation(left.word, right.word), 2)
        return word, self._or_here(self._worse(left.flaw, right.flaw), overflows)

    def _or_here(self, flaw: Any, overflows: Any) -> Any:
        return self.builder.select(self.is_flawed(flaw), flaw, self.builder.select(overflows, self.site, SOUND))

    def _worse(self, one: Any, other: Any) -> Any:
        return self.builder.select(self.builder.icmp_unsigned(">", one, other), one, other)

    def _exact(self, word: Any, flaw: Any) -> Result:
        """Traps at once, for a result of which a flaw leaves no bit right."""
        self.trap(self.is_flawed(flaw), flaw)
        return word, SOUND
