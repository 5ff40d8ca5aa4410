"""Keys in a list, a NumPy array, or a pandas or Arrow column, on their way to the native module.

Numbers go over as one block of bytes. None of those libraries is imported unless its data is given.
"""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from ._errors import Error
from ._native import Column


def column_of(option: str, values: object) -> Column:
    """The keys of any iterable or column. Messages name the `option`."""
    column = Column()
    try:
        _add(column, values)
        if len(column) == 0:
            raise Error("it holds no keys")
    except Error as error:
        raise Error(f"`{option}`: {error}") from None
    return column


def _add(column: Column, values: Any) -> None:
    if hasattr(values, "columns") or isinstance(values, Mapping):
        raise Error("give one column of it, such as table['id']")
    if _is(values, "pandas", "Series") or _is(values, "pandas", "Index"):
        # With gaps, pandas would hand over its integers as doubles.
        present = values.dropna()
        column.nulls += len(values) - len(present)
        _add_numpy(column, present.to_numpy())
    elif _is(values, "pandas.api.extensions", "ExtensionArray"):
        _add(column, sys.modules["pandas"].Series(values))
    elif _is(values, "numpy", "ndarray"):
        _add_numpy(column, values)
    elif _speaks_arrow(values) and importlib.util.find_spec("pyarrow"):
        _add_arrow(column, values)
    elif isinstance(values, Iterable) and not isinstance(values, (bytes, bytearray)):
        column.add_objects(values)
    else:
        raise Error(f"give a name, a path or a collection of keys, not {type(values).__name__}")


def _is(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _speaks_arrow(values: object) -> bool:
    return hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__")


def _add_numpy(column: Column, array: Any) -> None:
    if array.ndim != 1:
        raise Error(f"the array has {array.ndim} dimensions, not 1")
    if _is(array, "numpy.ma", "MaskedArray"):
        column.nulls += len(array) - int(array.count())
        array = array.compressed()
    kind = array.dtype.kind
    if kind in "iuf" and array.dtype.itemsize <= 8:
        column.add_numbers(kind, array.astype(f"={kind}8", copy=False).tobytes())
    elif kind in "OSTUV":
        column.add_objects(array.tolist())
    else:
        raise Error(f"values of type {array.dtype} cannot be keys; convert them to int or str")


def _add_arrow(column: Column, values: Any) -> None:
    import pyarrow

    is_stream = hasattr(values, "__arrow_c_stream__")
    for chunk in pyarrow.chunked_array(values).chunks if is_stream else [pyarrow.array(values)]:
        is_dictionary = pyarrow.types.is_dictionary(chunk.type)
        plain = chunk.dictionary if is_dictionary else chunk
        form = _arrow_form(plain.type)
        if form is None:
            column.add_objects(chunk.to_pylist())
            continue
        wide = plain.cast(form)
        present = (wide.take(chunk.indices) if is_dictionary else wide).drop_null()
        column.nulls += len(chunk) - len(present)
        if len(present) > 0:
            _add_buffers(column, form, present)


def _arrow_form(own: Any) -> str | None:
    """The type with values or offsets of 8 bytes that holds all values of an Arrow type."""
    from pyarrow import types

    if types.is_integer(own):
        return "int64" if types.is_signed_integer(own) else "uint64"
    if types.is_floating(own):
        return "float64"
    if str(own) in ("string", "large_string", "string_view"):
        return "large_string"
    return "large_binary" if str(own) in ("binary", "large_binary", "binary_view") else None


def _add_buffers(column: Column, form: str, array: Any) -> None:
    """Adds an Arrow array without nulls, which may be a slice of its buffers."""
    _, words, *data = array.buffers()
    first, end = 8 * array.offset, 8 * (array.offset + len(array))
    if not data:
        column.add_numbers(form[0], words[first:end].to_pybytes())
        return
    offsets = words[first : end + 8].to_pybytes()
    places = memoryview(offsets).cast("q")
    strings = data[0][places[0] : places[-1]].to_pybytes() if data[0] else b""
    column.add_strings(form == "large_string", offsets, strings)
