"""Batches on this machine's cores, and on a real Dask cluster."""

import json
import os
import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil
import pytest
from dask_cluster import DaskCluster, double, linger, until
from makers import START, jpeg, write_bag

from forestnav_ros.resources import resource
from forestnav_ros.workers import Cluster, cluster, fingerprint, in_parallel, outcomes
from forestnav_ros.workers.processes import ClusterError, KilledError

TIMINGS = {"replay_s", "stage_ms", "cpu_s", "times_real_time"}
BLIND = "trial", "site-b", "--method", "blind", "--width", 64


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    started = DaskCluster(tmp_path_factory.mktemp("dask"))
    yield started
    started.close()


@pytest.fixture
def scheduler(dask):
    """Its worker is as `dask worker` starts one: under a nanny, with several threads."""
    if not dask.workers:
        dask.add_worker("--nthreads", "2")
    return "--scheduler", dask.address


@pytest.fixture
def bags(frames, tmp_path, monkeypatch):
    """By relative paths, from a folder that is not the workers'."""
    monkeypatch.chdir(tmp_path)
    for number, name in enumerate("abc"):
        shots = enumerate(frames[10 * number :][:3])
        write_bag(Path(name), [("/image", START + n / 10, jpeg(frame, START + n / 10)) for n, frame in shots])
    return [Path(name) for name in "abc"]


def results(folder):
    """Every file but those that hold timings, and the summary without its own."""
    kept = (path for path in folder.rglob("*") if path.is_file() and path.suffix not in (".json", ".html"))
    untimed = lambda pairs: {name: value for name, value in pairs if name not in TIMINGS}  # noqa: E731
    summary = json.loads((folder / "summary.json").read_text(), object_pairs_hook=untimed)
    return summary, {path.relative_to(folder): path.read_bytes() for path in kept}


def test_a_cluster_that_cannot_work_says_why(forestnav, dask, bags, monkeypatch):
    def replay(address):
        return forestnav("replay", *bags, "--out", "out", "--scheduler", address, fails=True)

    for worker in dask.workers:
        dask.kill(worker)
    with monkeypatch.context() as patch, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        patch.setattr(cluster, "PATIENCE_S", 2)
        assert "no Dask scheduler answers" in replay(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
        deaf.listen()
        assert "no Dask scheduler answers" in replay(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
        assert "has no workers" in replay(dask.address)
    assert "as tcp://HOST:8786" in replay("127.0.0.1") and "is empty" in replay("")
    bare = dask.add_worker("--no-nanny", bare=True)
    assert "lacks this version of forestnav" in replay(dask.address)
    dask.kill(bare)
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, cluster.__name__)
    monkeypatch.delattr("forestnav_ros.workers.cluster")
    assert "the `cluster` extra" in replay(dask.address)
    assert not Path("out").exists()


def test_a_killed_worker_and_a_bad_bag_cost_nothing_else(forestnav, dask, scheduler, bags, tmp_path):
    shutil.copytree("a", "bad")
    for file in Path("bad").iterdir():
        file.write_bytes(b"not a bag")
    words = "replay", "bad", *bags, "--out"
    assert "bad" in forestnav(*words, "here", "--jobs", 1, fails=True)
    victim = dask.add_worker("--no-nanny", "--nthreads", "1")

    def kill_in_mid_job():
        family = psutil.Process(victim.pid)
        job = until(lambda: next((c for c in family.children() if c.cwd() == str(tmp_path)), None))
        victim.kill()
        until(lambda: not job.is_running() or job.status() == psutil.STATUS_ZOMBIE)
        dask.kill(victim)

    with ThreadPoolExecutor() as thread:
        killed = thread.submit(kill_in_mid_job)
        forestnav(*words, "there", *scheduler, fails=True)
        killed.result()
    summary, files = results(Path("there"))
    assert (summary, files) == results(Path("here"))
    assert list(summary["runs"]) == ["a", "b", "c"] and len(summary["failed"]) == 1 and len(files) == 3
    assert not list(Path("there").rglob(".unfinished-*"))


def test_a_rerun_replays_just_what_has_changed(forestnav, scheduler, bags, monkeypatch):
    model = Path(shutil.copy(resource("models/steering.tflite"), "mine.tflite"))

    def replayed(*words):
        files = [Path("out", bag, "frames.csv") for bag in bags]
        before = [file.exists() and file.stat().st_mtime_ns for file in files]
        forestnav("replay", *bags, "--out", "out", "--steering-model", model, *scheduler, *words)
        return "".join(f.parent.name for f, then in zip(files, before, strict=True) if f.stat().st_mtime_ns != then)

    def rewrite_under_the_same_date(file):
        then = file.stat()
        file.write_bytes(file.read_bytes())
        os.utime(file, ns=(then.st_atime_ns, then.st_mtime_ns))

    assert replayed() == "abc"
    first = Path("out/summary.json").read_text()
    assert replayed() == "" and Path("out/summary.json").read_text() == first
    rewrite_under_the_same_date(max(bags[0].iterdir(), key=lambda file: file.stat().st_size))
    Path("b/conditions.yaml").write_text("site: elsewhere")
    assert replayed() == "ab"
    Path("out/b/report.html").unlink()
    Path("out/c/.finished.json").write_text("[")
    assert replayed() == "bc"
    del bags[2]
    rewrite_under_the_same_date(model)
    assert replayed() == "ab"
    assert replayed("--set", "pilot.timeout=0.25") == "ab"
    monkeypatch.setitem(fingerprint.software(), "a new library", "1")
    assert replayed("--set", "pilot.timeout=0.25") == "ab"


def test_workers_with_other_files_or_another_version_are_refused(forestnav, scheduler, bags, monkeypatch, request):
    def replay(*words):
        return forestnav("replay", *words, *scheduler, fails=True)

    opened = os.open(".", os.O_RDONLY)
    request.addfinalizer(partial(os.close, opened))
    private = Path(f"/proc/self/fd/{opened}")  # No other process finds this folder there.
    shutil.copy(resource("models/steering.tflite"), "mine.tflite")
    assert "cannot see or write" in replay(*bags, "--out", private / "out")
    assert "mine.tflite, or sees" in replay(*bags, "--out", "out", "--steering-model", private / "mine.tflite")
    assert f"cannot see {private / 'a'}" in replay(private / "a", "--out", "out")
    assert f"cannot see {private / 'a'}" in replay(private / "a", "b", "--out", "out")
    assert Path("out/b/frames.csv").exists()
    monkeypatch.setitem(fingerprint.software(), "forestnav", "0.0.1")
    assert "this machine has 0.0.1" in replay(*bags, "--out", "out")


def test_a_trial_is_the_same_on_a_cluster_and_goes_on_after_an_interruption(
    forestnav, scheduler, tmp_path, monkeypatch
):
    from forestnav_ros.sim import trial

    words, real, ran = (*BLIND, "--seeds", "700000-700001", "--out"), trial.run_once, []

    def counted(setup, out, seed):
        ran.append(seed - 700_000)
        if len(ran) in (2, 4):
            raise KeyboardInterrupt
        return real(setup, out, seed)

    forestnav(*words, tmp_path / "there", *scheduler)
    monkeypatch.setattr(trial, "run_once", counted)
    for fails in (True, False, False):
        forestnav(*words, tmp_path / "here", "--jobs", 1, fails=fails)
    forestnav(*words, tmp_path / "here", "--jobs", 1, "--set", "pilot.timeout=0.25", fails=True)
    assert ran == [0, 1, 1, 0] and results(tmp_path / "here") == results(tmp_path / "there")
    assert "true track" in (tmp_path / "here/report.html").read_text()


@pytest.mark.parametrize(
    "words",
    [
        ("contour", "evolve", "--generations", 2, "--islands", 1, "--population", 4, "--maps", 4, "--era", 2),
        ("whegs", "evolve", "--rounds", 1, "--climbers", 2, "--mutations", 1, "--trials", 1, "--set", "speed=0.6"),
    ],
)
def test_an_evolution_is_the_same_on_a_cluster(forestnav, scheduler, tmp_path, monkeypatch, words):
    forestnav(*words, "--out", tmp_path / "here", "--jobs", 1)
    forestnav(*words, "--out", tmp_path / "there", *scheduler)
    here, there = ({path.name: path.read_bytes() for path in (tmp_path / n).iterdir()} for n in ("here", "there"))
    assert here == there and len(here) >= 3
    monkeypatch.setattr("forestnav_ros.replay.folder.__version__", "9")
    assert "and this is 9" in forestnav(*words, "--out", tmp_path / "here", fails=True)


def test_a_process_that_dies_here_is_replaced_and_a_job_that_always_kills_fails_alone(tmp_path):
    once, always, good = outcomes(partial(double, tmp_path), ["once", "always", "good"], "", 2)
    assert (once, type(always), good) == ("onceonce", KilledError, "goodgood")
    assert [(tmp_path / name).read_text() for name in ("once", "always", "good")] == ["xx", "xxx", "x"]


@pytest.mark.parametrize("remote", [False, True])
def test_an_error_stops_the_jobs_that_are_running(scheduler, tmp_path, remote):
    with pytest.raises(ValueError, match="the job's own error"):
        list(in_parallel(linger, [tmp_path / "fail", tmp_path / "pid"], "", Cluster(scheduler[1]) if remote else 2))
    until(lambda: not psutil.pid_exists(int((tmp_path / "pid").read_text())))


def test_a_scheduler_that_dies_is_no_hang(dask, scheduler, tmp_path):
    """It goes last, since it ends the cluster."""
    with ThreadPoolExecutor() as thread, pytest.raises(ClusterError, match="has gone"):
        thread.submit(lambda: until((tmp_path / "pid").exists) and dask.kill(dask.scheduler))
        list(in_parallel(linger, [tmp_path / "pid"], "", Cluster(dask.address)))
