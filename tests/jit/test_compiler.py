"""Compiled code means what the plain Python does."""

from typing import Annotated, NamedTuple

import numba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcards.jit import bits, linking
from simcards.jit.compiler import _helper, compile_entry
from simcards.jit.entries import words_of
from simcards.jit.snapshot import take_snapshot
from simcards.jit.structs import Box, Struct, Words, copy_box, copy_into, new_box, scratch

SETS, WORDS = st.integers(0, 2**52 - 1), st.integers(-(2**63), 2**63 - 1)


def compiled(function, *arguments):
    return compile_entry(take_snapshot(function), arguments, "a test")


def every_primitive(which, one, other):
    total = 0
    for bit in bits.each_bit(one):
        total = total // 2 + bit
    counts = (bits.count_bits(one), bits.lowest_index(one), bits.bit_length(one))
    return (*counts, bits.deposit(one, other), bits.select(one & 1, one, other), total)[which]


def products(high, one, other):
    return bits.multiply_high(one, other) if high else bits.multiply_add(one, other, one)


@given(st.integers(0, 5), SETS, SETS)
def test_bit_primitives_are_their_python_bodies(which, one, other):
    assert compiled(every_primitive, int, int, int)(which, one, other) == every_primitive(which, one, other)


@given(st.integers(0, 1), WORDS, WORDS)
def test_products_wrap_as_their_python_bodies_do(high, one, other):
    assert compiled(products, int, int, int)(high, one, other) == products(high, one, other)


class Pair(NamedTuple):
    first: int
    second: int


class Ledger(Struct):
    total: int
    entries: Annotated[Words, 3]
    pair: Pair

    def add(self, amount, times=1):
        self.total += amount * times


class Safe(Box):
    holds = Ledger

    @property
    def total(self):
        return self.content.total

    def paid(self, amount):
        after = copy_box(self)
        after.content.add(amount)
        return after


def book(ledger, amount):
    draft = scratch(Ledger)
    copy_into(draft, ledger)
    draft.add(amount, times=ledger.pair.second)
    ledger.entries[1], ledger.pair = draft.total, Pair(amount, 7)
    return ledger.total


def test_a_struct_has_the_same_fields_and_methods_compiled():
    ledger = Ledger(total=5, entries=[1, 2, 3], pair=Pair(0, 3))
    words = words_of(ledger)
    assert compiled(book, Ledger, int)(words, 10) == book(ledger, 10) == 5
    assert words.tolist() == ledger.pack() == [5, 1, 35, 3, 10, 7]


def running_totals(count):
    safes = [new_box(Safe)]
    for amount in range(count):
        safes.append(safes[-1].paid(amount))
    return sum([safe.total for safe in safes])


def test_boxes_start_empty_and_stay_apart():
    assert compiled(running_totals, int)(5) == running_totals(5) == 0 + 0 + 1 + 3 + 6 + 10


@pytest.mark.parametrize("offset", [1, 2])
def test_functions_of_one_name_do_not_share_machine_code(offset):
    def helper(number):
        return number + offset

    def entry(number):
        return helper(number)

    assert compiled(entry, int)(10) == 10 + offset


def test_a_users_numba_options_are_kept_and_do_not_spread():
    def inverse(number):
        return 1 / number

    lenient, narrow = numba.njit(error_model="numpy")(lambda number: 1 / number), numba.njit("int8(int64)")(lambda n: n)
    hasty = numba.njit(fastmath=True)(lambda number: inverse(number))

    def entry(number):
        return (lenient(number) > 1e300) + narrow(number + 266) + int(hasty(2))

    assert compiled(entry, int)(0) == 11
    flags = [_helper(each).targetoptions["fastmath"] for each in take_snapshot(entry).reachable()[1:]]
    assert sorted(flags) == [False, False, False, True]


def test_a_users_helpers_print_yield_and_call_each_other(capsys):
    def is_even(number):
        return 1 if number == 0 else is_odd(number - 1)

    def is_odd(number):
        if number == 0:
            return 0
        return is_even(number - 1)

    def evens(limit):
        for number in range(limit):
            if is_even(number):
                yield number

    def shown(limit):
        found = [number for number in evens(limit)]  # noqa: C416 (numba can't list a generator)
        print(found)
        return sum(found)

    assert compiled(lambda limit: shown(limit), int)(5) == 6
    assert capsys.readouterr().out == "[0, 2, 4]\n"


def test_a_helper_may_call_itself_through_another_ones_argument():
    def best_of(score, number):
        return max(score(number - 1), score(number - 2))

    def depth(number):
        if number <= 0:
            return 0
        return 1 + best_of(depth, number)

    assert compiled(lambda number: depth(number) + depth(3), int)(5) == 8


def test_a_generator_keeps_its_place_among_bits():
    def doubled(word):
        for bit in bits.each_bit(word):
            yield 2 * bit

    def digits(word):
        total = 0
        for each in doubled(word):
            total = 100 * total + each
        return total

    assert compiled(digits, int)(0b1101) == 2_08_16


def test_only_a_recursive_helper_becomes_machine_code_and_callers_inline_it_as_it_was_before(monkeypatch):
    """Making machine code merges stack slots, which a second compile could misalign."""
    finalize, made = linking.MachineLibrary._finalize_specific, []

    def marking(library):
        made.append(library)
        finalize(library)
        library._final_module.name = "machine code"

    monkeypatch.setattr(linking.MachineLibrary, "_finalize_specific", marking)
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")

    def triangle(number):
        if number == 0:
            return 0
        return number + triangle(number - 1)

    def doubled(number):
        return 2 * triangle(number)

    assert compiled(lambda number: doubled(number), int)(4) == 20
    recursive, _ = made
    assert recursive.name.startswith("triangle")
    assert recursive._get_module_for_linking().name != "machine code"
