"""All that a result depends on, in a few characters."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from os import stat_result
from pathlib import Path

from forestnav_ros import __version__
from forestnav_ros.resources import resource

LIBRARIES = (
    *("numpy", "scipy", "opencv-python-headless", "ai-edge-litert", "hmmlearn", "scikit-learn", "rosbags", "mcap"),
    *("mujoco", "torch", "timm", "litert-torch", "ai-edge-quantizer"),
)
CODE, MODELS = (".py", ".glsl", ".html", ".css", ".js"), (".tflite", ".json")
NOT_INSTALLED = "yolov8n-seg"


@cache
def software() -> dict[str, str]:
    """Versions by name. Ours covers the code and the shipped models, since a checkout changes under one number."""
    code = [path for path in Path(__file__).parents[1].rglob("*") if path.suffix in CODE]
    models = [path for path in resource("models").rglob("*") if path.suffix in MODELS and path.stem != NOT_INSTALLED]
    files = [*sorted(code), *sorted(models), resource("config/robot.yaml")]
    versions = {"forestnav": f"{__version__}+{digest([content(path) for path in files])[:8]}"}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def digest(*values: object) -> str:
    """Of values whose `repr` says all about them."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]


def content(path: Path) -> str | None:
    """None if it cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def model_files(parameters: Mapping[str, Mapping[str, object]]) -> list[Path]:
    """Those that the user has named in place of the shipped ones. `parameters` are by node."""
    values = (pair for node in parameters.values() for pair in node.items())
    return [Path(str(value)) for name, value in values if value and name.endswith(("model", "agent"))]


def fingerprint(settings: object, files: Iterable[Path]) -> str:
    """Files are not read, since a fleet's bags are terabytes. Any write moves the change time, and no tool sets it."""
    stamps = [
        (file.absolute(), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        for path in files
        for file, stat in _stats(path)
    ]
    return digest(software(), settings, stamps)


def looks(path: Path) -> str:
    """The same on each machine that shares `path`."""
    return digest([(file.name, stat.st_size, stat.st_mtime_ns // 10**9) for file, stat in _stats(path)])


def _stats(path: Path) -> Iterator[tuple[Path, stat_result]]:
    """Of a file, or of those in a folder. What cannot be read is left for the job to name."""
    with suppress(OSError, RuntimeError):
        path = path if path.exists() else path.expanduser()
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            with suppress(OSError):
                if file.is_file():
                    yield file, file.stat()
