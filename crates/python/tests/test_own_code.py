"""`filter=` and `hash=`."""

import hashlib
import math
import sqlite3
import zlib
from collections import Counter

import numpy as np
import pybloom_live
import pytest
import rbloom

import bloomlab

SMALL = {"n": 1000, "fpr": 0.05, "budget": 1e5}
COUNTS = ["m", "k", "hash_bits", "trials", "queries", "false_positives", "expected_fpr", "verdict"]


class Counting:
    """A counting filter with independent probes."""

    def __init__(self, n, fpr):
        self.m = math.ceil(-n * math.log(fpr) / math.log(2) ** 2)
        self.k = max(1, round(-math.log2(fpr)))
        self.counts = Counter()

    def places(self, key):
        words = memoryview(hashlib.shake_128(repr(key).encode()).digest(8 * self.k)).cast("Q")
        return [word % self.m for word in words]

    def add(self, key):
        self.counts.update(self.places(key))

    def remove(self, key):
        self.counts.subtract(self.places(key))

    def __contains__(self, key):
        return all(self.counts[place] > 0 for place in self.places(key))

    def ones(self):
        return len(+self.counts)


def test_the_counts_are_those_of_the_object_itself():
    members, probes = range(1000), range(1000, 21_000)
    by_hand = Counting(1000, 0.05)
    for key in members:
        by_hand.add(key)
    (row,) = bloomlab.measure(filter=Counting, keys=members, probes=probes, fpr=0.05).rows
    assert row["false_positives"] == sum(key in by_hand for key in probes)
    assert (row["backend"], row["queries"], row["false_negatives"]) == ("python", 20_000, 0)
    assert (row["m"], row["k"], row["fill"]) == (by_hand.m, by_hand.k, by_hand.ones() / by_hand.m)
    assert row["theory_fpr"] == bloomlab.theory(n=1000, m=by_hand.m, k=by_hand.k).rows[0]["fpr"]


def test_a_filter_that_says_nothing_of_itself_is_held_to_its_target():
    results = bloomlab.measure(filter=lambda n, fpr: set(), backend="guava", **SMALL)
    ours, guava = results.rows
    assert (ours["theory_fpr"], ours["false_positives"], ours["target_met"]) == (None, 0, "yes")
    assert guava["backend"] == "guava"
    assert bloomlab.measure(filter=Counting, model="none", **SMALL).rows[0]["theory_fpr"] is None


def test_a_size_in_bits_becomes_a_rate():
    (row,) = bloomlab.measure(filter=Counting, n=1000, bits_per_key=6, budget=1e4).rows
    assert row["bits_per_key"] == pytest.approx(6, abs=0.01)


@pytest.mark.parametrize(("keys", "kind"), [("sequential", int), ("url", str)])
def test_generated_keys_arrive_as_ints_and_strs(keys, kind):
    seen = set()

    class Watched(set):
        def __contains__(self, key):
            seen.add(type(key))
            return super().__contains__(key)

    bloomlab.measure(filter=lambda n, fpr: Watched(), keys=keys, **SMALL)
    assert seen == {kind}


def test_keys_can_be_removed_and_refused():
    (row,) = bloomlab.measure(filter=Counting, delete=500, **SMALL).rows
    assert row["false_negatives"] == 0
    assert row["fpr"] < 0.02

    class Half(set):
        def add(self, key):
            if len(self) == 500:
                raise bloomlab.Refused
            super().add(key)

    (row,) = bloomlab.measure(filter=lambda n, fpr: Half(), **SMALL).rows
    assert (row["refused"], row["false_negatives"]) == (500 * row["trials"], 0)
    with pytest.raises(bloomlab.Error, match="no `remove`"):
        bloomlab.measure(filter=rbloom.Bloom, delete=10, **SMALL)


def test_a_filter_runs_on_the_calling_thread():
    database = sqlite3.connect(":memory:")

    def make(n, fpr):
        database.execute("select 1")
        return set()

    assert bloomlab.measure(filter=make, threads=2, **SMALL).rows[0]["fpr"] == 0
    database.close()


def test_rbloom_fails_on_consecutive_integers_because_of_their_pattern():
    members, probes = np.arange(10_000), np.arange(10_000, 300_000)
    by_hand = rbloom.Bloom(10_000, 0.01)
    by_hand.update(members.tolist())
    (row,) = bloomlab.diagnose(filter=rbloom.Bloom, keys=members, probes=probes, fpr=0.01).rows
    assert row["false_positives"] == sum(key in by_hand for key in probes.tolist())
    assert (row["m"], row["diagnosis"]) == (by_hand.size_in_bits, "key-pattern")

    (row,) = bloomlab.diagnose(filter=rbloom.Bloom, keys="sequential", n="10k", fpr=0.01).rows
    assert row["fpr_low"] < 0.0128 < row["fpr_high"]
    assert (row["target_met"], row["diagnosis"]) == ("no", "key-pattern")

    (row,) = bloomlab.diagnose(filter=rbloom.Bloom, keys="random-u64", n="10k", fpr=0.01).rows
    assert row["diagnosis"] == "healthy"


def test_pybloom_is_measured_although_it_raises_when_overfilled():
    options = {
        "filter": pybloom_live.BloomFilter,
        "keys": "url",
        "n": 2000,
        "fpr": 0.05,
        "budget": 4e5,
    }
    (row,) = bloomlab.diagnose(**options, out="report").rows
    assert (row["k"], row["diagnosis"]) == (5, "healthy")
    with pytest.raises(IndexError, match="at capacity"):
        bloomlab.measure(**options, capacity=1000)


def test_an_error_in_a_follow_up_does_not_cost_the_measurement():
    class Picky(Counting):
        def places(self, key):
            return [place // 2 for place in super().places(int(key.removeprefix("id")))]

    keys = [f"id{i}" for i in range(10_000)]
    (row,) = bloomlab.diagnose(filter=Picky, keys=keys, n=1000, fpr=0.05).rows
    assert row["verdict"] == "worse"


@pytest.mark.parametrize("exception", [KeyError("mine"), SystemExit(3), KeyboardInterrupt()])
@pytest.mark.parametrize("where", ["__init__", "add", "__contains__", "remove", "ones", "hash"])
def test_an_exception_comes_back_as_itself(where, exception):
    calls = iter(range(2000 if where == "hash" else 0))

    def fail(*arguments):
        for call in calls:
            return call
        raise exception

    options = (
        {"hash": fail} if where == "hash" else {"filter": type("Bad", (Counting,), {where: fail})}
    )
    with pytest.raises(type(exception)) as raised:
        bloomlab.diagnose(**options, **SMALL, delete=10)
    assert raised.value is exception
    assert raised.traceback[-1].name == "fail"


ONLY = set()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"filter": set()}, "give a function that makes one"),
        ({"filter": lambda n, fpr: []}, "with `add` and `in`, not list"),
        ({"filter": lambda n, fpr: ONLY}, "a new, empty filter"),
        ({"hash": str}, "must return an int or bytes, not str"),
        ({"hash": [abs, hash]}, "one function"),
        ({"hash": abs, "backend": "independent"}, "not seeded"),
    ],
)
def test_unsuitable_code_is_refused(options, message):
    with pytest.raises(bloomlab.Error, match=message):
        bloomlab.measure(**options, **SMALL)


def java_hash(text):
    value = 0
    for letter in text:
        value = (31 * value + ord(letter)) % 2**32
    return value - 2**32 * (value >= 2**31)


@pytest.mark.parametrize(
    ("name", "function", "keys"),
    [
        ("identity", lambda key: key, range(3000)),
        ("java", java_hash, [f"user-{i}" for i in range(3000)]),
    ],
)
def test_a_function_counts_as_the_built_in_hash_that_it_restates(cli_rows, name, function, keys):
    backends = [item["name"] for item in cli_rows("list") if item["kind"] == "backend"]
    backends += ["standard:index=modulo", "double-hashing:index=modulo"]
    rows = bloomlab.measure(
        backend=backends, hash=[function, name], keys=keys, fpr=0.05, quick=True
    ).rows
    ours, built_in = (
        {row["backend"]: [row[count] for count in COUNTS] for row in rows if row["hash"] == hash}
        for hash in ("python", name)
    )
    assert ours == built_in
    assert {"standard", "cuckoo", "scalable", "fuse8"} < set(ours)


@pytest.mark.parametrize(
    ("function", "bits"),
    [
        (lambda key: hashlib.md5(key.encode()).digest(), 64),
        (lambda key: int(hashlib.sha256(key.encode()).hexdigest(), 16), 64),
        (lambda key: np.uint32(zlib.crc32(hashlib.md5(key.encode()).digest())), 32),
        (lambda key: int(hashlib.md5(key.encode()).hexdigest(), 16) & 0x7FFFFFFF, 31),
        (lambda key: int(hashlib.md5(key.encode()).hexdigest(), 16) % 2**48 - 2**47, 48),
    ],
)
def test_a_sound_hash_of_any_width_matches_theory(function, bits):
    rows = bloomlab.measure(
        backend="standard,double-hashing,simd-blocked",
        hash=function,
        keys="uuid",
        n="10k",
        fpr=0.05,
    ).rows
    assert {(row["hash_bits"], row["verdict"]) for row in rows} == {(bits, "matches")}


def test_a_hash_of_16_bits_is_narrow():
    def narrow(key):
        return hashlib.md5(key.encode()).digest()[:2]

    (row,) = bloomlab.diagnose(hash=narrow, keys="uuid", n=5000, fpr=0.01, budget=2e6).rows
    assert row["diagnosis"] == "narrow-hash"
