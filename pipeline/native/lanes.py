"""Short vectors for kernels: one value per lane, and each operator acts on all lanes at once.

Numba widens small integers to 64 bits and leaves vectorising to luck. These map straight to LLVM's
vector type instead, which LLVM splits to fit any CPU, so results never depend on the CPU.
Arithmetic wraps at the lane's width. A plain integer beside a vector stands for itself in every lane.
Comparisons give a mask: a vector of booleans for `where`, `lane_bits`, `&`, `|` and `~`.
A lane's type is given as `np.uint8` or as `array.dtype`.
Vectors of float64 have only `+`, `-` and `*`. With NUMBA_BOUNDSCHECK=1, loads and stores are checked.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

LANES = 32  # 16-bit values in a 512-bit register
BYTE_LANES = 2 * LANES

# For annotations: it exists only inside compiled code.
Vector: TypeAlias = Any


def aligned_zeros(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


class VectorType(types.Type):
    def __init__(self, lane: Any, count: int) -> None:
        self.lane, self.count = lane, count
        self.bits = 1 if lane == types.boolean else lane.bitwidth
        self.signed = getattr(lane, "signed", False)
        super().__init__(f"{lane}x{count}")

    def llvm(self) -> Any:
        return ir.VectorType(ir.DoubleType() if self.lane == types.float64 else ir.IntType(self.bits), self.count)


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, vector.llvm())


def _resize(builder: Any, value: Any, signed: bool, old_bits: int, new_bits: int, target: Any) -> Any:
    if new_bits == old_bits:
        return value
    if new_bits < old_bits:
        return builder.trunc(value, target)
    return builder.sext(value, target) if signed else builder.zext(value, target)


def _coerce(builder: Any, value: Any, source: Any, target: VectorType) -> Any:
    """An integer, or a vector of as many lanes, as a vector of the target type."""
    if isinstance(source, VectorType):
        return _resize(builder, value, source.signed, source.bits, target.bits, target.llvm())
    if target.lane == types.float64:
        scalar = builder.sitofp(value, ir.DoubleType())
    else:
        scalar = _resize(builder, value, source.signed, source.bitwidth, target.bits, ir.IntType(target.bits))
    blank = ir.Constant(target.llvm(), ir.Undefined)
    first = builder.insert_element(blank, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(ir.IntType(32), target.count), None))


def _common_type(*operands: Any) -> VectorType | None:
    """The one vector type among the operands, if the others are plain integers."""
    vectors = {operand for operand in operands if not isinstance(operand, types.Integer)}
    vector = vectors.pop() if len(vectors) == 1 else None
    return vector if isinstance(vector, VectorType) else None


def _define_binary(function: Any, emit: Callable[..., Any], gives_mask: bool = False) -> None:
    @type_callable(function)
    def infer(_context: Any) -> Any:
        def result_type(left: Any, right: Any) -> VectorType | None:
            vector = _common_type(left, right)
            return VectorType(types.boolean, vector.count) if vector and gives_mask else vector

        return result_type

    @lower_builtin(function, VectorType, VectorType)
    @lower_builtin(function, VectorType, types.Integer)
    @lower_builtin(function, types.Integer, VectorType)
    def lower(_context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _common_type(*signature.args)
        assert vector is not None
        left, right = (_coerce(builder, *operand, vector) for operand in zip(values, signature.args, strict=True))
        return emit(builder, vector.signed, left, right)


def _instruction(signed_name: str, unsigned_name: str = "") -> Callable[..., Any]:
    def emit(builder: Any, signed: bool, left: Any, right: Any) -> Any:
        if left.type.element == ir.DoubleType():
            return getattr(builder, f"f{signed_name}")(left, right)
        return getattr(builder, signed_name if signed else unsigned_name or signed_name)(left, right)

    return emit


def _comparison(symbol: str) -> Callable[..., Any]:
    def emit(builder: Any, signed: bool, left: Any, right: Any) -> Any:
        return (builder.icmp_signed if signed else builder.icmp_unsigned)(symbol, left, right)

    return emit


def _extreme(symbol: str) -> Callable[..., Any]:
    def emit(builder: Any, signed: bool, left: Any, right: Any) -> Any:
        return builder.select(_comparison(symbol)(builder, signed, left, right), left, right)

    return emit


def call_llvm(builder: Any, name: str, *values: Any) -> Any:
    """Emit a call to one of LLVM's own functions whose result has the type of its first argument."""
    shape = ir.FunctionType(values[0].type, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)


def _saturating_subtraction(builder: Any, signed: bool, left: Any, right: Any) -> Any:
    name = f"llvm.{'s' if signed else 'u'}sub.sat.v{left.type.count}{left.type.element}"
    return call_llvm(builder, name, left, right)


def clamped_difference(left: Vector, right: Vector) -> Vector:
    """`left - right`, which stops at the limits of the lane and does not wrap."""
    raise TypeError("clamped_difference works on vectors, inside a kernel")


def maximum(left: Vector, right: Vector) -> Vector:
    raise TypeError("maximum works on vectors, inside a kernel")


def minimum(left: Vector, right: Vector) -> Vector:
    raise TypeError("minimum works on vectors, inside a kernel")


for _name, _emit in {
    "add": _instruction("add"),
    "sub": _instruction("sub"),
    "mul": _instruction("mul"),
    "floordiv": _instruction("sdiv", "udiv"),  # for lanes that are not negative
    "and_": _instruction("and_"),
    "or_": _instruction("or_"),
    "xor": _instruction("xor"),
    "lshift": _instruction("shl"),
    "rshift": _instruction("ashr", "lshr"),
}.items():
    _define_binary(getattr(operator, _name), _emit)
    _define_binary(getattr(operator, "i" + _name.rstrip("_")), _emit)
for _name, _symbol in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _define_binary(getattr(operator, _name), _comparison(_symbol), gives_mask=True)
_define_binary(clamped_difference, _saturating_subtraction)
_define_binary(maximum, _extreme(">"))
_define_binary(minimum, _extreme("<"))


@type_callable(operator.invert)
def _infer_invert(_context: Any) -> Any:
    return lambda vector: vector if isinstance(vector, VectorType) else None


@lower_builtin(operator.invert, VectorType)
def _lower_invert(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
    return builder.not_(values[0])


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: VectorType) -> Any:
    """Where array[index] lies, for calls that start with (array, index or tuple of indices)."""
    array_type, index_type = signature.args[:2]
    if isinstance(index_type, types.BaseTuple):
        axes = list(zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True))
    else:
        axes = [(values[1], index_type)]
    indices = [context.cast(builder, value, axis, types.intp) for value, axis in axes]
    array = context.make_array(array_type)(context, builder, values[0])
    if context.enable_boundscheck:
        # The first and the last lane lie within one row, and no index counts from the end.
        last_lane = builder.add(indices[-1], indices[-1].type(vector.count - 1))
        sizes = cgutils.unpack_tuple(builder, array.shape)
        for index, size in zip([*indices, last_lane], [*sizes, sizes[-1]], strict=True):
            with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, size)):
                context.call_conv.return_user_exc(builder, IndexError, ("a vector is out of bounds",))
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, indices)
    return builder.bitcast(pointer, vector.llvm().as_pointer())


def _is_indexable(array: Any, index: Any) -> bool:
    axes = len(index) if isinstance(index, types.BaseTuple) else 1
    return isinstance(array, types.Array) and array.layout == "C" and array.ndim == axes


@intrinsic(prefer_literal=True)
def load(_typing: Any, array: Any, index: Any, count: Any) -> Any:
    """`count` neighbours from array[index] on. The count is a constant."""
    if not (_is_indexable(array, index) and isinstance(count, types.IntegerLiteral)):
        return None
    vector = VectorType(array.dtype, count.literal_value)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, vector), align=1, typ=vector.llvm())

    return vector(array, index, count), lower


@intrinsic
def store(_typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write the lanes from array[index] on, converted to the array's type."""
    if not _is_indexable(array, index):
        return None
    stored = VectorType(array.dtype, vector.count)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, stored)
        builder.store(_coerce(builder, values[2], vector, stored), address, align=1)
        return context.get_dummy_value()

    return types.none(array, index, vector), lower


@intrinsic(prefer_literal=True)
def zeros(_typing: Any, count: Any, lane_type: Any) -> Any:
    """`count` lanes of 0. The count is a constant."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    vector = VectorType(lane_type.dtype, count.literal_value)
    return vector(count, lane_type), lambda *_: ir.Constant(vector.llvm(), None)


@intrinsic
def convert(_typing: Any, vector: Any, lane_type: Any) -> Any:
    """Each lane as another integer type. A mask gives 0 or 1."""
    target = VectorType(lane_type.dtype, vector.count)

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _coerce(builder, values[0], vector, target)

    return target(vector, lane_type), lower


@intrinsic
def reinterpret(_typing: Any, vector: Any, lane_type: Any) -> Any:
    """The same bits, cut into lanes of another width, low bits first."""
    lane = lane_type.dtype
    target = VectorType(lane, vector.count * vector.bits // lane.bitwidth)

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], target.llvm())

    return target(vector, lane_type), lower


@intrinsic
def where(_typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Lane by lane, `chosen if mask else otherwise`. At least one of the two is a vector."""
    vector = _common_type(chosen, otherwise)
    if vector is None:
        return None

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        branches = _coerce(builder, values[1], chosen, vector), _coerce(builder, values[2], otherwise, vector)
        return builder.select(values[0], *branches)

    return vector(mask, chosen, otherwise), lower


@intrinsic
def lane_bits(_typing: Any, mask: Any) -> Any:
    """A mask as an integer: bit i is lane i."""

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(mask.count))
        return _resize(builder, bits, False, mask.count, 64, ir.IntType(64))

    return types.int64(mask), lower


def _reduce(builder: Any, operation: str, value: Any, vector: VectorType) -> Any:
    shape = ir.FunctionType(ir.IntType(vector.bits), [vector.llvm()])
    name = f"llvm.vector.reduce.{operation}.v{vector.count}i{vector.bits}"
    result = builder.call(cgutils.get_or_insert_function(builder.module, shape, name), [value])
    return _resize(builder, result, vector.signed, vector.bits, 64, ir.IntType(64))


@intrinsic
def lane_sum(_typing: Any, vector: Any) -> Any:
    """The sum of all lanes, which must fit in 32 signed bits unless the lanes have 64."""
    wide = VectorType(types.int64 if vector.bits == 64 else types.int32, vector.count)

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _reduce(builder, "add", _coerce(builder, values[0], vector, wide), wide)

    return types.int64(vector), lower


@intrinsic
def lane_minimum(_typing: Any, vector: Any) -> Any:
    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _reduce(builder, "smin" if vector.signed else "umin", values[0], vector)

    return types.int64(vector), lower
