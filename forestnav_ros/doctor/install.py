"""Python's libraries, ROS and the extras."""

import importlib
import os
import platform
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from forestnav_ros import __version__, topics
from forestnav_ros.doctor.findings import Finding, Level

LIBRARIES = ("numpy", "cv2", "ai_edge_litert.interpreter", "pydantic", "yaml", "serial", "mcap", "rosbags", "jinja2")
EXTRAS = {"rings": "neopixel_spi", "train": "litert_torch"}
ROSDEP = "In the checkout, run `rosdep install --from-paths . --ignore-src`"
GET_ROS = "Source ROS 2 Jazzy, or run `make ros` in a checkout."


def _import_error(module: str) -> str | None:
    try:
        importlib.import_module(module)
    except Exception as error:  # One built for another NumPy or Python fails in many ways.
        return f"{module} cannot be imported ({' '.join(str(error).split()):.160})"
    return None


def check_libraries() -> Finding:
    if errors := [error for module in LIBRARIES if (error := _import_error(module))]:
        return Finding("install", Level.FAULT, "; ".join(errors), "In the checkout, run `pip install .`.")
    numpy, opencv = (sys.modules[name].__version__ for name in ("numpy", "cv2"))
    found = f"forestnav {__version__}, Python {platform.python_version()}, NumPy {numpy}, OpenCV {opencv}"
    if os.environ.get("ROS_DISTRO") == "jazzy" and not numpy.startswith("1."):
        return Finding("install", Level.WARNING, found, 'Jazzy is built for NumPy 1.26: run `pip install "numpy<2"`.')
    return Finding("install", Level.OK, found)


def check_ros() -> Finding:
    distribution = os.environ.get("ROS_DISTRO")
    if not distribution and not find_spec("rclpy"):
        return Finding("ROS", Level.NOTE, "not here; replay, label and train need none", f"For the nodes: {GET_ROS}")
    if error := _import_error("rclpy.node"):
        return Finding("ROS", Level.FAULT, error, "Make the venv with ROS's own python3, and --system-site-packages.")
    found = f"{distribution or 'from pip'}, domain {os.environ.get('ROS_DOMAIN_ID') or 0}"
    if distribution not in (None, "jazzy"):
        return Finding("ROS", Level.WARNING, found, "forestnav is made for Jazzy: source that.")
    return Finding("ROS", Level.OK, found)


def check_ros_packages() -> Iterator[Finding]:
    modules = sorted({f"{topic.type.partition('/')[0]}.msg" for topic in topics.ALL} | {"std_srvs.srv"})
    if missing := [module.partition(".")[0] for module in modules if _import_error(module)]:
        yield Finding("messages", Level.FAULT, f"missing: {', '.join(missing)}", f"{ROSDEP}, or `make ros`.")
    else:
        yield Finding("messages", Level.OK, f"all {len(modules)} packages")
    if not find_spec("launch_ros"):
        return
    python = shutil.which("python3")
    if not python or Path(python).parent.resolve() != Path(sys.executable).parent.resolve():
        found = f"`ros2 launch` would start the nodes with {python or 'no python3'}, not {sys.executable}"
        yield Finding("python3", Level.WARNING, found, "Activate this venv before launching.")


def check_extras() -> Finding:
    missing = [extra for extra, module in EXTRAS.items() if not find_spec(module)]
    if not missing:
        return Finding("extras", Level.OK, ", ".join(EXTRAS))
    fix = f'If this computer needs one: `pip install ".[{missing[0]}]"` in the checkout.'
    return Finding("extras", Level.NOTE, f"not installed: {', '.join(missing)}", fix)
