"""An interrupt, a kill or a full disk during a write leaves earlier results whole, and the next run works."""

import itertools
import resource
import signal
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from orchards import hedges

from forestnav_ros.drafts import drafting

WRITER = """
import os, signal, sys
from pathlib import Path
from forestnav_ros.files import write_whole
from forestnav_ros.replay.folder import run_folder, write_summary

out, text, stop, steps = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), iter(range(int(sys.argv[4]), -999, -1))

def count(event, arguments):
    if event in ("open", "os.mkdir", "os.rename") and str(out) in str(arguments[0]) and not next(steps):
        os.kill(os.getpid(), stop)

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs ignore it.
sys.addaudithook(count)
with run_folder(out, "test", ["a.txt", "b"]) as draft:
    (draft / "b").mkdir()
    (draft / "b/c.txt").write_text(text)
    write_whole(draft / "a.txt", text)
    write_summary(draft, "test", {"text": text})
"""


def write(out, text, stop=0, step=-1):
    """Whether it got to its end before it was sent `stop`, which is at that step of its work on the disk."""
    command = [sys.executable, "-S", "-c", WRITER, *map(str, (out, text, stop, step))]
    return not subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True).returncode


def files_in(out):
    return {file.relative_to(out): file.read_bytes() for file in out.rglob("*") if file.is_file()}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_at_each_step_of_a_run(tmp_path, stop):
    assert write(tmp_path, "new")
    new = files_in(tmp_path)
    assert write(tmp_path, "old")
    old = files_in(tmp_path)
    for step in itertools.count():
        for name, content in old.items():
            (tmp_path / name).write_bytes(content)
        if write(tmp_path, "new", int(stop), step):
            break
        left = files_in(tmp_path)
        assert all(left[name] in (old[name], new[name]) for name in old), step
        assert stop == signal.SIGKILL or left in (old, new), step
    assert step > 10 and files_in(tmp_path) == new


def test_the_draft_of_a_run_that_is_still_going_is_left_alone(tmp_path):
    with drafting(tmp_path, ["a"]) as first:
        (first / "a").write_text("first")
        with drafting(tmp_path, ["b"]) as second:
            (second / "b").write_text("second")
    assert files_in(tmp_path) == {Path("a"): b"first", Path("b"): b"second"}


def test_no_room_is_named_and_costs_nothing(forestnav, tmp_path):
    cv2.imwrite(str(tmp_path / "map.png"), np.where(hedges(), 0, 255).astype(np.uint8))
    forestnav(*(words := ["rows", tmp_path / "map.png", "--out", out := tmp_path / "out"]))
    before, usual = files_in(out), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        error = forestnav(*words, "--resolution", 0.2, fails=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert f"error: {out}: File too large" in error and files_in(out) == before
    forestnav(*words, "--resolution", 0.2)
    assert files_in(out) != before
