"""Runs real `ros2 launch` on a colcon install of the checkout."""

import os
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PART_OF_A_MODE = """
from launch import LaunchDescription
from forestnav_ros import launching, modes

def generate_launch_description():
    plan = modes.plan({mode!r}, {arguments!r})
    plan.nodes = [node for node in plan.nodes if node in {kept!r}]
    plan.programs = [program for program in plan.programs if program.package in {kept!r}]
    return LaunchDescription(launching.actions(plan))
"""


def inside(topic, namespace=""):
    """As it is named in the test's namespace, or in one below that."""
    return replace(topic, name=f"{namespace}/{topic.name.lstrip('/')}".lstrip("/"))


def install(workspace):
    """Returns the script to source."""
    ignored = shutil.ignore_patterns(".*", "runs", "build", "install", "log", "*.egg-info", "__pycache__")
    shutil.copytree(CHECKOUT, workspace / "src/forestnav", ignore=ignored)
    subprocess.run([sys.executable, "-m", "colcon", "build"], cwd=workspace, check=True, capture_output=True)
    return workspace / "install/setup.sh"


def _heed_ctrl_c():
    """A shell's background jobs ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Launcher:
    def __init__(self, ros, setup, folder):
        self._ros, self._setup, self._folder = ros, setup, folder

    def __call__(self, name, *arguments, namespace=""):
        namespace = f"{self._ros.namespace}/{namespace}".rstrip("/")
        return self._start("forestnav_ros", f"{name}.launch.py", f"namespace:={namespace}", *arguments)

    def part(self, mode, kept, **arguments):
        """Only the nodes and packages that are `kept`."""
        file, arguments = self._folder / f"{mode}.launch.py", {"namespace": self._ros.namespace, **arguments}
        file.write_text(PART_OF_A_MODE.format(mode=mode, arguments=arguments, kept=kept))
        return self._start(file)

    def _start(self, *words):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"PATH": path, "HOME": str(self._folder), "PYTHONDONTWRITEBYTECODE": ""}
        command = (sys.executable, shutil.which("ros2"), "launch", "--noninteractive", *words)
        sourced = ("sh", "-c", '. "$0" && exec "$@"', self._setup)
        return self._ros.launch(*sourced, *command, cwd=self._folder, env=environment, preexec_fn=_heed_ctrl_c)

    def stop(self, process):
        """As Ctrl-C does. Returns the programs that did not end cleanly, then or earlier."""
        assert self._ros.stop(process) == 0, self._ros.log(process)
        return re.findall(
            r"\[ERROR\] \[(\S+)\]: (?:process has died|process.* failed to terminate)", self._ros.log(process)
        )

    def close(self):
        """Terminated, `ros2 launch` would leave its nodes running."""
        for process in self._ros.processes:
            process.send_signal(signal.SIGINT)
        self._ros.until(lambda: all(process.poll() is not None for process in self._ros.processes))
