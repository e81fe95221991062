"""The compiled twins of the functions marked `@primitive`, as LLVM instructions."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import RefType, iternext_impl, lower_builtin
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model

from simcards.jit.addresses import FAILED
from simcards.jit.native_structs import WORD, BoxType, StructType, content_of, empty_box

WIDE = ir.IntType(128)
# These processors have PDEP, but run it in microcode, more slowly than the portable loop.
_SLOW_DEPOSIT = ("bdver4", "znver1", "znver2")


def has_feature(name: str) -> bool:
    """Returns whether the processor that is compiled for has this feature, as LLVM names it."""
    _, _, features = cpu_target.target_context.codegen().magic_tuple()
    return f"+{name}" in features.split(",")


@functools.cache
def has_fast_deposit() -> bool:
    """Returns whether this processor's PDEP instruction is worth using."""
    _, processor, _ = cpu_target.target_context.codegen().magic_tuple()
    return has_feature("bmi2") and processor not in _SLOW_DEPOSIT


def _on_words(emit: Callable[..., Any], *arguments: Any) -> Any:
    """Returns the signature and code of an operation from integers to an integer."""
    if not all(isinstance(argument, types.Integer | types.Boolean) for argument in arguments):
        raise TypingError(f"expected a whole number, not {', '.join(map(str, arguments))}")
    signature = types.int64(*[types.int64] * len(arguments))
    return signature, lambda context, builder, signature, words: emit(builder, *words)


@intrinsic
def count_bits(typing: Any, word: Any) -> Any:
    return _on_words(lambda builder, word: builder.ctpop(word), word)


@intrinsic
def lowest_index(typing: Any, word: Any) -> Any:
    return _on_words(lambda builder, word: builder.cttz(word, cgutils.false_bit), word)


@intrinsic
def bit_length(typing: Any, word: Any) -> Any:
    return _on_words(lambda builder, word: builder.sub(WORD(64), builder.ctlz(word, cgutils.false_bit)), word)


@intrinsic
def deposit(typing: Any, pattern: Any, mask: Any) -> Any:
    def emit(builder: Any, *words: Any) -> Any:
        kind = ir.FunctionType(WORD, [WORD, WORD])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pdep.64"), words)

    return _on_words(emit, pattern, mask)


@intrinsic
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    return _on_words(lambda builder, a, b, c: builder.add(builder.mul(a, b), c), left, right, addend)


@intrinsic
def multiply_high(typing: Any, left: Any, right: Any) -> Any:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        product = builder.mul(builder.zext(left, WIDE), builder.zext(right, WIDE))
        return builder.trunc(builder.lshr(product, WIDE(64)), WORD)

    return _on_words(emit, left, right)


@intrinsic
def select(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.select(context.is_true(builder, condition, values[0]), *values[1:])
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))  # or LLVM may make it a branch again
        return chosen

    kind = typing.unify_types(if_true, if_false)
    return kind(condition, kind, kind), emit


class BitSet(types.SimpleIterableType):
    """A word that a `for` loop can run over."""

    def __init__(self) -> None:
        super().__init__("each_bit", BitIterator())


class BitIterator(types.SimpleIteratorType):
    """A pointer to the bits that are still to come."""

    dtype = types.int64

    def __init__(self) -> None:
        super().__init__("iter(each_bit)", types.int64)


register_model(BitSet)(lambda manager, kind: models.PrimitiveModel(manager, kind, WORD))
register_model(BitIterator)(models.EphemeralPointerModel)  # so that a generator keeps the bits, and not the pointer


@intrinsic
def each_bit(typing: Any, word: Any) -> Any:
    _, emit = _on_words(lambda builder, word: word, word)
    return BitSet()(types.int64), emit


@lower_builtin("getiter", BitSet)
def _start_bits(context: Any, builder: Any, signature: Any, words: Any) -> Any:
    return cgutils.alloca_once_value(builder, words[0])


@lower_builtin("iternext", BitIterator)
@iternext_impl(RefType.UNTRACKED)
def _next_bit(context: Any, builder: Any, signature: Any, pointers: Any, result: Any) -> None:
    rest = builder.load(pointers[0])
    result.set_valid(builder.icmp_signed(">", rest, WORD(0)))
    result.yield_(builder.and_(rest, builder.neg(rest)))
    builder.store(builder.and_(rest, builder.sub(rest, WORD(1))), pointers[0])


@intrinsic
def scratch(typing: Any, kind: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.alloca_once(builder, WORD, size=kind.instance_type.struct.size)

    return kind.instance_type(kind), emit


@intrinsic
def copy_into(typing: Any, target: StructType, source: StructType) -> Any:
    def emit(context: Any, builder: Any, signature: Any, pointers: Any) -> None:
        cgutils.raw_memcpy(builder, *pointers, WORD(source.struct.size), itemsize=8, align=8)

    return types.none(source, source), emit


@intrinsic
def new_box(typing: Any, kind: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return empty_box(context, builder, kind.instance_type)

    return kind.instance_type(kind), emit


@intrinsic
def copy_box(typing: Any, kind: BoxType) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        box = empty_box(context, builder, kind)
        pointers = [content_of(context, builder, kind, each) for each in (box, values[0])]
        cgutils.raw_memcpy(builder, *pointers, WORD(kind.struct.size), itemsize=8, align=8)
        return box

    return kind(kind), emit


@intrinsic
def struct_at(typing: Any, kind: Any, words: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.gep(values[1], [values[2]])

    return kind.instance_type(kind, words, types.int64), emit


@intrinsic
def call_at(typing: Any, address: Any, first: Any, second: Any, third: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, signature.args[1:]
        callee = builder.inttoptr(values[0], convention.get_function_type(types.int64, kinds).as_pointer())
        status, returned = convention.call_function(builder, callee, types.int64, kinds, values[1:])
        return builder.select(cgutils.is_not_null(builder, status.code), WORD(FAILED), returned)

    return types.int64(types.int64, first, second, third), emit


@functools.cache
def linked_address(name: str, address: int) -> Any:
    """Registers a `Linked`'s address under its name, and returns its compiled twin."""
    binding.add_symbol(name, address)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        symbol = builder.module.globals.get(name) or ir.GlobalVariable(builder.module, ir.ArrayType(WORD, 0), name)
        return builder.ptrtoint(symbol, WORD)

    return intrinsic(lambda typing: (types.int64(), emit))


@intrinsic
def read_values(typing: Any, address: Any, examples: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words, places = builder.inttoptr(values[0], WORD.as_pointer()), itertools.count()

        def read(kind: Any) -> Any:
            if isinstance(kind, types.BaseTuple):
                return context.make_tuple(builder, kind, list(map(read, kind)))
            word = builder.load(builder.gep(words, [WORD(next(places))]))
            if isinstance(kind, types.Float):
                return builder.bitcast(word, ir.DoubleType())
            return context.cast(builder, word, types.int64, kind)

        return read(signature.return_type)

    return _plain(examples)(types.int64, examples), emit


@intrinsic
def words_at(typing: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], WORD.as_pointer())

    return types.CPointer(types.int64)(types.int64), emit


@intrinsic
def write_values(typing: Any, words: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        places = itertools.count()

        def write(kind: Any, value: Any) -> None:
            if isinstance(kind, types.BaseTuple):
                for inner, item in zip(kind, cgutils.unpack_tuple(builder, value, len(kind)), strict=True):
                    write(inner, item)
                return
            is_float = isinstance(kind, types.Float)
            word = builder.bitcast(value, WORD) if is_float else context.cast(builder, value, kind, types.int64)
            builder.store(word, builder.gep(arguments[0], [WORD(next(places))]))

        write(values, arguments[1])

    return types.none(words, values), emit


@intrinsic
def call_python(typing: Any, address: Any, argument: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.call(builder.inttoptr(values[0], ir.FunctionType(WORD, [WORD]).as_pointer()), [values[1]])

    return types.int64(types.int64, types.int64), emit


def _plain(kind: Any) -> Any:
    """Returns the type of any value that is like this constant."""
    if not isinstance(kind, types.BaseTuple):
        return types.unliteral(kind)
    return types.BaseTuple.from_types(list(map(_plain, kind)), getattr(kind, "instance_class", None))


@intrinsic
def as_integer(typing: Any, returned: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        optional = context.make_helper(builder, signature.args[0], values[0])
        return builder.select(cgutils.as_bool_bit(builder, optional.valid), optional.data, WORD(FAILED))

    kind = returned.type if isinstance(returned, types.Optional) else returned
    if not isinstance(kind, types.Integer | types.NoneType):
        raise TypingError(f"it returns {types.unliteral(kind)}, not an integer")
    return types.int64(types.Optional(types.int64)), emit
