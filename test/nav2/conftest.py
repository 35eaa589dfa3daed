"""These tests run against the real Nav2 and robot_localization, and fail where those are not sourced."""

import os
from pathlib import Path

import pytest
from launcher import Launcher, install

from forestnav_ros.stock.nav2 import SERVERS

PACKAGES = (*SERVERS.values(), "robot_localization", "robot_state_publisher", "ros2launch")


@pytest.fixture(scope="session", autouse=True)
def sourced():
    prefixes = [Path(prefix) for prefix in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)]
    index = [prefix / "share/ament_index/resource_index/packages" for prefix in prefixes]
    if missing := [package for package in PACKAGES if not any((folder / package).exists() for folder in index)]:
        pytest.fail(f"source Jazzy with {', '.join(missing)}")


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    return install(tmp_path_factory.mktemp("workspace"))


@pytest.fixture
def launch(ros, installed, tmp_path, monkeypatch):
    monkeypatch.setattr("ros_harness.PATIENCE_S", 90)
    launcher = Launcher(ros, installed, tmp_path)
    yield launcher
    launcher.close()
