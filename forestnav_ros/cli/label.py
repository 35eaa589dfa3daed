from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from forestnav_ros.cli import options as o


def label(
    bags: Annotated[list[Path], Argument(metavar="BAG...")],
    out: Annotated[Path, Option(metavar="DATASET", help="A new data set, or one to add to. Corrections are kept.")],
    robot: o.RobotFile = None,
    image_topic: o.ImageTopic = None,
    odometry_topic: o.OdometryTopic = None,
) -> None:
    """Label each frame GS, TL, TR or GB from the wheel motion that follows it."""
    from forestnav_ros.labelling.label import label
    from forestnav_ros.replay.recording import Choices
    from forestnav_ros.robot import load_robot

    summary = label(bags, out, load_robot(robot), Choices(image_topic, odometry_topic))
    o.log(summary["notes"])
    dropped = [(f"left out: {cause}", count) for cause, count in summary["dropped"].items()]
    o.print_table(("", "frames"), [*summary["actions"].items(), ("corrections kept", summary["corrections"]), *dropped])
    print(f"Labels: {o.printable((out / 'labels.csv').absolute())}, with a contact sheet for each action in sheets/")
    o.fail_on(summary["failed"])
