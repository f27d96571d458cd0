"""SIMD vectors of float32 for Numba, which has no type for them.

The compiler splits a vector over as many of the processor's registers as it takes, so the same
code runs everywhere. These functions work only in compiled code, and check no bounds.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model


class Lanes(types.Type):
    """So many float32 values, side by side."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(ir.FloatType(), lanes.width))


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    """Point at the vector that starts at `args[0][args[1]]`."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, args[0])
    index = cgutils.unpack_tuple(builder, args[1])
    pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(pointer, vector.as_pointer())


def _repeated(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


@intrinsic(prefer_literal=True)
def zeros(_typing: Any, width: Any) -> Any:
    """Return `width` zeros. The width must be a constant."""

    def generate(context: Any, _builder: Any, signature: Any, _args: Any) -> Any:
        return context.get_value_type(signature.return_type)(None)

    return Lanes(width.literal_value)(width), generate


@intrinsic(prefer_literal=True)
def load(_typing: Any, array: Any, index: Any, width: Any) -> Any:
    """Return `width` values from `array[index]` on, along the last axis."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(
            _address(context, builder, signature, args, vector), align=4, typ=vector
        )

    return Lanes(width.literal_value)(
        array, types.UniTuple(types.intp, len(index)), width
    ), generate


@intrinsic
def store(_typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes from `array[index]` on, along the last axis."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, args[2].type), align=4)

    return types.void(array, types.UniTuple(types.intp, len(index)), lanes), generate


@intrinsic
def add_scaled(_typing: Any, total: Any, _factor: Any, lanes: Any) -> Any:
    """Return `total + factor * lanes`."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        factors = _repeated(builder, args[1], args[0].type)
        product = builder.fmul(factors, args[2], flags=["contract"])
        return builder.fadd(args[0], product, flags=["contract"])

    return total(total, types.float32, lanes), generate


@intrinsic
def at_most(_typing: Any, lanes: Any, _limit: Any) -> Any:
    """Return an integer with a bit set for each lane that is no more than the limit."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        truths = builder.fcmp_ordered("<=", args[0], _repeated(builder, args[1], args[0].type))
        return builder.zext(builder.bitcast(truths, ir.IntType(lanes.width)), ir.IntType(64))

    return types.int64(lanes, types.float32), generate


@intrinsic
def count_bits(_typing: Any, _bits: Any) -> Any:
    """Return how many bits are set."""
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_typing: Any, _bits: Any) -> Any:
    """Return the position of the lowest bit that is set."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.int64), generate
