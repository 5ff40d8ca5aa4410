"""Measures what a Bloom filter really does on your keys, how sure that is, and why.

Each function is a command of `bloomlab`, and gives the same numbers. Its flags are keyword
arguments with underscores, whose values are numbers, text such as "100k" or "1%", or lists.

    results = bloomlab.measure(backend=["guava", "cuckoo"], keys="url", n="100k", fpr=0.01)
    results.rows
    results.to_pandas()
    bloomlab.diagnose(filter=lambda n, fpr: MyFilter(n, fpr), keys=my_ids, fpr=0.01)

Bad input raises `Error`. A long call releases the GIL, stops on Ctrl-C, and shows its progress on
standard error, unless `progress` is False or a function of (task, share done).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from inspect import cleandoc
from typing import TYPE_CHECKING, TypeVar

from . import _native, _options
from ._call import call, operands
from ._errors import Error, Refused
from ._options import Filter
from ._results import Results

if TYPE_CHECKING:
    from typing_extensions import Unpack

__version__: str = _native.VERSION
__all__ = [
    "Error",
    "Filter",
    "Refused",
    "Results",
    "advise",
    "compare",
    "diagnose",
    "inspect",
    "lsm",
    "measure",
    "sweep",
    "theory",
]

_Function = TypeVar("_Function", bound=Callable[..., Results])


def _with_options(function: _Function) -> _Function:
    """Ends a docstring with the command's own help for each option."""
    lines = [f"    {name}: {about}" for name, about in _native.keywords(function.__name__)]
    function.__doc__ = "\n".join([cleandoc(function.__doc__ or ""), "", "Options:", *lines])
    return function


@_with_options
def measure(**options: Unpack[_options.Measure]) -> Results:
    """Measures every combination of the listed values against its formula, a row for each.

    `keys` and `probes` can also be the keys themselves: a list, a NumPy array, or a pandas or Arrow
    column. Without `probes`, half of the keys are members and the rest are probes.

    `filter` is a function of (n, fpr) that makes an empty object with `add` and `in`. Its rows have
    the backend "python". With attributes `m` and `k` it is held to a formula, and otherwise to its
    target. `hash` can be a function from a key to an int, which the built-in layouts then use. An
    exception in either is raised as it is.
    """
    return call("measure", options)


@_with_options
def diagnose(**options: Unpack[_options.Measure]) -> Results:
    """Measures as `measure` does, and then finds out why each row misses.

    The columns `diagnosis`, `evidence` and `remedy` have the answer. Follow-up measurements make
    your `filter` in other sizes and give it random keys. An exception there costs only that
    follow-up.
    """
    return call("diagnose", options)


@_with_options
def sweep(
    *names: _options.Path | Iterable[_options.Path], **options: Unpack[_options.Sweep]
) -> Results:
    """Runs experiments, given as files or built-in names, and writes their reports under `out`."""
    return call("sweep", operands("experiments", names, options))


@_with_options
def advise(**options: Unpack[_options.Advise]) -> Results:
    """Ranks the filters for `n` keys within `fpr` or `memory`, best first, and measures each.

    `keys` and `probes` can be in memory, as for `measure`.
    """
    return call("advise", options)


@_with_options
def theory(**options: Unpack[_options.Theory]) -> Results:
    """Solves a formula for whichever of `n`, `m`, `k` and `fpr` is left out."""
    return call("theory", options)


@_with_options
def inspect(
    *files: _options.Path | Iterable[_options.Path], **options: Unpack[_options.Inspect]
) -> Results:
    """Judges the filters in Parquet files, RocksDB databases and other saved files, a row for each.

    `keys` and `probes` can be in memory, as for `measure`. If only some files cannot be read, the
    `Error` has the rest as its `results`.
    """
    return call("inspect", operands("paths", files, options))


@_with_options
def lsm(**options: Unpack[_options.Lsm]) -> Results:
    """Shares filter memory among the `levels` of an LSM tree, or those of the database `from_`."""
    return call("lsm", options)


@_with_options
def compare(old: _options.Path, new: _options.Path, **options: Unpack[_options.Compare]) -> Results:
    """Pairs the cells of two report folders. `passed` is False if one of them got worse."""
    return call("compare", {"old": old, "new": new, **options})
