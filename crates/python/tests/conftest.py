import json
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = str(Path(sys.executable).with_name("bloomlab"))


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return Path(__file__).parents[3]


@pytest.fixture
def command():
    """Runs the installed command."""
    return lambda *words: subprocess.run(
        [COMMAND, *map(str, words)], capture_output=True, text=True
    )


@pytest.fixture
def cli_rows(command):
    def rows(line, *more):
        done = command(*line.split(), *more, "--format", "json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return rows
