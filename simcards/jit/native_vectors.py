"""The compiled twins of `vectors`, as LLVM's own vectors, which it fits to any processor."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from simcards.jit.native import has_feature
from simcards.jit.vectors import LANES, UNITS

_LANE_TYPES = {types.int16: ir.IntType(16), types.int32: ir.IntType(32), types.float32: ir.FloatType()}
_INDEX = ir.IntType(32)
_BLOCK = 4  # lanes of 32 bits, within which x86 shuffles most cheaply


class VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.is_float = dtype, dtype is types.float32
        super().__init__(f"vector({dtype})")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(_LANE_TYPES[self.dtype], LANES)


register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
_SHORTS, _INTEGERS, _FLOATS = map(VectorType, _LANE_TYPES)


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


@intrinsic(prefer_literal=True)
def scratch_shorts(typing: Any, rows: Any) -> Any:
    def emit(builder: Any, _: Any) -> Any:
        room = cgutils.alloca_once(builder, _SHORTS.llvm, size=rows.literal_value)
        return builder.bitcast(room, _SHORTS.llvm.element.as_pointer())

    return _emitting(types.CPointer(types.int16)(rows), emit)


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


@intrinsic
def shorts_in(typing: Any, words: Any) -> Any:
    return _emitting(_SHORTS(words), lambda builder, at: builder.load(_row(builder, _SHORTS, at, _INDEX(0)), align=8))


@intrinsic
def keep_shorts(typing: Any, words: Any, vector: Any) -> Any:
    def emit(builder: Any, pointer: Any, value: Any) -> None:
        builder.store(value, _row(builder, _SHORTS, pointer, _INDEX(0)), align=8)

    return _emitting(types.none(words, _SHORTS), emit)


def _lanes(builder: Any, vector: Any, chosen: Sequence[int], second: Any = None) -> Any:
    return builder.shuffle_vector(vector, second or vector, ir.VectorType(_INDEX, len(chosen))(list(chosen)))


def _halves(builder: Any, vector: Any) -> tuple[Any, Any]:
    half = vector.type.count // 2
    return _lanes(builder, vector, range(half)), _lanes(builder, vector, range(half, 2 * half))


def _widened(builder: Any, vector: Any, bits: int) -> Any:
    return builder.sext(vector, ir.VectorType(ir.IntType(bits), vector.type.count))


def _in_every_lane(builder: Any, number: Any, kind: Any) -> Any:
    return _lanes(builder, builder.insert_element(kind(None), number, _INDEX(0)), [0] * kind.count)


@intrinsic
def dot(typing: Any, one: Any, other: Any) -> Any:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        products = builder.fmul(left, right)
        while products.type.count > 1:
            products = builder.fadd(*_halves(builder, products))
        return builder.fpext(builder.extract_element(products, _INDEX(0)), ir.DoubleType())

    return _emitting(types.float64(_FLOATS, _FLOATS), emit)


@intrinsic
def leaky_layer(typing: Any, inputs: Any, shorts: Any, bias_bits: Any, leak_bits: Any) -> Any:
    def emit(builder: Any, values: Any, pointer: Any, *shifts: Any) -> Any:
        # Unless LLVM is kept from knowing the pointer, it widens the weights before a loop, and narrows them in it.
        pointer = builder.asm(ir.FunctionType(pointer.type, [pointer.type]), "", "=r,0", [pointer], side_effect=True)
        *rows, last = (builder.load(_row(builder, _SHORTS, pointer, _INDEX(row)), align=2) for row in range(UNITS + 1))
        levels = _sums(builder, [_partial_dots(builder, values, row) for row in rows])
        up, down = (_in_every_lane(builder, builder.trunc(bits, _INDEX), levels.type) for bits in shifts)
        biases, weights = _halves(builder, _lanes(builder, last, range(2 * UNITS)))
        levels = builder.add(levels, builder.shl(_widened(builder, biases, 32), up))
        passed = builder.select(builder.icmp_signed(">", levels, levels.type(None)), levels, builder.ashr(levels, down))
        terms = builder.mul(_widened(builder, passed, 64), _widened(builder, weights, 64))
        while terms.type.count > 1:
            terms = builder.add(*_halves(builder, terms))
        return builder.extract_element(terms, _INDEX(0))

    return _emitting(types.int64(_SHORTS, shorts, types.int64, types.int64), emit)


def _partial_dots(builder: Any, one: Any, other: Any) -> Any:
    """Returns a register of numbers whose sum is the dot product. LLVM sums neighbouring products in one step."""
    products = builder.mul(_widened(builder, one, 32), _widened(builder, other, 32))
    sums = builder.add(*(_lanes(builder, products, range(first, LANES, 2)) for first in (0, 1)))
    while sums.type.count > (16 if has_feature("avx512bw") else 8):
        sums = builder.add(*_halves(builder, sums))
    return sums


def _sums(builder: Any, registers: list[Any]) -> Any:
    """Returns one vector with the sums of these 16. Merging them in pairs takes fewer shuffles than summing each."""
    width = registers[0].type.count
    blocks = range(0, width, _BLOCK)
    # Lanes of two registers, and how far from each is the one to add to it.
    singles = [start + lane for start in blocks for lane in (0, width, 1, width + 1)], 2
    pairs = [start + lane for start in blocks for lane in (0, 1, width, width + 1)], 2
    fours = [start + lane for start in range(0, 2 * width, 2 * _BLOCK) for lane in range(_BLOCK)], _BLOCK
    for picked, step in (singles, pairs, *[fours] * (len(blocks) // 2)):
        others = [lane + step for lane in picked]
        registers = [
            builder.add(_lanes(builder, one, picked, other), _lanes(builder, one, others, other))
            for one, other in zip(registers[::2], registers[1::2], strict=True)
        ]
    return _lanes(builder, registers[0], range(UNITS), registers[-1])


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


def _register_operator(operation: Callable[..., Any], in_place: Callable[..., Any], instruction: str) -> None:
    def result_type(vector: Any, other: Any) -> Any:
        return vector if isinstance(vector, VectorType) else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (vector, other), (left, right) = signature.args, values
        if other != vector:  # a number, which goes to every lane
            right = _in_every_lane(builder, context.cast(builder, right, other, vector.dtype), vector.llvm)
        return getattr(builder, f"f{instruction}" if vector.is_float else instruction)(left, right)

    for each in (operation, in_place):
        type_callable(each)(lambda typing: result_type)
        lower_builtin(each, VectorType, types.Any)(emit)


_register_operator(operator.add, operator.iadd, "add")
_register_operator(operator.sub, operator.isub, "sub")
_register_operator(operator.mul, operator.imul, "mul")
_register_operator(operator.truediv, operator.itruediv, "div")
