"""Integer vectors for numba kernels, in LLVM's portable operations.

A vector takes its element type from the array that it comes from, so one kernel serves every
width. Arrays are flat, and `load` and `store` count in whole vectors.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, models, register_jitable, register_model
from numpy.typing import NDArray

from dendrolab.core.arrays import Ints
from dendrolab.parallel import Function

_CHOSEN = vars(config)["CPU_FEATURES"]
_FEATURES = codegen.get_host_cpu_features() if _CHOSEN is None else _CHOSEN

# LLVM splits a vector that is wider than the CPU's, but too wide a one runs out of registers.
VECTOR_BYTES = 64 if "+avx512bw" in _FEATURES else 32 if "+avx2" in _FEATURES else 16
WINDOW = 64


class Vector(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Vector({element})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        bits = vector.element.bitwidth
        lanes = ir.VectorType(ir.IntType(bits), VECTOR_BYTES * 8 // bits)
        super().__init__(manager, vector, lanes)  # type: ignore[no-untyped-call]


def _operation(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's `intrinsic`, typed as it is called: without the typing context."""
    operation: Callable[..., Any] = intrinsic(definition)
    return operation


def _address(context: Any, builder: Any, array: Any, arguments: Any) -> Any:
    data = context.make_array(array)(context, builder, arguments[0]).data
    pointer = context.get_value_type(Vector(array.dtype)).as_pointer()
    return builder.gep(builder.bitcast(data, pointer), [arguments[1]])


@_operation
def load(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, arguments), align=1)

    return Vector(array.dtype)(array, types.intp), emit


@_operation
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, arguments), align=1)

    return types.none(array, types.intp, Vector(array.dtype)), emit


@_operation
def spread(typing: Any, number: Any, like: Any) -> Any:
    """A vector of the same type as `like`, with `number` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _splat(builder, *arguments)

    return like(like.element, like), emit


@_operation
def where_equal(typing: Any, left: Any, right: Any, same: Any, other: Any) -> Any:
    """`same` in the lanes where `left` equals `right`, and `other` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.icmp_signed("==", *arguments[:2]), *arguments[2:])

    return same(left, left, same, same), emit


def _splat(builder: Any, number: Any, like: Any) -> Any:
    first = builder.insert_element(like, number, ir.IntType(32)(0))
    zeros = ir.VectorType(ir.IntType(32), like.type.count)(None)
    return builder.shuffle_vector(first, first, zeros)


def _call(builder: Any, name: str, left: Any, right: Any) -> Any:
    vector = left.type
    function = cgutils.get_or_insert_function(
        builder.module,
        ir.FunctionType(vector, [vector, vector]),
        f"llvm.{name}.v{vector.count}{vector.element}",
    )
    return builder.call(function, [left, right])


def _lanewise(build: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    def definition(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return build(builder, *arguments)

        return left(left, left), emit

    return _operation(definition)


@_lanewise
def add(builder: Any, left: Any, right: Any) -> Any:
    """The sum, within `score_range`. Few CPUs saturate at 32 bits, and no score needs it."""
    if left.type.element.width < 32:
        return _call(builder, "sadd.sat", left, right)
    return _call(builder, "smax", builder.add(left, right), left.type(None))


@_lanewise
def subtract(builder: Any, left: Any, right: Any) -> Any:
    if left.type.element.width < 32:
        return _call(builder, "ssub.sat", left, right)
    return builder.sub(left, right)


@_lanewise
def maximum(builder: Any, left: Any, right: Any) -> Any:
    return _call(builder, "smax", left, right)


@_operation
def count_equal(typing: Any, array: Any, first: Any, second: Any, mask: Any) -> Any:
    """How many of the `WINDOW` bytes from `first` and from `second` are equal under `mask`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        window = ir.VectorType(ir.IntType(8), WINDOW)
        left, right = (
            builder.load(builder.bitcast(builder.gep(data, [at]), window.as_pointer()), align=1)
            for at in arguments[1:3]
        )
        kept = builder.and_(builder.xor(left, right), _splat(builder, arguments[3], window(None)))
        equal = builder.icmp_signed("==", kept, window(None))
        return builder.ctpop(builder.bitcast(equal, ir.IntType(WINDOW)))

    return types.int64(array, types.intp, types.intp, types.uint8), emit


def score_range(width: type[np.signedinteger]) -> tuple[int, int]:
    """How a score of 0 is held, and the value at which scores saturate.

    Below 32 bits, 0 is the type's minimum, so that saturation is the local alignment's floor.
    """
    limits = np.iinfo(width)
    return limits.min if limits.bits < 32 else 0, limits.max


def inlined(function: Function) -> Function:
    """Marks a part of a kernel, which may take and return vectors."""
    return register_jitable(forceinline=True, error_model="numpy")(function)


@inlined
def vector_array(count: int, like: Ints) -> NDArray[Any]:
    """Unfilled room for `count` vectors of `like`'s type, none of which straddles a cache line."""
    room = np.empty((count + 1) * VECTOR_BYTES // like.itemsize, like.dtype)
    return room[(VECTOR_BYTES - np.int64(room.ctypes.data % VECTOR_BYTES)) // like.itemsize :]
