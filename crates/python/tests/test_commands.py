"""Each function is its command."""

import base64
import pickle
import re
import shutil
import typing
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import bloomlab
from bloomlab import _native, _options

SMALL = {"n": 1000, "fpr": 0.01, "budget": 1e6}


@pytest.mark.parametrize(
    ("line", "options"),
    [
        (
            "measure --backend guava,cuckoo --keys url --n 10k --fpr 1%",
            {"backend": ["guava", "cuckoo"], "keys": "url", "n": "10k", "fpr": 0.01},
        ),
        (
            "measure --keys url,email --n 100,1000 --bits-per-key 9.6 --k 3..5 --seed 7 --quick",
            {
                "keys": ["url", "email"],
                "n": np.array([100, 1000]),
                "bits_per_key": np.float32(9.6),
                "k": range(3, 6),
                "seed": 7,
                "quick": True,
                "dry_run": False,
                "label": None,
            },
        ),
        (
            "diagnose --backend parquet --n 27000 --fpr 1% --label=-x,y",
            {"backend": "parquet", "n": 2.7e4, "fpr": "1%", "label": "-x,y"},
        ),
        ("measure --n 1M --m 2^23 --dry-run", {"n": 10**6, "m": 2**23, "dry_run": True}),
        ("theory --n 3T --fpr 1e-6,1%", {"n": "3T", "fpr": (1e-6, "1%")}),
        (
            "lsm --levels 4x10k,100k --bits-per-key 10 --budget 1e6",
            {"levels": ["4x10k", 100_000], "bits_per_key": 10, "budget": 1e6},
        ),
        ("sweep deletion --quick", {"experiments": "deletion", "quick": True}),
    ],
)
def test_rows_are_those_of_the_command(cli_rows, line, options):
    results, expected = getattr(bloomlab, line.split()[0])(**options), cli_rows(line)
    assert results.rows == expected
    assert results.columns == list(expected[0]) == list(results.to_pandas().columns)
    assert len(results.to_pandas()) == len(expected)


def test_theory_gives_the_textbook_rate():
    (row,) = bloomlab.theory(model="textbook", n=1000, m=10_000, k=7).rows
    assert row["fpr"] == pytest.approx((1 - np.exp(-0.7)) ** 7)


def test_advice_is_the_commands_apart_from_its_timings(cli_rows):
    ours = bloomlab.advise(n="10k", fpr="1%", backend="fuse8", static=True, budget=1e6)
    theirs = cli_rows("advise --n 10k --fpr 1% --backend fuse8 --static --budget 1e6")
    assert [{**row, "ns_per_key": 0} for row in ours.rows] == [
        {**row, "ns_per_key": 0} for row in theirs
    ]
    assert "fuse" in ours.charts[0]


def test_stored_filters_are_inspected_and_planned_for(cli_rows, root):
    database = root / "crates/stored/tests/files/rocksdb/db"
    assert bloomlab.inspect(database).rows == cli_rows("inspect", database)
    assert bloomlab.inspect(paths=[database]).charts
    plans = bloomlab.lsm(from_=database, no_check=True)
    assert plans.rows == cli_rows("lsm --no-check --from", database)
    assert plans.charts


def test_an_unreadable_file_is_an_error_that_keeps_the_rest(root):
    shutil.copy(root / "experiments/guide/events.parquet", "good.parquet")
    Path("cut.parquet").write_bytes(Path("good.parquet").read_bytes()[:-100])
    with pytest.raises(bloomlab.Error, match=r"cut\.parquet") as raised:
        bloomlab.inspect("good.parquet", "cut.parquet")
    assert {row["file"] for row in raised.value.results.rows} == {"good.parquet"}


def test_reports_are_the_commands_and_can_be_compared(command, cli_rows):
    bloomlab.measure(n="10k", bits_per_key=10, out=Path("-old"))
    command("measure", "--n", "10k", "--bits-per-key", 10, "--out", "same")
    for name in ("results.csv", "index.html"):
        assert Path("-old", name).read_bytes() == Path("same", name).read_bytes()
    assert bloomlab.compare("-old", "same").passed

    bloomlab.measure(n="10k", bits_per_key=8, out="other")
    changed = bloomlab.compare(new="other", old="same", tolerance="10%")
    assert not changed.passed
    assert bloomlab.compare("same", "-old").rows == cli_rows("compare same ./-old")


def test_a_gate_fails_the_results_and_the_command(command):
    results = bloomlab.measure(backend="parquet", n=27_000, fpr=0.01, fail_on="missed-target")
    assert not results.passed
    assert results.notes[-1].startswith("`fail_on` caught 1")
    assert bloomlab.measure(**SMALL, fail_on=["worse"]).passed
    gated = "measure --backend parquet --n 27000 --fpr 1% --fail-on missed-target"
    assert command(*gated.split()).returncode == 1
    assert command("measure", "--n", "x").returncode == 2
    assert command("--version").stdout == f"bloomlab {bloomlab.__version__}\n"


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        ("measure", {"n": 10}, "give one of `m`, `bits_per_key` and `fpr`"),
        ("measure", {**SMALL, "bit_per_key": 3}, "did you mean `bits_per_key`"),
        ("measure", {**SMALL, "format": "csv"}, "unknown option `format`"),
        ("measure", {**SMALL, "backend": "gauva"}, "`backend`: .* did you mean `guava`"),
        ("measure", {**SMALL, "keys": ["url", "emial"]}, "did you mean `email`"),
        ("measure", {**SMALL, "fpr": 2}, "`fpr`: a rate lies between"),
        ("measure", {**SMALL, "fpr": float("nan")}, "`fpr`: "),
        ("measure", {**SMALL, "n": -5}, "`n`: `-5` is negative"),
        ("measure", {**SMALL, "n": True}, "`n`: "),
        ("measure", {**SMALL, "n": []}, "`n`: it needs at least one value"),
        ("measure", {**SMALL, "n": {"a": 1}}, "`n`: .* not dict"),
        ("measure", {**SMALL, "hash": []}, "`hash`: it needs at least one value"),
        ("measure", {**SMALL, "seed": [1, 2]}, "`seed`: it takes one value"),
        ("measure", {**SMALL, "max_memory": "lots"}, "`max_memory`: `lots` is not a number"),
        ("measure", {**SMALL, "quick": "yes"}, "`quick`: it is True or False"),
        ("measure", {**SMALL, "out": ""}, "`out`: it cannot be empty"),
        ("measure", {**SMALL, "progress": "yes"}, "`progress`: "),
        ("sweep", {"experiments": []}, "`experiments`: it needs at least one value"),
        ("advise", {"n": 10}, "give `fpr` or `memory`$"),
        (
            "advise",
            {**SMALL, "static": True, "deletes": True},
            "`static` cannot be used with `deletes`",
        ),
        ("advise", {**SMALL, "hash": len}, "`hash`: only .* in measure and diagnose"),
        ("theory", {"n": "x", "fpr": 0.1}, "`n`: `x` is not a number"),
        ("inspect", {}, "give `paths`"),
        ("inspect", {"paths": "x", "fail_on": "x"}, "`fail_on`: the choices are: unhealthy"),
        ("lsm", {"bits_per_key": 10}, "give `levels` or `from_`"),
        ("compare", {"old": "a", "new": "b"}, "^a"),
    ],
)
def test_bad_input_is_an_error_that_names_keywords(function, options, message):
    with pytest.raises(bloomlab.Error, match=message) as raised:
        getattr(bloomlab, function)(**options)
    assert "--" not in str(raised.value)


@pytest.mark.parametrize(
    "name", ["measure", "diagnose", "sweep", "advise", "theory", "inspect", "lsm", "compare"]
)
def test_every_flag_is_annotated_and_in_the_docstring(name):
    flags = {flag for flag, _ in _native.keywords(name)}
    options = getattr(_options, name.replace("diagnose", "measure").title())
    annotated = set(typing.get_type_hints(options))
    assert annotated - {"progress", "filter"} == flags - {"old", "new"}
    assert all(f"\n    {flag}: " in getattr(bloomlab, name).__doc__ for flag in flags)


def test_a_notebook_gets_the_conclusion_and_the_reports_chart():
    results = bloomlab.measure(**SMALL, label="<script>", out="report")
    page = results._repr_html_()
    assert results.conclusion.split(".")[0].replace("<", "&lt;").replace(">", "&gt;") in page
    assert "<script>" not in page
    chart = base64.b64decode(re.search(r'base64,([^"]*)', page)[1])
    assert chart == Path("report/chart-1.svg").read_bytes()
    assert ElementTree.fromstring(chart).tag.endswith("svg")


def test_results_print_as_the_command_does_and_survive_pickling(command):
    results = pickle.loads(pickle.dumps(bloomlab.measure(**SMALL)))
    printed = command("measure", "--n", 1000, "--fpr", "1%", "--budget", "1e6").stdout
    assert repr(results) == printed.rstrip().replace("--budget", "`budget`")
    assert "<img" in results._repr_html_()
