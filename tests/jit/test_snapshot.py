"""A fingerprint changes with whatever a function reaches, and with nothing else."""

import pytest

from simcards.jit.snapshot import take_snapshot

HEADER = "import enum, numpy as np\nfrom simcards.jit.structs import Struct\n"


def fingerprint(source):
    scope = {"__name__": "bots"}
    exec(HEADER + source, scope)
    return take_snapshot(scope["root"]).fingerprint


@pytest.mark.parametrize(
    "source",
    [
        "def root(): return {}",
        "def root(): return (0, 0, 9)[0:{}]",
        "import types\nM = types.ModuleType('m')\nM.A = {}\ndef root(): return M.A",
        "import collections\nA = collections.namedtuple('A', 'x')(np.array([{}]))\ndef root(): return A",
        "A = np.zeros(1, [('f{}', int)])\ndef root(): return A",
        "import numba\nhelper = numba.njit(fastmath={} == 1)(lambda: 0)\ndef root(): return helper()",
        "A = {}\ndef root(): return A",
        "A = (1, [2, ({},)])\ndef root(): return A",
        "A = {{5, {}}}\ndef root(): return A",
        "A = np.array([1, {}])\ndef root(): return A[1]",
        "A = np.zeros(4).reshape({}, -1)\ndef root(): return A",
        "A = np.zeros(8, np.int8).view(f'i{}')\ndef root(): return A",
        "A = (np.array([{}.5]),)\ndef root(): return A",
        "A = np.int64({})\ndef root(): return A",
        "def helper(n={}): return n\ndef root(): return helper()",
        "def helper(*, n={}): return n\ndef root(): return helper()",
        "def deep(): return {}\ndef helper(): return deep()\ndef root(): return helper()",
        "def make(n): return lambda: n\nroot = make({})",
        "A = {}\ndef root(): return [A for _ in range(2)]",
        "class E(enum.IntEnum): A = {}\ndef root(): return E.A",
        "class S(Struct):\n def get(self): return {}\ndef root(): return S",
    ],
)
def test_an_edit_to_anything_that_is_reached_is_noticed(source):
    assert fingerprint(source.format(1)) == fingerprint(source.format(1)) != fingerprint(source.format(2))


def test_remarks_and_what_is_not_reached_are_ignored():
    source = "def root(): return 1"
    assert fingerprint(source) == fingerprint(f"UNUSED = 2\n\n# a remark\n{source}")


@pytest.mark.parametrize(
    "value",
    [
        "object()",
        "{1: 2}",
        "np.array([None])",
        "type(np)('mine')",
        "np.vectorize(abs)",
        "[].append",
        "(1, type('C', (), {}))",
    ],
)
def test_what_cannot_be_captured_gives_a_fingerprint_that_never_recurs(value):
    source = f"A = {value}\ndef helper(): return A\ndef root(): return helper()"
    assert fingerprint(source) != fingerprint(source)


@pytest.mark.parametrize(
    "value", ["np.sum", "np.float32", "np.sqrt", "np.linalg.norm", "np.pi", "np.dtype(int)", "np", "ValueError", "len"]
)
def test_the_standard_libraries_are_known_by_name(value):
    assert fingerprint(f"A = {value}\ndef root(): return A, {value}") == fingerprint(
        f"A = {value}\ndef root(): return A, {value}"
    )
