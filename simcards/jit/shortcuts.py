"""Spares numba the work that it would repeat for each operator on whole numbers, which is most of our code."""

import copy
import operator
from typing import Any

from numba import types
from numba.core import typing
from numba.core.lowering import Lower

_WHOLE = (types.Integer, types.Boolean)

_signatures: dict[tuple[Any, tuple[Any, ...]], Any] = {}


class _RememberingContext(typing.Context):
    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        is_pythons = getattr(getattr(function, "typing_key", function), "__module__", "") in ("builtins", "_operator")
        is_plain = is_pythons or isinstance(function, types.Function)
        if keywords or not (is_plain and all(isinstance(each, _WHOLE) for each in arguments)):
            return super().resolve_function_type(function, arguments, keywords)
        key = function, tuple(map(types.unliteral, arguments) if is_pythons else arguments)
        if key not in _signatures:
            _signatures[key] = super().resolve_function_type(*key, keywords)
        return _signatures[key]


def remembering(context: Any) -> Any:
    """Returns a twin of numba's typing context that types each operation on whole numbers only once."""
    twin = copy.copy(context)
    twin.__class__ = _RememberingContext
    return twin


class QuickLower(Lower):
    """numba's step from typed code to LLVM instructions, with a shorter way for whole numbers."""

    def lower_binop(self, kind: Any, expr: Any, function: Any) -> Any:
        signature = self.fndesc.calltypes[expr]
        if function in (operator.pow, operator.ipow) or not all(each == types.int64 for each in signature.args):
            return super().lower_binop(kind, expr, function)
        operands = [self._cast_var(each, types.int64) for each in (expr.lhs, expr.rhs)]
        result = self.context.get_function(function, signature)(self.builder, operands)
        return self.context.cast(self.builder, result, signature.return_type, kind)

    def delvar(self, name: str) -> None:
        if self.context.data_model_manager[self.typeof(name)].contains_nrt_meminfo():
            super().delvar(name)
