from typing import Annotated

from typer import Argument

from forestnav_ros.cli import options as o

GET_ROS = "Source ROS 2 Jazzy, or run `make ros` in a checkout."


def run(
    mode: Annotated[str, Argument(help="The launch file's name: replay, collect or drive.")],
    arguments: Annotated[list[str] | None, Argument(metavar="[NAME:=VALUE]...", help="Its arguments.")] = None,
) -> None:
    """Run a launch file's nodes in one process, without `ros2 launch`."""
    from forestnav_ros.modes import plan

    planned = plan(mode, o.assignments(arguments))
    with o.needing("ROS 2", GET_ROS):
        from forestnav_ros.nodes.process import run_plan

        run_plan(planned)
