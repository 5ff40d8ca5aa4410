"""From keyword arguments to the values that would be typed after the flags."""

from __future__ import annotations

import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._errors import Error
from ._keys import column_of
from ._native import OWN_CODE
from ._progress import ProgressLine
from ._results import Results

# What rows and reports call keys in memory.
OWN_KEYS = {"keys": "in-memory", "probes": "in-memory-probes"}

# A longer list is keys, whatever words it holds.
MOST_SOURCES = 32


@dataclass
class Objects:
    """The arguments that no flag can spell."""

    columns: dict[str, _native.Column] = field(default_factory=dict)
    filter: Callable[..., object] | None = None
    hash: Callable[..., object] | None = None


def call(command: str, arguments: Mapping[str, object]) -> Results:
    """Runs a command. An argument that is None counts as left out."""
    options = {name: value for name, value in arguments.items() if value is not None}
    objects, line = Objects(), ProgressLine()
    progress = options.pop("progress", True)
    if not (callable(progress) or isinstance(progress, bool)):
        raise Error("`progress`: it is True, False, or a function of (task, share)")
    show = progress if callable(progress) else line if progress else lambda task, share: None

    if command in ("measure", "diagnose"):
        _take_filter(options, objects)
        _take_hash(options, objects)
    _take_keys(options, objects, takes_many=command != "inspect")
    typed = [(name, [_typed(name, it) for it in _listed(value)]) for name, value in options.items()]
    try:
        answer, notes = _native.run(command, typed, objects, show, _native.__file__)
    finally:
        line.clear()

    results = Results(answer, notes)
    try:
        results.passed = answer.passed()
    except Error as unread:
        error = Error("\n".join([str(unread), *answer.notes()]))
        error.results = results
        raise error from None
    return results


def operands(
    name: str, given: tuple[object, ...], options: Mapping[str, object]
) -> dict[str, object]:
    """The options, with the positional arguments as part of the one called `name`."""
    values = [
        it for value in (*given, options.get(name)) if value is not None for it in _listed(value)
    ]
    # An empty list must not run the default set of experiments.
    is_given = values or given or options.get(name) is not None
    return {**options, name: values if is_given else None}


def _take_filter(options: dict[str, object], objects: Objects) -> None:
    factory = options.pop("filter", None)
    if factory is None:
        return
    if not callable(factory):
        raise Error(
            "`filter`: each trial needs a new filter, so give a function that makes one, "
            "such as lambda n, fpr: MyFilter(n, fpr)"
        )
    objects.filter = factory
    options["backend"] = [OWN_CODE, *_listed(options.get("backend", []))]
    # Then only one filter is in use at a time, so filters may share a connection or a file.
    options.setdefault("threads", 1)


def _take_hash(options: dict[str, object], objects: Objects) -> None:
    hashes = _listed(options.get("hash", []))
    functions = [it for it in hashes if callable(it)]
    if len(functions) > 1:
        raise Error("`hash`: give one function in each call")
    if functions:
        objects.hash = functions[0]
    if "hash" in options:
        options["hash"] = [OWN_CODE if callable(it) else it for it in hashes]


def _take_keys(options: dict[str, object], objects: Objects, takes_many: bool) -> None:
    for option, name in OWN_KEYS.items():
        value = options.get(option, "")
        is_sources = takes_many and option == "keys" and _lists_sources(value)
        if not (isinstance(value, (str, os.PathLike)) or is_sources):
            objects.columns[name] = column_of(option, value)
            options[option] = name


def _lists_sources(value: object) -> bool:
    """Whether a list names key sets and files. Half will do, so that a slip is reported."""

    def is_source(item: object) -> bool:
        if isinstance(item, str):
            return (item.isascii() and _native.is_key_set(item)) or os.path.exists(item)
        return isinstance(item, os.PathLike)

    if not isinstance(value, (list, tuple)) or not 0 < len(value) <= MOST_SOURCES:
        return False
    return 2 * sum(map(is_source, value)) >= len(value)


def _listed(value: Any) -> list[object]:
    is_scalar = isinstance(value, (str, bytes, Mapping)) or getattr(value, "ndim", 1) == 0
    return list(value) if isinstance(value, Iterable) and not is_scalar else [value]


def _typed(option: str, value: object) -> str:
    if isinstance(value, (str, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, numbers.Number) or getattr(value, "ndim", 1) == 0:
        return str(value)
    if callable(value):
        raise Error(f"`{option}`: only `filter` and `hash`, in measure and diagnose, take code")
    raise Error(
        f"`{option}`: give text, a number, a path or a list of them, not {type(value).__name__}"
    )
