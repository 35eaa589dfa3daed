import select
import sys
import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option, Typer

from forestnav_ros.cli import options as o
from forestnav_ros.errors import DeviceError, InputError

if TYPE_CHECKING:
    from forestnav_ros.hardware.settings import EncoderSettings
    from forestnav_ros.vision.pixels import Array

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Measure figures for the robot profile.")


@app.command()
def wheels(
    distance: Annotated[float, Option(min=0.3, max=1000, metavar="METRES", help="The length of the straight push.")],
    turns: Annotated[float, Option(min=0.25, max=100, help="How many full turns on the spot.")] = 3,
    push: Annotated[Path | None, Option(metavar="BAG", help="A recording of the push, and not the board.")] = None,
    turn: Annotated[Path | None, Option(metavar="BAG", help="A recording of the turns, and not the board.")] = None,
    params: o.ParamsFile = None,
    changes: o.Changes = None,
) -> None:
    """Find the wheels' diameter and track from a measured push and turn."""
    from forestnav_ros.calibration import wheel_diameter, wheel_track
    from forestnav_ros.robot import Robot

    board = o.parameters(params, changes).encoders
    rolled = _in_bag(push) if push else _on_board(board, f"push it {distance:g} m straight ahead")
    diameter = wheel_diameter(rolled, distance)
    rolled = _in_bag(turn) if turn else _on_board(board, f"turn it on the spot {turns:g} times")
    found = {"diameter": round(diameter, 5), "track": round(wheel_track(rolled, diameter, turns), 4)}
    Robot.parse({"wheels": found}, "the measurement cannot be right")
    _show("wheels", found)


@app.command()
def camera(
    picture: Annotated[Path, Argument(help="A picture, or a recording, of a flat red or orange mark on level ground.")],
    distance: Annotated[float, Option(min=0.05, max=50, metavar="METRES", help="From under the lens to the mark.")],
    at: Annotated[str | None, Option(metavar="X,Y", help="The mark's pixel, if it is not found by its colour.")] = None,
    robot: o.RobotFile = None,
) -> None:
    """Find the camera's pitch. The profile must already hold its height, and its field of view
    unless a bag's CameraInfo gives that."""
    from forestnav_ros.calibration import camera_pitch, find_mark
    from forestnav_ros.replay.inputs import open_recording
    from forestnav_ros.replay.recording import Choices, Frame
    from forestnav_ros.robot import Robot, load_robot
    from forestnav_ros.vision.camera import Lens

    with closing(open_recording(picture, Choices())) as recording:
        frame = next((reading for _, reading in recording.events() if isinstance(reading, Frame)), None)
        lens = next((reading for _, reading in islice(recording.events(), 1) if isinstance(reading, Lens)), None)
    if frame is None:
        raise InputError(f"{picture} holds no picture that can be read")
    try:
        x, y = map(float, at.split(",")) if at else find_mark(frame.picture)
    except ValueError:
        raise BadParameter(f"--at {at} should be two numbers, as 320,300") from None
    o.log([f"The mark is at pixel {x:.0f},{y:.0f}."])
    found = {"pitch_deg": round(camera_pitch(frame.picture, (x, y), distance, load_robot(robot), lens), 2)}
    Robot.parse({"camera": found}, "the measurement cannot be right")
    _show("camera", found)


def _show(section: str, values: dict[str, float]) -> None:
    o.log(["Put these values into your robot profile."])
    print(f"{section}:", *(f"  {name}: {value}" for name, value in values.items()), sep="\n")


def _in_bag(bag: Path) -> "Array":
    from forestnav_ros.replay.bag_recording import BagRecording
    from forestnav_ros.replay.recording import Choices
    from forestnav_ros.replay.wheel_motion import total_rolled

    with closing(BagRecording(bag, Choices())) as recording:
        if "joints" not in recording.sources:
            raise InputError(f"{bag} has no JointState of left and right wheels")
        return total_rolled(recording)


def _on_board(settings: "EncoderSettings", move: str) -> "Array":
    """The radians that the wheels roll from the prompt until Enter."""
    from forestnav_ros.hardware.encoder_link import EncoderLink
    from forestnav_ros.hardware.wheel_odometry import WheelOdometry
    from forestnav_ros.robot import Wheels

    odometry, state = WheelOdometry(Wheels(diameter=0.01), settings), None
    with closing(EncoderLink(settings.port)) as link:
        for prompt in ("Stand the rover at its start, and press Enter.", f"Now {move}, and press Enter."):
            start = state
            print(prompt, file=sys.stderr)
            while not select.select([sys.stdin], [], [], 0)[0]:
                for ticks in link.read():
                    state = odometry.add(ticks, time.monotonic())
            sys.stdin.readline()
    if not (start and state) or odometry.reboots:
        raise DeviceError(f"{link.path} sent no encoder lines, or restarted on the way")
    return state.angles - start.angles
