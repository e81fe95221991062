"""The compiled twins of `vectors`, as LLVM's own vectors, which it fits to any processor."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from simcards.compiling.vectors import LANES

_LANE_TYPES = {types.int16: ir.IntType(16), types.int32: ir.IntType(32), types.float32: ir.FloatType()}
_INDEX = ir.IntType(32)


class VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.is_float = dtype, dtype is types.float32
        super().__init__(f"vector({dtype})")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(_LANE_TYPES[self.dtype], LANES)


register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
_INTEGERS, _FLOATS = VectorType(types.int32), VectorType(types.float32)


def _emitting(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda context, builder, signature, values: emit(builder, *values)


def _memory_of(dtype: Any) -> Any:
    pointer = _LANE_TYPES[dtype].as_pointer()
    return intrinsic(
        lambda typing, address: _emitting(
            types.CPointer(dtype)(types.int64), lambda builder, word: builder.inttoptr(word, pointer)
        )
    )


shorts_at, integers_at, floats_at = map(_memory_of, (types.int16, types.int32, types.float32))


def _row(builder: Any, kind: VectorType, pointer: Any, row: Any) -> Any:
    return builder.gep(builder.bitcast(pointer, kind.llvm.as_pointer()), [row])


@intrinsic
def load(typing: Any, memory: Any, row: Any) -> Any:
    kind = VectorType(memory.dtype)
    return _emitting(kind(memory, types.int64), lambda builder, *at: builder.load(_row(builder, kind, *at), align=2))


@intrinsic
def store(typing: Any, memory: Any, row: Any, vector: Any) -> Any:
    def emit(builder: Any, pointer: Any, index: Any, value: Any) -> None:
        builder.store(value, _row(builder, vector, pointer, index), align=2)

    return _emitting(types.none(memory, types.int64, VectorType(memory.dtype)), emit)


@intrinsic
def zeros(typing: Any, like: Any) -> Any:
    kind = VectorType(like.dtype)
    return _emitting(kind(like), lambda builder, _: kind.llvm(None))


@intrinsic
def where_positive(typing: Any, gate: Any, vector: Any) -> Any:
    def emit(builder: Any, gates: Any, values: Any) -> Any:
        compare = builder.fcmp_ordered if gate.is_float else builder.icmp_signed
        return builder.select(compare(">", gates, gate.llvm(None)), values, vector.llvm(None))

    return _emitting(vector(gate, vector), emit)


def _lanes(builder: Any, vector: Any, chosen: range) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(chosen))(list(chosen)))


@intrinsic
def dot(typing: Any, one: Any, other: Any) -> Any:
    def of_floats(builder: Any, left: Any, right: Any) -> Any:
        products = builder.fmul(left, right)
        while (half := products.type.count // 2) > 0:
            products = builder.fadd(
                _lanes(builder, products, range(half)), _lanes(builder, products, range(half, 2 * half))
            )
        return builder.fpext(builder.extract_element(products, _INDEX(0)), ir.DoubleType())

    def of_shorts(builder: Any, *vectors: Any) -> Any:
        products = builder.mul(*(builder.sext(each, _INTEGERS.llvm) for each in vectors))
        name, kind = f"llvm.vector.reduce.add.v{LANES}i32", ir.FunctionType(_INDEX, [_INTEGERS.llvm])
        total = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [products])
        return builder.sext(total, ir.IntType(64))

    return (
        _emitting(types.float64(one, one), of_floats) if one.is_float else _emitting(types.int64(one, one), of_shorts)
    )


@intrinsic
def root(typing: Any, vector: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        name, kind = f"llvm.sqrt.v{LANES}f32", ir.FunctionType(_FLOATS.llvm, [_FLOATS.llvm])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])

    return _emitting(_FLOATS(_FLOATS), emit)


@intrinsic
def to_integers(typing: Any, vector: Any) -> Any:
    return _emitting(_INTEGERS(_FLOATS), lambda builder, value: builder.fptosi(value, _INTEGERS.llvm))


@intrinsic
def to_floats(typing: Any, vector: Any) -> Any:
    return _emitting(_FLOATS(_INTEGERS), lambda builder, value: builder.sitofp(value, _FLOATS.llvm))


def _offer(operation: Callable[..., Any], in_place: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, vector: Any, other: Any) -> Any:
        def emit(builder: Any, left: Any, right: Any) -> Any:
            if other != vector:  # a number, which goes to every lane
                first = builder.insert_element(vector.llvm(None), right, _INDEX(0))
                right = builder.shuffle_vector(first, first, _INTEGERS.llvm(None))
            return getattr(builder, f"f{instruction}" if vector.is_float else instruction)(left, right)

        return _emitting(vector(vector, other if other == vector else vector.dtype), emit)

    for each in (operation, in_place):
        overload(each, jit_options={"forceinline": True})(
            lambda vector, other: (
                (lambda vector, other: apply(vector, other)) if isinstance(vector, VectorType) else None
            )
        )


_offer(operator.add, operator.iadd, "add")
_offer(operator.sub, operator.isub, "sub")
_offer(operator.mul, operator.imul, "mul")
_offer(operator.truediv, operator.itruediv, "div")
