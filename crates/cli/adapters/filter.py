"""A Bloom filter behind bloomlab's line protocol. To measure your own, replace `Filter`.

    bloomlab diagnose --exec 'python3 filter.py' --keys url --n 10k --fpr 1%
"""

from __future__ import annotations

import hashlib
import math
import struct
import sys
from typing import Callable, Iterable


class Filter:
    """m bits, and k independent 64-bit hashes of each key."""

    def __init__(self, m: int, k: int, seed: int) -> None:
        self.m, self.k = m, k
        self.salt = seed.to_bytes(8, "little")
        self.words = struct.Struct(f"<{k}Q")
        self.bits = bytearray((m + 7) // 8)

    def positions(self, key: bytes) -> Iterable[int]:
        digest = hashlib.shake_128(self.salt + key).digest(self.words.size)
        return [word % self.m for word in self.words.unpack(digest)]

    def add(self, key: bytes) -> None:
        for position in self.positions(key):
            self.bits[position >> 3] |= 1 << (position & 7)

    def __contains__(self, key: bytes) -> bool:
        for position in self.positions(key):
            if not self.bits[position >> 3] >> (position & 7) & 1:
                return False
        return True

    def ones(self) -> int | None:
        """The number of set bits, or None if your filter cannot tell."""
        return bin(int.from_bytes(self.bits, "little")).count("1")


def size_for(n: int, rate: float) -> tuple[int, int]:
    """m and k by a formula that never understates the rate, as the textbook one does."""
    k = min(64, max(1, round(-math.log2(rate))))
    return math.ceil(k / -math.expm1(math.log1p(-(rate ** (1 / k))) / n)), k


def serve(make: Callable[[int, int, int], Filter]) -> None:
    """Answers requests until the input ends. Keys stay bytes, so the locale cannot change them."""
    lines = sys.stdin.buffer

    def keys(count: bytes) -> Iterable[bytes]:
        return (lines.readline()[:-1] for _ in range(int(count)))

    for line in lines:
        verb, *arguments = line.split()
        if verb == b"new":
            n, m, k, rate, seed = arguments
            shape = size_for(int(n), float(rate)) if m == b"-" else (int(m), int(k))
            bloom = make(*shape, int(seed))
            print(bloom.m, bloom.k, flush=True)
        elif verb == b"add":
            for key in keys(*arguments):
                bloom.add(key)
        elif verb == b"query":
            print("".join("1" if key in bloom else "0" for key in keys(*arguments)), flush=True)
        elif verb == b"ones":
            ones = bloom.ones()
            print("-" if ones is None else ones, flush=True)
        else:
            sys.exit(f"unknown request: {line!r}")


if __name__ == "__main__":
    serve(Filter)
