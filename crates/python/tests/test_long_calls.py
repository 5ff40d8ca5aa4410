"""Progress, the GIL and Ctrl-C. The long calls here would take hours unless they are stopped."""

import signal
import subprocess
import sys
import threading

import pytest

import bloomlab

ENDLESS = {"n": "1M", "fpr": 0.01, "trials": "1M"}


class Enough(Exception):
    pass


def test_other_threads_run_between_reports_of_progress():
    """If the call held the GIL, the counter could move only during the callback."""
    ticks, seen, done = [0], [], threading.Event()

    def count():
        while not done.wait(0.001):
            ticks[0] += 1

    def progress(task, share):
        seen.append((ticks[0], task, share))
        if len(seen) == 10:
            raise Enough

    counter = threading.Thread(target=count)
    counter.start()
    try:
        with pytest.raises(Enough):
            bloomlab.measure(**ENDLESS, threads=1, progress=progress)
    finally:
        done.set()
        counter.join()
    (first, task, earlier), (last, _, later) = seen[0], seen[-1]
    assert last - first > 2 * len(seen)
    assert task == "measure"
    assert 0 <= earlier < later < 1


HANGING = """
class Hanging(set):
    def add(self, key):
        print("measure: hanging", file=sys.stderr, flush=True)
        while True:
            pass
"""


@pytest.mark.parametrize(
    "options", ["", "hash=hash", "filter=lambda n, fpr: set()", "filter=lambda n, fpr: Hanging()"]
)
def test_progress_shows_and_ctrl_c_stops_the_call(options):
    script = f"""
import signal, sys, bloomlab
signal.signal(signal.SIGINT, signal.default_int_handler)
{HANGING}
try:
    bloomlab.measure(**{ENDLESS}, {options})
except KeyboardInterrupt:
    print(bloomlab.measure(n=100, fpr=0.1).rows[0]["n"])
"""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=pipe, stderr=pipe, text=True
    ) as child:
        try:
            assert child.stderr.readline().startswith("measure: ")
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "100\n"
        finally:
            child.kill()


def test_ctrl_c_ends_the_command_with_its_usual_status():
    words = [sys.executable, "-m", "bloomlab", "measure", "--n=1M", "--fpr=1%", "--trials=1M"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as child:
        try:
            assert child.stderr.readline().startswith("measuring")
            child.send_signal(signal.SIGINT)
            assert child.wait(timeout=60) == 130
        finally:
            child.kill()


def test_a_stopped_call_frees_its_folder_and_a_short_one_is_silent(capfd):
    def stop(task, share):
        raise Enough

    with pytest.raises(Enough):
        bloomlab.measure(**ENDLESS, out="report", progress=stop)
    assert bloomlab.measure(n=100, fpr=0.1, out="report", progress=False).passed
    assert capfd.readouterr() == ("", "")
