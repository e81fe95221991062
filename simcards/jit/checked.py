"""A user's compiled arithmetic gives Python's value, or it traps: it notes its line, and fails.

An overflow can't trap at once, since a mask may yet cut the wrong bits off. So a variable that may be wrong has a
flaw beside it. Copies and ring operations pass the flaw on, a mask clears it, and any other use traps.
"""

import ctypes
import functools
import math
from collections.abc import Iterable
from types import CodeType
from typing import Any, NamedTuple

from llvmlite import binding
from llvmlite.ir import GlobalVariable
from numba import types
from numba.core import cgutils, ir
from numba.core.callconv import CPUCallConv
from numba.core.cpu import CPUContext

from simcards.jit.native_structs import WORD
from simcards.jit.shortcuts import QuickLower
from simcards.jit.snapshot import Snapshot
from simcards.jit.whole_numbers import OPERATIONS, SOUND, Arithmetic

SNAPSHOT = "__snapshot__"  # the global that marks a function as one to check

_REASONS = (
    _OVERFLOW := "A whole number here needs more than the 64 bits that compiled code has. Keep it smaller, use a "
    "float, or mask it in the same function, as in (a * b) & 0xFFFFFFFF.",
    _NEGATIVE_POWER := "A whole number has no negative power in compiled code. Use a float, as in 2.0 ** -n.",
    _NEGATIVE_SHIFT := "It shifts by a negative count. Shift the other way instead.",
    _NO_RESULT := "A power or a math function has no finite real result here, as with math.log(0). Test its "
    "arguments first, since compiled code can't catch this.",
    _NOT_WHOLE := "It makes a whole number of nan, inf or a float beyond 64 bits. Test the float, or keep it a float.",
    _INVERTED_BOOL := "In Python ~True is -2, and in compiled code it is False. Write `not x`, or ~int(x).",
    _UNSET := "It reads a variable that has no value yet. Give it one before the `if` or the loop that sets it.",
)
_PREFIXES = {"builtins": "", "_operator": "", "math": "math."}
_ROUNDING = ("int", "round", "math.floor", "math.ceil", "math.trunc")
_NO_VALUE = WORD(-1)  # the flaw of an unset variable
_TRAPPED = cgutils.int32_t(2)  # numba takes any positive status for an exception, and itself uses only 1

_SYMBOL, _last_site = "simcards_last_trap", ctypes.c_int64()
binding.add_symbol(_SYMBOL, ctypes.addressof(_last_site))


class Trap(NamedTuple):
    """Where and why compiled code stopped rather than work out another value than Python would."""

    file: str
    line: int
    reason: str


def take_trap(snapshot: Snapshot) -> Trap | None:
    """Returns this process's last trap, once, if it was in a function that the snapshot reaches."""
    site = _last_site.value
    for function in snapshot.reachable() if site else ():
        if function.is_checked and _number_of(function) == site >> 24 & 0xFFFFFFFF:
            _last_site.value = 0
            return Trap(function.code.co_filename, _lines(function.code)[site >> 4 & 0xFFFFF], _REASONS[site & 0xF])
    return None


def _number_of(function: Snapshot) -> int:
    return int(function.fingerprint[:8], 16)


def _lines(code: CodeType) -> list[int]:
    """Lists each instruction's line. A site names an instruction, since cached code outlives line numbers."""
    inner = [line for each in code.co_consts if isinstance(each, CodeType) for line in _lines(each)]
    return [line or code.co_firstlineno for line, *_ in code.co_positions()] + inner


class _Uncatchable(CPUCallConv):
    """A calling convention in which a trap passes through `except`, which would make it a wrong value again."""

    def return_status_propagate(self, builder: Any, status: Any) -> None:
        with cgutils.if_unlikely(builder, builder.icmp_signed("==", status.code, _TRAPPED)):
            builder.store(status.excinfoptr, self._get_excinfo_argument(builder.function))
            builder.ret(_TRAPPED)
        super().return_status_propagate(builder, status)


class _Context(CPUContext):
    call_conv = property(_Uncatchable)


class CheckedLower(QuickLower):
    """numba's step from typed code to LLVM instructions, with the checks added."""

    def pre_lower(self) -> None:
        super().pre_lower()
        self.context.__class__ = _Context  # it is this function's own copy
        snapshot = self.func_ir.func_id.func.__globals__[SNAPSHOT]
        self._number, self._lines = _number_of(snapshot), _lines(snapshot.code)
        assignments = [each for block in self.blocks.values() for each in block.find_insts(ir.Assign)]
        copies = [(each.target.name, each.value.name) for each in assignments if isinstance(each.value, ir.Var)]
        doubtful = {each.target.name for each in assignments if _is_unset(each.value) or self._is_whole(each.value)}
        while more := {target for target, source in copies if source in doubtful} - doubtful:
            doubtful |= more
        self._flaws = {name: cgutils.alloca_once(self.builder, WORD) for name in sorted(doubtful)}

    def lower_inst(self, inst: Any) -> None:
        if not isinstance(inst, ir.Assign):
            self._use(inst.list_vars())
        super().lower_inst(inst)

    def lower_assign(self, kind: Any, inst: Any) -> Any:
        value, flaw = inst.value, _NO_VALUE if _is_unset(inst.value) else SOUND
        if self._is_whole(value):
            result, flaw = self._whole(value)
            result = self.context.cast(self.builder, result, self.fndesc.calltypes[value].return_type, kind)
        elif isinstance(value, ir.Var):
            result, flaw = self._copy(kind, inst), self._flaw(value)
        elif isinstance(value, ir.Expr):
            self._use(value.list_vars())
            result = self._other(kind, value)
        else:
            if isinstance(value, ir.Yield):  # a generator keeps its variables, but not their flaws
                self._use([value.value])
                kept = self.generator_info.yield_points[value.index].live_vars
                self._use([ir.Var(inst.target.scope, name, self.loc) for name in sorted(kept)], ">")
            result = super().lower_assign(kind, inst)
        if inst.target.name in self._flaws:
            self.builder.store(flaw, self._flaws[inst.target.name])
        return result

    def _copy(self, kind: Any, inst: Any) -> Any:
        names = {each.name.partition(".")[0] for each in (inst.target, inst.value)}
        if len(names) == 2 and not any(name.startswith("$") for name in names):  # or it is the compiler's own copy
            self._use([inst.value], "<")
        if isinstance(kind, types.Float):  # what numba makes of a variable that is now signed and now unsigned
            self._trap(self._is_huge(inst.value), self._site(_OVERFLOW))
        return super().lower_assign(kind, inst)

    def _whole(self, expr: Any) -> tuple[Any, Any]:
        """Returns the lowest 64 bits of Python's result, and their flaw."""
        (function, operands), returns = self._operation(expr), self.fndesc.calltypes[expr].return_type
        self._use(operands, "<")
        here = self._site(_OVERFLOW) if returns.signed else SOUND  # NumPy's unsigned numbers wrap in Python too
        arithmetic = Arithmetic(self.builder, here, returns.signed, self._trap, lambda: self.lower_expr(returns, expr))
        numbers = [
            arithmetic.number(self._load(each, types.int64), self._flaw(each), self._is_huge(each)) for each in operands
        ]
        if function in ("pow", "lshift", "rshift"):
            self._trap(arithmetic.is_flawed(numbers[1].flaw), numbers[1].flaw)
            reason = _NEGATIVE_POWER if function == "pow" else _NEGATIVE_SHIFT
            self._trap(self.builder.not_(numbers[1].is_natural), self._site(reason))
        return getattr(arithmetic, function)(*numbers)  # type: ignore[no-any-return]

    def _other(self, kind: Any, expr: Any) -> Any:
        """Lowers any expression but arithmetic on whole numbers."""
        function, operands = self._operation(expr)
        if not function:
            return self.lower_expr(kind, expr)
        returns, takes = self.fndesc.calltypes[expr].return_type, self.fndesc.calltypes[expr].args
        if function == "invert" and returns == types.boolean:
            self._trap(cgutils.true_bit, self._site(_INVERTED_BOOL))
        if function in _ROUNDING and isinstance(returns, types.Integer) and isinstance(takes[0], types.Float):
            fits = self._is_below(self._load(operands[0], types.float64), 2.0**63)
            self._trap(self.builder.not_(fits), self._site(_NOT_WHOLE))
        if (function == "pow" or function.startswith("math.")) and isinstance(returns, types.Float):
            return self.context.cast(self.builder, self._real(expr, returns), types.float64, kind)
        return self.lower_expr(kind, expr)

    def _real(self, expr: Any, returns: Any) -> Any:
        """Keeps Python's rule that only a nan may give a nan, and only a nan or an inf may give an inf."""
        builder, (function, operands) = self.builder, self._operation(expr)
        floats = [self._load(each, types.float64) for each in operands]
        if function == "pow" and returns == types.float64:  # numba may multiply instead, which rounds differently
            result = builder.call(self.module.declare_intrinsic("llvm.pow", [floats[0].type]), floats)
        else:
            result = self.lower_expr(types.float64, expr)
        for is_proper in (lambda x: builder.fcmp_ordered("ord", x, x), lambda x: self._is_below(x, math.inf)):
            is_error = functools.reduce(builder.and_, map(is_proper, floats), builder.not_(is_proper(result)))
            self._trap(is_error, self._site(_NO_RESULT))
        return result

    def _operation(self, value: Any) -> tuple[str, list[Any]]:
        """Returns the name of an operator or of a standard function of numbers, and its operands."""
        match value:
            case ir.Expr(op="binop"):
                return value.fn.__name__, [value.lhs, value.rhs]
            case ir.Expr(op="inplace_binop"):
                return value.immutable_fn.__name__, [value.lhs, value.rhs]
            case ir.Expr(op="unary"):
                return value.fn.__name__, [value.value]
            case ir.Expr(op="call") if not (value.vararg or value.kws):
                function: Any = getattr(self.typeof(value.func.name), "typing_key", None)
                if (prefix := _PREFIXES.get(getattr(function, "__module__", ""))) is not None:
                    return prefix + function.__name__, value.args
        return "", []

    def _is_whole(self, value: Any) -> bool:
        is_listed = self._operation(value)[0] in OPERATIONS
        return is_listed and self.fndesc.calltypes[value].return_type in (types.int64, types.uint64)

    def _load(self, variable: Any, kind: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(variable.name), self.typeof(variable.name), kind)

    def _flaw(self, variable: Any) -> Any:
        return self.builder.load(self._flaws[variable.name]) if variable.name in self._flaws else SOUND

    def _is_huge(self, variable: Any) -> Any:
        """Returns whether it is 2**63 or more, as a constant can be."""
        if types.unliteral(self.typeof(variable.name)) != types.uint64:
            return cgutils.false_bit
        return self.builder.icmp_signed("<", self.loadvar(variable.name), WORD(0))

    def _is_below(self, real: Any, size: float) -> Any:
        magnitude = self.builder.call(self.module.declare_intrinsic("llvm.fabs", [real.type]), [real])
        return self.builder.fcmp_ordered("<", magnitude, real.type(size))

    def _use(self, variables: Iterable[Any], comparison: str = "!=") -> None:
        """Traps on any flaw. With "<" only a missing value counts, and with ">" only an overflow."""
        builder = self.builder
        for flaw in [self._flaw(each) for each in variables if each.name in self._flaws]:
            site = builder.select(builder.icmp_signed("==", flaw, _NO_VALUE), self._site(_UNSET), flaw)
            self._trap(builder.icmp_signed(comparison, flaw, SOUND), site)

    def _site(self, reason: str) -> Any:
        """Returns a word with 32 bits for the function, 20 for the instruction and 4 for the reason."""
        instruction = self._lines.index(self.loc.line) if self.loc.line in self._lines else 0
        return WORD(self._number << 24 | instruction << 4 | _REASONS.index(reason))

    def _trap(self, condition: Any, site: Any) -> None:
        if condition is not cgutils.false_bit:
            with cgutils.if_unlikely(self.builder, condition):
                self.builder.store(site, self.module.globals.get(_SYMBOL) or GlobalVariable(self.module, WORD, _SYMBOL))
                self.set_exception(ArithmeticError)
                self.builder.ret(_TRAPPED)


def _is_unset(value: Any) -> bool:
    return isinstance(value, ir.Expr) and value.op in ("null", "undef")
