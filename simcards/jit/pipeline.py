"""numba's compiler, with the passes that simcards changes."""

import contextlib
import re
import threading
import traceback
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

from numba import njit, types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.ir_utils import raise_on_unsupported_feature
from numba.core.typed_passes import NativeLowering, NoPythonSupportedFeatureValidation
from numba.core.untyped_passes import MakeFunctionToJitFunction

from simcards.jit.checked import SNAPSHOT, CheckedLower
from simcards.jit.linking import MachineLibrary
from simcards.jit.native_structs import BoxType
from simcards.jit.shortcuts import QuickLower, remembering

_compiling = threading.local()
_managers: dict[tuple[type, bool], Any] = {}


class FunctionFailure(NamedTuple):
    """A function that numba failed on."""

    code: CodeType
    line: int | None
    message: str


class CompileError(Exception):
    """numba's whole message, and the functions that it failed on, innermost first."""

    def __init__(self, message: str, failures: list[FunctionFailure]) -> None:
        super().__init__(message, failures)
        self.message, self.failures = message, failures


@contextlib.contextmanager
def explaining_failures() -> Iterator[None]:
    """Turns any error of the compiler meanwhile into a CompileError."""
    _compiling.failures = []
    try:
        yield
    except Exception as error:  # numba reports some mistakes as its own errors and some as Python's
        raise CompileError(str(error) or repr(error), _compiling.failures) from error


@register_pass(mutates_CFG=False, analysis_only=True)
class _Validation(NoPythonSupportedFeatureValidation):
    """A pass that shows numba boxes as arrays, since it lets only arrays have a method called `view`."""

    _name = "simcards_validation"

    def run_pass(self, state: Any) -> bool:
        kinds = {name: types.int64[:] if isinstance(kind, BoxType) else kind for name, kind in state.typemap.items()}
        raise_on_unsupported_feature(state.func_ir, kinds)
        return False


@register_pass(mutates_CFG=True, analysis_only=False)
class QuickLowering(NativeLowering):
    _name = "simcards_quick_lowering"
    lowering_class = QuickLower
    library_class: Any = MachineLibrary

    def run_pass(self, state: Any) -> bool:
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        is_changed: bool = super().run_pass(state)
        return is_changed


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(QuickLowering):
    _name = "simcards_checked_lowering"
    lowering_class = CheckedLower


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLambdas(MakeFunctionToJitFunction):
    """A pass that adds the checks to an inner function that numba compiles apart, such as a sort's key."""

    _name = "simcards_checked_lambdas"

    def run_pass(self, state: Any) -> bool:
        assignments = [each for block in state.func_ir.blocks.values() for each in block.find_insts(ir.Assign)]
        inner = [each for each in assignments if isinstance(each.value, ir.Expr) and each.value.op == "make_function"]
        is_changed: bool = super().run_pass(state)
        for made in (each.value for each in inner if isinstance(each.value, ir.Global)):
            made.value = njit(pipeline_class=Pipeline)(made.value.py_func)
        return is_changed


class Pipeline(CompilerBase):
    """numba's pipeline, which checks a user's arithmetic and notes where it fails."""

    lowering: type = QuickLowering
    checked_lowering: type = _CheckedLowering
    skipped: tuple[type, ...] = ()

    def compile_extra(self, function: Any) -> Any:
        self.state.typingctx = remembering(self.state.typingctx)
        try:
            return super().compile_extra(function)
        except Exception as error:  # by the time that it reaches a caller, only the caller's line is sure to be in it
            failure = FunctionFailure(function.__code__, _line_of(error, function.__code__), str(error) or repr(error))
            getattr(_compiling, "failures", []).append(failure)
            raise

    def define_pipelines(self) -> list[Any]:
        key = type(self), SNAPSHOT in self.state.func_id.func.__globals__
        if key not in _managers:  # making one takes as long as compiling a small function
            _managers[key] = self._manager(is_checked=key[1])
        return [_managers[key]]

    def _manager(self, is_checked: bool) -> Any:
        manager = DefaultPassBuilder.define_nopython_pipeline(self.state)
        ours: dict[type, type] = {NoPythonSupportedFeatureValidation: _Validation, NativeLowering: self.lowering}
        if is_checked:
            ours |= {NativeLowering: self.checked_lowering, MakeFunctionToJitFunction: _CheckedLambdas}
        manager.passes = [(ours.get(step, step), about) for step, about in manager.passes if step not in self.skipped]
        manager.finalize()
        return manager


def _line_of(error: Exception, code: CodeType) -> int | None:
    """Returns the error's own line, or else that of the statement that numba was working on."""
    if told := re.search(rf"Raised from {re.escape(code.co_filename)} \((\d+)", str(error)):
        return int(told[1])
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    statements = [
        value for frame in reversed(frames) for value in frame.f_locals.values() if isinstance(value, ir.Inst)
    ]
    places = [getattr(each, "loc", None) for each in (error, *statements)]
    lines = {line for _, _, line in code.co_lines()} - {code.co_firstlineno}
    return next(
        (each.line for each in places if each and each.filename == code.co_filename and each.line in lines), None
    )
