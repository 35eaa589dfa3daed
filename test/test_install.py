"""Each way of installing gives a package that works away from the checkout.

The installs borrow the running environment's libraries, so nothing is downloaded.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

import forestnav_ros

CHECKOUT = Path(__file__).resolve().parents[1]
NODES = {
    "camera",
    "encoders",
    "recorder",
    "simulator",
    "steering_classifier",
    "road_centre",
    "terrain_feel",
    "terrain_sight",
    "waypoint_manager",
    "nav2_inputs",
    "gps_gate",
    "row_planner",
    "contour",
    "back",
    "pilot",
    "indicator",
}
AGPL_MODEL = "yolov8n-seg"


def run(*command: str | Path, cwd: Path) -> str:
    """Run a command with nothing of the checkout, a sourced workspace or a surrounding git command in reach."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_"))}
    return subprocess.check_output(command, cwd=cwd, env=environment, text=True)


def create_environment(prefix: Path) -> Path:
    """Create a virtual environment that sees our libraries after its own, and return its Python."""
    venv.create(prefix, symlinks=True)
    libraries = [entry for entry in sys.path if entry and Path(entry).resolve() != CHECKOUT]
    site_packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(prefix)}))
    (site_packages / "libraries.pth").write_text("\n".join(libraries))
    return prefix / "bin/python"


def files_under(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def check_layout(prefix: Path, source: Path) -> None:
    assert (prefix / "share/ament_index/resource_index/packages/forestnav_ros").is_file()
    assert {path.name for path in (prefix / "lib/forestnav_ros").iterdir() if os.access(path, os.X_OK)} == {
        *NODES,
        "together",
    }
    assert not NODES & {path.name for path in (prefix / "bin").iterdir()}
    for folder in ("launch", "config", "models", "rviz", "bags"):
        expected = {path for path in files_under(source / folder) if AGPL_MODEL not in str(path)}
        assert expected, f"{folder}/ is empty"
        assert files_under(prefix / "share/forestnav_ros" / folder) == expected


def check_replay(*forestnav: str | Path, prefix: Path, cwd: Path) -> None:
    run(*forestnav, "replay", prefix / "share/forestnav_ros/bags/sample", "--out", "run", cwd=cwd)
    assert "</html>" in (cwd / "run/report.html").read_text()
    assert len((cwd / "run/frames.csv").read_text().splitlines()) > 1


def check_pip_install(requirement: str | Path, source: Path, folder: Path) -> None:
    prefix = folder / "environment"
    python = create_environment(prefix)
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(python, "-m", "pip", "install", *options, requirement, cwd=folder)
    check_layout(prefix, source)
    found = run(python, "-c", "from forestnav_ros.resources import resource; print(resource('bags'))", cwd=folder)
    assert Path(found.strip()) == prefix / "share/forestnav_ros/bags"
    check_replay(prefix / "bin/forestnav", prefix=prefix, cwd=folder)


@pytest.fixture
def source(tmp_path: Path) -> Path:
    """Copy the working tree, so that uncommitted changes are tested and builds leave nothing in it."""
    copy = tmp_path / "src/forestnav"
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    (copy / f"models/{AGPL_MODEL}.tflite").touch()
    return copy


def test_ros_and_python_agree_on_the_version() -> None:
    assert ElementTree.parse(CHECKOUT / "package.xml").findtext("version") == forestnav_ros.__version__


def test_wheel_built_from_the_sdist(source: Path, tmp_path: Path) -> None:
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", source, cwd=tmp_path)
    (sdist,), (wheel,) = tmp_path.glob("dist/*.tar.gz"), tmp_path.glob("dist/*.whl")
    with tarfile.open(sdist) as tar, zipfile.ZipFile(wheel) as archive:
        assert not [name for name in tar.getnames() + archive.namelist() if AGPL_MODEL in name]
        assert "forestnav_ros/py.typed" in archive.namelist()
    check_pip_install(wheel, source, tmp_path)


def test_git_url(source: Path, tmp_path: Path) -> None:
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Snapshot"]):
        run("git", *settings, *command, cwd=source)
    check_pip_install(f"git+{source.as_uri()}", source, tmp_path)


@pytest.mark.parametrize("options", [[], ["--symlink-install"]], ids=["copied", "symlinked"])
def test_colcon_workspace(options: list[str], source: Path, tmp_path: Path) -> None:
    python = create_environment(tmp_path / "environment")
    (tmp_path / "environment/COLCON_IGNORE").touch()
    run(python, "-m", "colcon", "build", *options, cwd=tmp_path)
    prefix = tmp_path / "install/forestnav_ros"
    assert [folder for folder in prefix.parent.iterdir() if folder.is_dir()] == [prefix]
    check_layout(prefix, source)

    sourced = ("sh", "-c", '. install/setup.sh && "$@"', "sh")
    assert Path(run(*sourced, "command", "-v", "forestnav", cwd=tmp_path).strip()) == prefix / "bin/forestnav"
    check_replay(*sourced, "forestnav", prefix=prefix, cwd=tmp_path)
    imports = {node: f"from forestnav_ros.nodes.{node} import main" for node in NODES}
    for node, statement in imports.items():
        assert statement in (prefix / "lib/forestnav_ros" / node).read_text()
    run(*sourced, python, "-c", "; ".join(imports.values()), cwd=tmp_path)
