"""The keyword arguments of each function, for type checkers and editors."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Any, Protocol, SupportsIndex, TypeAlias, TypedDict

Path: TypeAlias = str | os.PathLike[str]
Number: TypeAlias = float | str
"""A number, or text as it would be typed: "100k", "1%", "64MiB"."""
Numbers: TypeAlias = Number | Iterable[Number]
Names: TypeAlias = str | Iterable[str]
Keys: TypeAlias = Path | Iterable[Any]
"""A key set or a file, a list of those, or the keys themselves."""
Hash: TypeAlias = str | Callable[[Any], SupportsIndex | bytes]


class Filter(Protocol):
    """What `filter=` must make."""

    def add(self, key: Any, /) -> object: ...

    def __contains__(self, key: Any, /) -> bool: ...


class Shared(TypedDict, total=False):
    threads: Number | None
    simd: str | None
    max_memory: Number | None
    progress: bool | Callable[[str, float], object] | None


class Seeded(Shared, total=False):
    seed: Number | None
    budget: Number | None
    out: Path | None


class Subject(TypedDict, total=False):
    backend: Names | None
    keys: Keys | None
    probes: Keys | None
    column: str | None
    key_type: Names | None
    absent: Names | None


class Run(Seeded, total=False):
    shard: str | None
    fail_on: Names | None
    quick: bool | None
    dry_run: bool | None
    exec: str | None
    exec_timeout: Number | None


class Sweep(Run, total=False):
    experiments: Path | Iterable[Path] | None
    large: bool | None


class Measure(Run, Subject, total=False):
    filter: Callable[[int, float], Filter] | None
    hash: Hash | Iterable[Hash] | None
    n: Numbers | None
    m: Numbers | None
    bits_per_key: Numbers | None
    fpr: Numbers | None
    k: Numbers | None
    capacity: Number | None
    delete: Numbers | None
    delete_absent: Numbers | None
    trials: Number | None
    queries_per_trial: Number | None
    model: str | None
    block_bits: Number | None
    label: str | None


class Advise(Seeded, Subject, total=False):
    hash: Names | None
    n: Number
    fpr: Number | None
    memory: Number | None
    deletes: bool | None
    static: bool | None
    qps: Number | None


class Theory(Shared, total=False):
    model: Names | None
    n: Numbers | None
    m: Numbers | None
    k: Numbers | None
    fpr: Numbers | None
    fill: Numbers | None
    block_bits: Number | None


class Inspect(Shared, total=False):
    paths: Path | Iterable[Path]
    column: str | None
    fpr: Number | None
    probes: Keys | None
    keys: Keys | None
    key_type: str | None
    key_column: str | None
    fail_on: str | None
    out: Path | None


class Lsm(Seeded, total=False):
    levels: Numbers | None
    from_: Path | None
    column: str | None
    bits_per_key: Number | None
    memory: Number | None
    absent_share: Number | None
    backend: Names | None
    no_check: bool | None


class Compare(Shared, total=False):
    tolerance: Number | None
