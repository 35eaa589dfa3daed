"""Builds forestnav_ros for pip and for colcon, which reads its metadata from here and not from pyproject.toml."""

import runpy
from pathlib import Path

from setuptools import find_packages, setup

NAME = "forestnav_ros"
SHARED_FOLDERS = ("launch", "config", "models", "rviz", "bags")
NOT_INSTALLED = ("models/yolov8n-seg", "launch/__pycache__")  # The YOLOv8 model is AGPL-3.0.

RUNTIME = [
    "ai-edge-litert>=2.3",
    "hmmlearn>=0.3.3",
    "jinja2>=3.1",
    "lz4>=4",
    "mcap>=1.6",
    "numpy>=1.26",
    "pillow>=10",
    "pydantic>=2.7,<3",
    "pymap3d>=3.1",
    "pyproj>=3.6",
    "pyserial>=3.5",
    "pyyaml>=6",
    "rich>=13",
    "rosbags>=0.11,<0.12",
    "scikit-learn>=1.4",
    "scipy>=1.11",
    "threadpoolctl>=3.1",
    "typer>=0.16",
    "zstandard>=0.22",
    # Later releases of these two would replace Jazzy's NumPy 1.26 with NumPy 2. LiteRT is what needs ml-dtypes.
    "opencv-python-headless>=4.6,<4.12",
    "ml-dtypes<0.6",
]

ROS_WHEELS = ["rclpy", "rmw-fastrtps-cpp", "common-interfaces", "rosgraph-msgs"]
ROS_GENERATOR_WHEELS = [  # For tools/build_interfaces.py.
    "ament-cmake",
    "ament-cmake-gmock",
    "ament-cmake-gtest",
    "ament-cmake-include-directories",
    "ament-cmake-pytest",
    "ament-cmake-ros",
    "ament-package",
    "python-cmake-module",
    "rosidl-core-generators",
    "rosidl-default-generators",
]
SETUPTOOLS = "setuptools>=70.1,<80"  # The first to build wheels by itself, and colcon's upper limit.
SIM = ["mujoco>=3.3", "pyopengl>=3.1"]
CLUSTER = ["distributed>=2025.1"]
TEST = [*CLUSTER, "hypothesis", "psutil", "pytest", "pytest-timeout"]

EXTRAS = {
    "ros": [*(f"ros-jazzy-{n}" for n in ROS_WHEELS + ROS_GENERATOR_WHEELS), "catkin-pkg", "cmake", "ninja", SETUPTOOLS],
    "rings": [
        "adafruit-circuitpython-neopixel-spi",
        "gpiod>=2.2.2,<3",
    ],  # Blinka imports gpiod but does not declare it.
    "sim": SIM,
    "cluster": CLUSTER,
    "train": [
        "ai-edge-quantizer>=0.10,<0.11",
        "litert-torch>=0.10,<0.11",
        "opencv-python<4.12",  # Ultralytics' choice shares the cv2 folder with ours, so the releases must match.
        "safetensors",
        "timm>=1.0",
        "torch>=2.13,<2.15",
        "torchvision",
        "ultralytics>=8.4,<8.5",
    ],
    "test": TEST,
    "dev": [
        *SIM,
        *TEST,
        "adafruit-circuitpython-neopixel-spi",
        "build",
        "colcon-ros",
        "import-linter>=2.5",
        "mypy",
        "playwright",
        "pytest-xdist",
        "ruff",
        "types-pyserial",
        "types-PyYAML",
        SETUPTOOLS,
    ],
}


def shared_files() -> list[tuple[str, list[str]]]:
    paths = sorted(path for folder in SHARED_FOLDERS for path in Path(folder).rglob("*") if path.is_file())
    return [
        (f"share/{NAME}/{path.parent.as_posix()}", [path.as_posix()])
        for path in paths
        if not path.as_posix().startswith(NOT_INSTALLED)
    ]


setup(
    name=NAME,
    version=runpy.run_path(f"{NAME}/__init__.py")["__version__"],
    description="Forest navigation for a small rover with one webcam.",
    license="Apache-2.0",
    maintainer="forestnav maintainers",
    maintainer_email="forestnav@example.org",
    python_requires=">=3.11",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed", "replay/templates/*", "sim/*.glsl"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        # Where `ros2 run` looks. As console scripts, pip would put names such as `camera` on PATH.
        (f"lib/{NAME}", sorted(path.as_posix() for path in Path("tools/nodes").iterdir())),
        *shared_files(),
    ],
    entry_points={"console_scripts": [f"forestnav = {NAME}.cli:main"]},
    install_requires=RUNTIME,
    extras_require=EXTRAS,
)
