"""The shortcuts through numba change nothing that a user's code can do."""

import operator

from numba import types
from numba.extending import overload

from simcards.jit import compile_entry
from simcards.jit.snapshot import take_snapshot


def test_a_users_own_operator_on_whole_numbers_compiles():
    @overload(operator.matmul)
    def _(left, right):
        if isinstance(left, types.Integer):
            return lambda left, right: 10 * left + right
        return None

    assert compile_entry(take_snapshot(lambda number: number @ (number + 1)), (int,), "a test")(5) == 56
