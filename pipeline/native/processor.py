"""Vector operations that LLVM does not pick the best instructions for by itself.

This is the only code that asks which processor it is compiled for. That decides speed, and never a result.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import NDArray

from pipeline.native.bits import bit_count
from pipeline.native.jit import inlined
from pipeline.native.lanes import BYTE_LANES, LANES, Vector, VectorType, call_llvm, load, reinterpret, store, where

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
_HAS_AVX2, _HAS_AVX512 = "+avx2" in _FEATURES, "+avx512bw" in _FEATURES
_CAN_COMPRESS = "+avx512vbmi2" in _FEATURES

# For long formulas on 16-bit values. With more lanes, their terms would not stay in registers.
REGISTER_LANES = LANES if _HAS_AVX512 else LANES // 2
TABLE_SIZE = 16
_BYTE_BITS = np.array([1 << place & 0xFF for place in range(TABLE_SIZE)], np.uint8)
# [byte]: the places of its bits that are set, and then filling.
_SET_BITS = (np.arange(256)[:, None] & _BYTE_BITS == 0).argsort(kind="stable").astype(np.uint8) % 8


@inlined
def single_bit(places: Vector) -> Vector:
    """`1 << place`, in lanes of 16 bits."""
    if _HAS_AVX512 or not _HAS_AVX2:
        return 1 << places
    # AVX2 has no such shift, so each byte looks up its half. Its look-up takes places up to 127 modulo 16.
    halves = reinterpret(places * 0x0101 + 0x0800, np.uint8)
    return reinterpret(look_up(load(_BYTE_BITS, 0, TABLE_SIZE), halves), np.uint16)


@inlined
def plus_one_if(mask: Vector, counts: Vector) -> Vector:
    """AVX-512 adds under a mask, but not a 1 that LLVM can see: it would make a vector of the mask first."""
    return where(mask, counts + (_hidden(1) if _HAS_AVX512 else 1), counts)


@inlined
def copy_lanes(source: NDArray[np.uint8], first: int, lanes: int, target: NDArray[np.uint8], start: int) -> None:
    """In each row, pack those of BYTE_LANES columns whose bit is set. It may overwrite BYTE_LANES of the target."""
    if _CAN_COMPRESS:
        for row in range(len(source)):
            store(target, (row, start), _compressed(load(source, (row, first), BYTE_LANES), lanes))
        return
    for lane in range(0, BYTE_LANES, 8):
        eight, within = lanes >> lane & 0xFF, lane % TABLE_SIZE
        order = load(_SET_BITS, (eight, 0), TABLE_SIZE) + within
        for row in range(len(source)):
            store(target, (row, start), look_up(load(source, (row, first + lane - within), TABLE_SIZE), order))
        start += bit_count(eight)


@intrinsic
def _compressed(_typing: Any, vector: Any, lanes: Any) -> Any:
    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        mask = builder.bitcast(values[1], VectorType(types.boolean, vector.count).llvm())
        name = f"llvm.experimental.vector.compress.v{vector.count}i{vector.bits}"
        return call_llvm(builder, name, values[0], mask, values[0])

    return vector(vector, types.int64), lower


@intrinsic
def _hidden(_typing: Any, number: Any) -> Any:
    """The number itself, which the optimiser then does not know."""
    shape = ir.FunctionType(ir.IntType(64), [ir.IntType(64)])

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.call(ir.InlineAsm(shape, "", "=r,0"), values, attrs=("readnone", "nounwind"))

    return types.int64(types.int64), lower


@intrinsic
def rarely(_typing: Any, condition: Any) -> Any:
    """The condition itself. LLVM then keeps its branch out of the usual path, and out of its registers."""
    return condition(condition), lambda _context, builder, _, values: call_llvm(
        builder, "llvm.expect.i1", values[0], cgutils.false_bit
    )


@intrinsic
def prefetch(_typing: Any, array: Any, place: Any) -> Any:
    """Start to bring `array.flat[place]` into the second-level cache, and do not wait for it."""

    def lower(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        address = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        to_read, second_level, is_data = map(cgutils.int32_t, (0, 2, 1))
        shape = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, to_read, second_level, is_data])
        return context.get_dummy_value()

    return types.none(array, types.intp), lower


@intrinsic
def reversed_bits(_typing: Any, vector: Any) -> Any:
    """Within each lane."""
    name = f"llvm.bitreverse.v{vector.count}i{vector.bits}"
    return vector(vector), lambda _context, builder, _, values: call_llvm(builder, name, *values)


@intrinsic
def high_product(_typing: Any, left: Any, right: Any) -> Any:
    """The upper 16 bits of each product, for unsigned lanes of 16 bits."""
    if left != right or left.lane != types.uint16 or left.count % REGISTER_LANES:
        return None

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        if _HAS_AVX2:
            name = "llvm.x86.avx512.pmulhu.w.512" if _HAS_AVX512 else "llvm.x86.avx2.pmulhu.w"
            return _in_parts(builder, REGISTER_LANES, partial(call_llvm, builder, name), *values)
        wide = VectorType(types.uint32, left.count).llvm()
        product = builder.mul(*(builder.zext(value, wide) for value in values))
        return builder.trunc(builder.lshr(product, ir.Constant(wide, [16] * left.count)), left.llvm())

    return left(left, right), lower


@intrinsic
def joined_halves(_typing: Any, high: Any, low: Any) -> Any:
    """Lanes of twice the width: `high << bits | low`."""
    if high != low:
        return None
    joined = VectorType(types.Integer.from_bitwidth(2 * low.bits, signed=False), low.count)

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        in_turn = (half * low.count + lane for lane in range(low.count) for half in range(2))
        return builder.bitcast(_picked(builder, values[1], in_turn, values[0]), joined.llvm())

    return joined(high, low), lower


@intrinsic
def look_up(_typing: Any, table: Any, places: Any) -> Any:
    """`table[place]` in each lane, for bytes. The table is a vector of TABLE_SIZE lanes."""
    if table != VectorType(types.uint8, TABLE_SIZE) or places.lane != types.uint8 or places.count % TABLE_SIZE:
        return None
    return places(table, places), lambda _context, builder, _, values: _look_up(builder, *values)


def _look_up(builder: Any, table: Any, places: Any) -> Any:
    if _HAS_AVX2:
        lanes = min(places.type.count, 2 * REGISTER_LANES)
        name = "llvm.x86." + {16: "ssse3.pshuf.b.128", 32: "avx2.pshuf.b", 64: "avx512.pshuf.b.512"}[lanes]
        shuffle = partial(call_llvm, builder, name, _joined(builder, [table] * (lanes // TABLE_SIZE)))
        return _in_parts(builder, lanes, shuffle, places)

    def lane_by_lane(part: Any) -> Any:  # LLVM makes one instruction of this, on Arm too
        found = ir.Constant(part.type, ir.Undefined)
        for lane in map(ir.IntType(32), range(TABLE_SIZE)):
            place = builder.zext(builder.extract_element(part, lane), ir.IntType(64))
            found = builder.insert_element(found, builder.extract_element(table, place), lane)
        return found

    return _in_parts(builder, TABLE_SIZE, lane_by_lane, places)


def _in_parts(builder: Any, lanes: int, operation: Callable[..., Any], *vectors: Any) -> Any:
    """Apply an operation that takes just so many lanes."""
    parts = [range(first, first + lanes) for first in range(0, vectors[0].type.count, lanes)]
    return _joined(builder, [operation(*(_picked(builder, vector, part) for vector in vectors)) for part in parts])


def _picked(builder: Any, vector: Any, lanes: Iterable[int], following: Any = None) -> Any:
    """Lanes past the end of the vector are those of the following one."""
    mask = list(lanes)
    return builder.shuffle_vector(vector, following or vector, VectorType(types.int32, len(mask)).llvm()(mask))


def _joined(builder: Any, vectors: list[Any]) -> Any:
    """End to end. Their number is a power of two."""
    if len(vectors) == 1:
        return vectors[0]
    first, second = _joined(builder, vectors[: len(vectors) // 2]), _joined(builder, vectors[len(vectors) // 2 :])
    return _picked(builder, first, range(2 * first.type.count), second)
