"""A SIMD vector of eight floats for kernels, such as one row's cost in eight clusters.

numba does not vectorize a loop as short as the number of clusters. With this type a row costs
one vector addition for each lookup, which is three to five times as fast. LLVM splits the
vector to suit whatever processor it runs on.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from mixdist.engine.kernels.compiling import inline
from mixdist.engine.layout import LANES

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)

# numba calls each of these with the types of its arguments, for a signature and the code to emit.
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class _LanesType(types.Type):  # type: ignore[misc]
    """The numba type of a SIMD vector of LANES floats."""

    def __init__(self) -> None:
        super().__init__("mixdist.Lanes")


_LANES = _LanesType()
extending.register_model(_LanesType)(
    lambda manager, lanes: extending.models.PrimitiveModel(manager, lanes, _VECTOR)
)


@_intrinsic
def full(_: Any, value: Any) -> Any:
    """`value` in every lane."""
    return _LANES(types.float64), lambda _, builder, __, args: _broadcast(builder, args[0])


@_intrinsic
def load(_: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column : column + LANES]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return _LANES(table, types.intp, types.intp), emit


@_intrinsic
def store(_: Any, table: Any, row: Any, column: Any, values: Any) -> Any:
    """`table[row, column : column + LANES] = values`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[3], _address(context, builder, signature, args), align=8)
        return context.get_dummy_value()

    return types.none(table, types.intp, types.intp, _LANES), emit


@inline
def add(table: Any, row: Any, column: Any, values: Any) -> None:
    """`table[row, column : column + LANES] += values`."""
    store(table, row, column, load(table, row, column) + values)


@_intrinsic
def absolute(_: Any, values: Any) -> Any:
    """The absolute value of each lane."""
    return _LANES(_LANES), lambda _, builder, __, args: _call(builder, "fabs", _VECTOR, args)


@_intrinsic
def least(_: Any, values: Any) -> Any:
    """The least lane. None may be NaN."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return _call(builder, "vector.reduce.fmin", ir.DoubleType(), args, ("nnan",))

    return types.float64(_LANES), emit


@_intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of the lanes, by halves, in the same order on every processor."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        sums, index = args[0], ir.IntType(32)
        for shift in (4, 2, 1):
            rotated = ir.VectorType(index, LANES)([(lane + shift) % LANES for lane in range(LANES)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, rotated))
        return builder.extract_element(sums, index(0))

    return types.float64(_LANES), emit


@_intrinsic
def root(_: Any, values: Any) -> Any:
    """The square root of each lane."""
    return _LANES(_LANES), lambda _, builder, __, args: _call(builder, "sqrt", _VECTOR, args)


@_intrinsic
def exp_minus(_: Any, values: Any) -> Any:
    """exp(-x) for each lane x of 0 or more, to within 1e-13, as 1 / exp(x / 64)^64."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        small = builder.fmul(args[0], _VECTOR([1 / 64] * LANES))
        series = _VECTOR([1 / math.factorial(7)] * LANES)
        for power in range(6, -1, -1):
            factor = _VECTOR([1 / math.factorial(power)] * LANES)
            series = builder.fadd(builder.fmul(series, small), factor)
        for _ in range(6):
            series = builder.fmul(series, series)
        return builder.fdiv(_VECTOR([1.0] * LANES), series)

    return _LANES(_LANES), emit


@_intrinsic
def first_at_most(_: Any, values: Any, bound: Any) -> Any:
    """The first lane that is not above `bound`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        found = builder.fcmp_unordered("<=", args[0], _broadcast(builder, args[1]))
        lane = builder.cttz(builder.bitcast(found, ir.IntType(LANES)), cgutils.false_bit)
        return builder.zext(lane, context.get_value_type(types.intp))

    return types.intp(_LANES, types.float64), emit


@_intrinsic
def if_different(_: Any, left: Any, right: Any, values: Any) -> Any:
    """`values` in the lanes where `left` and `right` differ and neither is NaN, else 0."""
    return _LANES(_LANES, _LANES, _LANES), _where("!=")


@_intrinsic
def if_equal(_: Any, left: Any, right: Any, values: Any) -> Any:
    """`values` in the lanes where `left` and `right` are equal, else 0."""
    return _LANES(_LANES, _LANES, _LANES), _where("==")


@_intrinsic
def lesser(_: Any, left: Any, right: Any) -> Any:
    """The lesser of the two in each lane."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return _LANES(_LANES, _LANES), emit


def _where(comparison: str) -> Callable[..., Any]:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(comparison, *args[:2]), args[2], _VECTOR(None))

    return emit


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table_type, (table, row, column) = signature.args[0], args[:3]
    array = context.make_array(table_type)(context, builder, table)
    if context.enable_boundscheck:
        last = builder.add(column, column.type(LANES - 1))
        cgutils.get_item_pointer(context, builder, table_type, array, [row, last], boundscheck=True)
    first = cgutils.get_item_pointer(context, builder, table_type, array, [row, column])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _call(builder: Any, name: str, returns: Any, args: Any, fastmath: tuple[str, ...] = ()) -> Any:
    function = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(returns, [_VECTOR]), f"llvm.{name}.v{LANES}f64"
    )
    return builder.call(function, args, fastmath=fastmath)


def _define(function: Any, instruction: str) -> None:
    extending.type_callable(function)(
        lambda _: lambda left, right: _LANES if left == right == _LANES else None
    )
    extending.lower_builtin(function, _LanesType, _LanesType)(
        lambda _, builder, __, args: getattr(builder, instruction)(*args)
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
