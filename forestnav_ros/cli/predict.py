from pathlib import Path
from typing import Annotated

from typer import Argument

from forestnav_ros.cli import options as o


def predict(
    inputs: Annotated[list[Path], Argument(metavar="IMAGE_OR_FOLDER...")],
    out: o.Out,
    robot: o.RobotFile = None,
    params: o.ParamsFile = None,
    steering_model: o.SteeringModel = None,
    road_model: o.RoadModel = None,
    yolo_model: o.YoloModel = None,
    jobs: o.Jobs = None,
) -> None:
    """Judge each picture alone: its action, road centre and road mask."""
    from forestnav_ros.replay.predict import predict
    from forestnav_ros.robot import load_robot
    from forestnav_ros.workers.threads import thread_count

    parameters = o.parameters(params, None, steering_model, road_model, yolo_model)
    summary = predict(inputs, out, load_robot(robot), parameters, thread_count(jobs))
    o.print_table(("action", "pictures"), summary["actions"].most_common())
    print(f"Results: {o.printable((out / 'frames.csv').absolute())}")
    o.fail_on(summary["failed"])
