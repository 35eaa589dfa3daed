from typing import Annotated

from typer import Argument, Exit

from forestnav_ros.cli import options as o
from forestnav_ros.doctor.install import GET_ROS
from forestnav_ros.errors import SettingsError


def run(
    mode: Annotated[str, Argument(help="A launch file: replay, collect, drive, field, nav2, perception or sim.")],
    arguments: Annotated[list[str] | None, Argument(metavar="[NAME:=VALUE]...", help="Its arguments.")] = None,
) -> None:
    """Run a launch file's nodes without `ros2 launch`."""
    from forestnav_ros.modes import plan

    planned = plan(mode, o.assignments(arguments))
    if planned.programs:
        packages = ", ".join(dict.fromkeys(program.package for program in planned.programs))
        raise SettingsError(
            f"`forestnav run` cannot start other packages' programs ({packages}). "
            f"Give the same arguments to `ros2 launch forestnav_ros {mode}.launch.py`."
        )
    with o.needing("ROS 2", GET_ROS):
        from forestnav_ros.nodes.supervisor import run_plan

        if not run_plan(planned):
            raise Exit(1)
