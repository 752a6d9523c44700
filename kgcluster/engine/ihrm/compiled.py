"""How the sampler's functions are compiled, and how its many arrays reach them.

numba passes a named tuple by value: some 200 machine words per call here, which doubles both the
time to compile and the time of a sweep. A `Bundle` travels as one pointer instead.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numba.extending
import numpy as np
from numba import types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numpy.typing import NDArray

_Function = TypeVar("_Function", bound=Callable[..., Any])

# numba's type stubs cover neither its internal options nor its extension API.
_njit: Any = numba.njit
extending: Any = numba.extending

_WORDS = 4
"""Per array: its address, and up to three lengths."""
_MODULES = ("compiled", "state", "evidence", "scoring", "moves")
_VERSION = zlib.crc32(b"".join(Path(__file__).with_stem(name).read_bytes() for name in _MODULES))
"""Part of each signature, as numba's cache does not notice changes to functions in other files."""


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls."""
    return _compiled(function, cache=True, nogil=True)


def inner(function: _Function) -> _Function:
    """Compile a function that only kernels call."""
    return _compiled(function, no_cpython_wrapper=True)


def inline(function: _Function) -> _Function:
    """Like `inner`, for a formula that a hot loop must not pay a call for."""
    return _compiled(function, no_cpython_wrapper=True, forceinline=True)


def _compiled(function: _Function, **options: bool) -> _Function:
    # The functions allocate nothing, so they need no reference counts.
    dispatcher = _njit(_nrt=False, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    specialise = dispatcher.get_call_template

    def widened(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Compile once, and not again for each width of integer and each constant passed."""
        wide = (types.int64 if isinstance(each, types.Integer) else each for each in arguments)
        return specialise(tuple(wide), keywords)

    dispatcher.get_call_template = widened
    return cast(_Function, dispatcher)


@dataclass(frozen=True)
class Bundle:
    """Contiguous arrays, which compiled code reads as attributes."""

    def __getstate__(self) -> dict[str, NDArray[Any]]:
        """The arrays alone: addresses mean nothing in another process."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _table(self) -> NDArray[np.intp]:
        table = np.zeros((len(fields(self)), _WORDS), np.intp)
        for row, array in zip(table, self.__getstate__().values(), strict=True):
            assert array.flags.c_contiguous
            row[: 1 + array.ndim] = array.ctypes.data, *array.shape
        return table

    @cached_property
    def _address(self) -> int:
        return self._table.ctypes.data

    @cached_property
    def _numba_type_(self) -> "_BundleType":
        arrays = self.__getstate__().items()
        return _BundleType({name: (array.dtype, array.ndim) for name, array in arrays})


class _BundleType(types.Type):
    def __init__(self, arrays: dict[str, tuple[np.dtype[Any], int]]) -> None:
        self.arrays = arrays
        super().__init__(f"Bundle{zlib.crc32(repr(arrays).encode(), _VERSION)}")

    def array_type(self, name: str) -> Any:
        dtype, dimensions = self.arrays[name]
        return types.Array(numba.from_dtype(dtype), dimensions, "C")


@infer_getattr
class _BundleAttributes(AttributeTemplate):
    key = _BundleType

    def generic_resolve(self, bundle: _BundleType, name: str) -> Any:  # type: ignore[override]
        return bundle.array_type(name)


def _unbox(bundle: _BundleType, value: Any, context: Any) -> Any:
    address = context.pyapi.object_getattr_string(value, "_address")
    pointer = context.pyapi.long_as_voidptr(address)
    context.pyapi.decref(address)
    return extending.NativeValue(pointer)


def _read_array(context: Any, builder: Any, bundle: _BundleType, pointer: Any, name: str) -> Any:
    """Emit the code that makes an array out of its row of the table."""
    array_type, row = bundle.array_type(name), list(bundle.arrays).index(name)
    table = builder.bitcast(pointer, context.get_value_type(types.intp).as_pointer())
    words = []
    for column in range(1 + array_type.ndim):
        place = context.get_constant(types.intp, _WORDS * row + column)
        words.append(builder.load(builder.gep(table, [place])))
        # The table never changes, so loops need not read it again after each store.
        words[-1].set_metadata("invariant.load", builder.module.add_metadata([]))
    address, *shape = words
    strides = [context.get_constant(types.intp, bundle.arrays[name][0].itemsize)]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(array_type)(context, builder)
    data = builder.inttoptr(address, array.data.type)
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()


extending.register_model(_BundleType)(extending.models.OpaqueModel)
extending.unbox(_BundleType)(_unbox)
extending.lower_getattr_generic(_BundleType)(_read_array)
