"""A filter behind bloomlab's line protocol. To measure your own, change `make`.

bloomlab adapter python > my_filter.py
bloomlab diagnose --exec 'python3 my_filter.py' --keys url --n 10k --fpr 1%
"""

from __future__ import annotations

import hashlib
import io
import math
import struct
import sys
from collections.abc import Callable, Iterable
from typing import Any

# What `add` raises when the filter has no room for a key, such as (IndexError,).
FULL: tuple[type[Exception], ...] = ()


def make(n: int, rate: float) -> Any:
    """An empty filter for n keys: any object with `add(key)` and `key in filter`.

    These are used if it has them: `m`, its bits; `k`, its probes, which holds it to
    the Bloom formula; `ones()`, its set bits; and `remove(key)`.
    """
    return Example(n, rate)


class Example:
    """A Bloom filter with k independent 64-bit hashes of each key."""

    def __init__(self, n: int, rate: float) -> None:
        # Unlike the textbook formula, this one never understates the rate.
        self.k = min(64, max(1, round(-math.log2(rate))))
        fill = rate ** (1 / self.k)
        self.m = math.ceil(self.k / -math.expm1(math.log1p(-fill) / n))
        self.words = struct.Struct(f"<{self.k}Q")
        self.bits = bytearray((self.m + 7) // 8)

    def positions(self, key: str) -> Iterable[int]:
        digest = hashlib.shake_128(key.encode()).digest(self.words.size)
        return [word % self.m for word in self.words.unpack(digest)]

    def add(self, key: str) -> None:
        for position in self.positions(key):
            self.bits[position >> 3] |= 1 << (position & 7)

    def __contains__(self, key: str) -> bool:
        for position in self.positions(key):
            if not self.bits[position >> 3] >> (position & 7) & 1:
                return False
        return True

    def ones(self) -> int:
        return format(int.from_bytes(self.bits, "little"), "b").count("1")


def rate_for(n: int, m: int) -> float:
    """The rate for which a Bloom filter takes about m bits."""
    return max(math.exp(-m / n * math.log(2) ** 2), 1e-19)


def added(bloom: Any, key: Any) -> bool:
    try:
        bloom.add(key)
    except FULL:
        return False
    return True


def removed(bloom: Any, key: Any) -> bool:
    if key not in bloom:
        return False
    bloom.remove(key)
    return True


def serve(parse: Callable[[str], object]) -> None:
    """Answers requests until the input ends."""
    lines = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8", newline="\n")
    bloom: Any = None

    def keys(count: str) -> Iterable[object]:
        return (parse(lines.readline()[:-1]) for _ in range(int(count)))

    def answer(results: Iterable[bool]) -> None:
        print("".join(["1" if result else "0" for result in results]), flush=True)

    for line in lines:
        verb, *arguments = line.split()
        if verb == "new":
            n, m, _k, rate, _seed = arguments
            wanted = rate_for(int(n), int(m)) if rate == "-" else float(rate)
            bloom = make(int(n), wanted)
            size = [getattr(bloom, name, "-") for name in ("m", "k")]
            removes = ["removes"] if hasattr(bloom, "remove") else []
            print(*size, "refuses", *removes, flush=True)
        elif verb == "add":
            answer(added(bloom, key) for key in keys(*arguments))
        elif verb == "query":
            answer(key in bloom for key in keys(*arguments))
        elif verb == "remove":
            answer(removed(bloom, key) for key in keys(*arguments))
        elif verb == "ones":
            print(bloom.ones() if hasattr(bloom, "ones") else "-", flush=True)
        else:
            sys.exit(f"unknown request: {line!r}")


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["--int"]):
        sys.exit("the only option is --int, which passes keys as integers")
    serve(int if sys.argv[1:] else str)
