"""Keys in memory count as the same keys in a file do."""

import array
import hashlib
import json
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import bloomlab

SMALL_INTS = list(range(3, 123))
INTS = [7 * i - 3000 for i in range(2000)]
LARGE_INTS = [2**64 - 1 - 3 * i for i in range(2000)]
TEXTS = [f"é {i}\t" for i in range(2000)]
BYTES = [b"\xff\n%d" % i for i in range(2000)]
DOUBLES = [i + 0.5 for i in range(2000)]
UUIDS = [uuid.UUID(int=i * 2**70 + i) for i in range(2000)]


def gapped(values, gap=None):
    return [gap, *values[:50], gap, gap, *values[50:]]


def doubled(values):
    return [value for value in values for _ in range(2)]


def chunked(values, kind):
    """Slices, with nulls, of a longer array."""
    whole = pa.array([values[-1], *gapped(values)], kind)
    return pa.chunked_array([whole[1:2], whole[2:40], whole[40:40], whole[40:]])


CASES = {
    **{
        f"numpy {kind}": (SMALL_INTS, np.array(SMALL_INTS, kind))
        for kind in ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4", ">u8"]
    },
    **{
        f"arrow {kind}{bits}": (SMALL_INTS, chunked(SMALL_INTS, f"{kind}{bits}"))
        for kind in ["int", "uint"]
        for bits in [8, 16, 32, 64]
    },
    **{
        f"arrow {kind}": (values, chunked(values, kind))
        for values, kinds in [
            (TEXTS, ["string", "large_string", "string_view"]),
            (BYTES, ["binary", "large_binary", "binary_view"]),
            (DOUBLES, ["float32", "float64"]),
        ]
        for kind in kinds
    },
    "list with gaps": (INTS, gapped(INTS)),
    "list of NumPy scalars": (INTS, list(np.array(INTS, "i2"))),
    "list from pandas": (INTS, pd.array(gapped(INTS), "Int64").tolist()),
    "repeats": (TEXTS, doubled(TEXTS)),
    "text with NaN": (TEXTS, gapped(TEXTS, np.nan)),
    "range": (INTS, range(-3000, 11_000, 7)),
    "generator": (LARGE_INTS, (key for key in LARGE_INTS)),
    "array module": (INTS, array.array("h", INTS)),
    "strided": (INTS, np.array(doubled(INTS), "i4")[::2]),
    "reversed": (INTS, np.array(INTS[::-1])[::-1]),
    "matrix column": (INTS, np.array([[0, key] for key in INTS])[:, 1]),
    "masked": (INTS, np.ma.masked_equal(gapped(INTS, 10**6), 10**6)),
    "numpy large": (LARGE_INTS, np.array(LARGE_INTS, "u8")),
    "numpy text": (TEXTS, np.array(TEXTS)),
    "numpy bytes": (BYTES, np.array(BYTES)),
    "numpy doubles": (DOUBLES, np.array(gapped(DOUBLES, np.nan), "f4")),
    "pandas ints made doubles by gaps": (INTS, pd.Series(gapped(INTS))),
    "pandas nullable": (LARGE_INTS, pd.Series(gapped(LARGE_INTS), dtype="UInt64")),
    "pandas array": (LARGE_INTS, pd.array(gapped(LARGE_INTS), dtype="UInt64")),
    "pandas on arrow": (
        LARGE_INTS,
        pd.Series(chunked(LARGE_INTS, "uint64"), dtype="uint64[pyarrow]"),
    ),
    "pandas text": (TEXTS, pd.Series(gapped(TEXTS))),
    "pandas categories": (TEXTS, pd.Series(gapped(TEXTS), dtype="category")),
    "pandas index": (INTS, pd.Index(INTS)),
    "arrow large": (LARGE_INTS, pa.array([5, *LARGE_INTS], pa.uint64())[1:]),
    "arrow dictionary": (TEXTS, pa.array(gapped(TEXTS)).dictionary_encode()),
    "arrow uuid": (UUIDS, pa.array([key.bytes for key in UUIDS], pa.uuid())),
}


class Recorder(set):
    added = None

    def add(self, key):
        self.added.append(key)
        super().add(key)


@pytest.mark.parametrize("case", CASES)
def test_a_filter_is_given_the_same_values_of_the_same_type(case):
    expected, given = CASES[case]
    Recorder.added = []
    absent = {int: 1, float: 0.25, str: "absent", bytes: b"absent", uuid.UUID: uuid.UUID(int=5)}
    probes = [absent[type(expected[0])]]
    results = bloomlab.measure(filter=lambda n, fpr: Recorder(), keys=given, probes=probes, fpr=0.1)
    assert Recorder.added == expected
    assert {type(key) for key in Recorder.added} == {type(expected[0])}
    assert results.rows[0]["n"] == len(expected)


@pytest.mark.parametrize("values", [INTS, TEXTS, BYTES, DOUBLES, [str(key) for key in INTS]])
def test_rows_are_those_of_the_same_column_in_a_parquet_file(cli_rows, values):
    pyarrow.parquet.write_table(pa.table({"id": values}), "ids.parquet")
    expected = cli_rows("measure --keys ids.parquet --backend standard,parquet --fpr 5% --quick")
    results = bloomlab.measure(keys=values, backend="standard,parquet", fpr=0.05, quick=True)
    assert results.rows == [{**row, "keys": "in-memory"} for row in expected]


def test_probes_with_repeats_are_traffic_and_may_go_with_a_file(cli_rows):
    probes = [*range(5000, 9000), *[5001] * 500, 4]
    Path("members").write_text("\n".join(map(str, range(1000))))
    Path("probes").write_text("\n".join(map(str, probes)))
    (expected,) = cli_rows("measure --keys members --probes probes --key-type int32 --fpr 5%")
    assert expected["traffic_fpr"] is not None
    results = bloomlab.measure(keys="members", probes=np.array(probes), key_type="int32", fpr=0.05)
    assert results.rows == [expected]
    assert "1 of the probes are members, and were dropped" in results.notes


def test_gaps_and_repeats_are_counted():
    results = bloomlab.measure(keys=pd.Series(gapped(doubled(INTS))), fpr=0.1, quick=True)
    assert "4000 keys read, 2000 repeated, 3 blank dropped" in results.notes[0]


def test_stored_filters_and_advice_take_keys_in_memory():
    table = pa.table({"id": INTS})
    pyarrow.parquet.write_table(table, "ids.parquet", bloom_filter_options={"id": {"ndv": 2000}})
    (row,) = bloomlab.inspect(
        "ids.parquet", keys=table["id"], probes=np.arange(10**6, 10**6 + 500)
    ).rows
    assert (row["false_negatives"], row["queries"]) == (0, 500)
    advice = bloomlab.advise(n=1000, fpr=0.05, keys=TEXTS, backend="standard", budget=1e6)
    assert advice.rows[0]["keys"] == "in-memory"


def test_a_report_holds_no_key_and_verifies_against_a_file(command):
    keys = [f"secret-{i}" for i in range(2000)]
    results = bloomlab.diagnose(
        keys=pd.Series(keys, name="secret"), fpr=0.05, out="report", quick=True
    )
    assert "secret" not in results._repr_html_() + json.dumps(results.rows)
    files = [path for path in Path("report").rglob("*") if path.is_file()]
    assert len(files) > 3
    assert not any(b"secret" in path.read_bytes() for path in files)

    Path("keys.txt").write_text("".join(key + "\n" for key in keys))
    assert (
        hashlib.sha256(Path("keys.txt").read_bytes()).hexdigest()
        in Path("report/run.json").read_text()
    )
    assert command("verify", "report", "--keys", "keys.txt").returncode == 0


def test_a_long_list_is_keys_even_if_it_starts_with_names_of_key_sets():
    (row,) = bloomlab.measure(keys=["url", "email"] * 20 + ["a", "b"], fpr=0.1).rows
    assert (row["keys"], row["n"]) == ("in-memory", 2)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ([], "holds no keys"),
        (pa.array([None, None], pa.int8()), "holds no keys"),
        ([1, "a"], "`keys`: it mixes int and str"),
        (["a", b"b"], "mixes str and bytes"),
        ([-1, 2**63], "negative numbers and numbers of 2"),
        ([2**64], "does not fit in 64 bits"),
        ([True, False], "not bool"),
        ([(1, 2)], "not tuple"),
        ([np.arange(2)], "not ndarray"),
        (["\ud800", "a", "b"], "surrogate"),
        (b"bytes", "not bytes"),
        (5, "not int"),
        (np.zeros((2, 2)), "2 dimensions"),
        (np.array([True]), "bool"),
        (pd.date_range("2020", periods=3), "datetime"),
        (pd.DataFrame({"id": [1]}), "one column"),
        (pa.table({"id": [1]}), "one column"),
        (pa.array([[1], [2]]), "not list"),
        (pd.Series([2**60 + 1, 2**60 + 2, None]), "last digits may be lost"),
    ],
)
def test_what_cannot_be_keys_is_refused(keys, message):
    with pytest.raises(bloomlab.Error, match=message):
        bloomlab.measure(keys=keys, fpr=0.1)
