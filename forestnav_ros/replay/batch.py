"""Replays many recordings at once, and compares them."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from forestnav_ros.errors import ForestnavError, InputError
from forestnav_ros.hardware.conditions import CONDITIONS
from forestnav_ros.replay import report, run_report
from forestnav_ros.replay.bag.files import METADATA
from forestnav_ros.replay.folder import SUMMARY, clear_drafts, distinct, read_summary, run_folder, write_summary
from forestnav_ros.replay.groups import compare_groups
from forestnav_ros.replay.run import FILES, Setup, Summary, replay
from forestnav_ros.workers import Cluster, Workers, in_parallel, outcomes
from forestnav_ros.workers.fingerprint import fingerprint, looks, model_files
from forestnav_ros.workers.finished import note_skipped, recall, record
from forestnav_ros.workers.remote import SHARE
from forestnav_ros.workers.threads import thread_count

COMMAND = "replay of several"


@dataclass(frozen=True)
class _Job:
    path: Path
    out: Path
    fingerprint: str
    looks: str | None
    """Of the recording, for a cluster's worker to check."""


def replay_one(path: Path, out: Path, setup: Setup, jobs: Workers = None) -> Summary:
    if not isinstance(jobs, Cluster):
        return replay(path, out, setup, thread_count(jobs))
    near = next(folder for folder in (out, *out.absolute().parents) if folder.is_dir())
    work = partial(replay, out=out, setup=setup)
    (summary,) = in_parallel(work, [path], "replaying", jobs, [path, *_models(setup)], near)
    return summary


def replay_all(paths: list[Path], out: Path, setup: Setup, group_by: str = "group", jobs: Workers = None) -> Summary:
    """A subfolder for each recording and a page that compares them. One that fails is listed under `failed`."""
    inputs, models = {path.resolve() for path in paths}, _models(setup)
    names = distinct([f"{name}-run" if (out / name).resolve() in inputs else name for name in map(_name, paths)])
    common, remote = fingerprint(setup, models), isinstance(jobs, Cluster)
    batch = [
        _Job(path, out / name, fingerprint((common, path), _files(path)), looks(path) if remote else None)
        for path, name in zip(paths, names, strict=True)
    ]
    with run_folder(out, COMMAND, [report.NAME]) as draft:
        left = [job for job in batch if not recall(job.out, job.fingerprint)]
        note_skipped(len(batch) - len(left), len(batch), "recordings")
        threads = 1 if isinstance(jobs, Cluster) else thread_count(jobs, shares=len(left))
        results = outcomes(partial(_replay, setup, threads), left, "replaying", jobs, models, draft)
        try:
            errors = {job: error for job, error in zip(left, results, strict=True) if error}
        finally:
            results.close()
            for job in left:
                clear_drafts(job.out)
        failed = [_message(job.path, error) for job, error in errors.items()]
        if len(errors) == len(batch):
            causes = {_message(None, error) for error in errors.values()}  # A wrong model fails them all alike.
            raise InputError("\n".join(causes if len(causes) == 1 else failed))
        runs = {job.out.name: _without_map(read_summary(job.out)) for job in batch if job not in errors}
        figures = {"runs": runs, "groups": compare_groups(runs, group_by), "failed": failed}
        summary = write_summary(draft, COMMAND, figures)
        run_report.write_comparison(draft, summary)
        return summary


def _replay(setup: Setup, threads: int, job: _Job) -> None:
    if job.looks and looks(job.path) != job.looks:
        raise InputError(f"a worker cannot see {job.path}, or sees another version of it; {SHARE}")
    replay(job.path, job.out, setup, threads)
    record(job.out, job.fingerprint, (job.out / name for name in (SUMMARY, *FILES)))


def _models(setup: Setup) -> list[Path]:
    return [*model_files(setup.parameters.model_dump()), *filter(None, [setup.compare])]


def _files(path: Path) -> list[Path]:
    """That a replay of `path` can read."""
    if path.name.lower() == METADATA:
        return [path.parent]
    return [path] if path.is_dir() else [path, path.parent / METADATA, path.parent / CONDITIONS]


def _without_map(run: Summary) -> Summary:
    (run["trial"] or {}).pop("map", None)  # It stays in the run's own summary.
    return run


def _message(path: Path | None, error: Exception) -> str:
    text = str(error) if isinstance(error, ForestnavError | OSError) else f"{type(error).__name__}: {error}"
    return text if path is None or str(path) in text else f"{path}: {text}"


def _name(path: Path) -> str:
    path = path.resolve()
    if path.name.lower() == METADATA:
        path = path.parent
    if path.name == "bag" and path.parent.name.isdigit():  # Of a simulated trial's seed.
        path = path.parent
    return (path.name if path.is_dir() else path.stem) or "input"
