"""The robot profile's figures, from simple measurements."""

import math

import cv2
import numpy as np

from forestnav_ros.errors import InputError
from forestnav_ros.robot import Robot
from forestnav_ros.vision.body import Body
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.pixels import Array, Picture, size_of

MAX_IMBALANCE = 0.15
MARK_AREA = 5e-5, 0.05
"""The least and most of the picture that the mark covers."""


def wheel_diameter(rolled: Array, distance: float) -> float:
    """`rolled` holds the left and right wheels' radians over a straight push of `distance` metres."""
    if np.abs(rolled).min() < math.tau:
        raise InputError("a wheel turned less than once in the push; check its encoder, and push further")
    if backward := [f"encoders.{side}_reversed" for side, a in zip(("left", "right"), rolled, strict=True) if a < 0]:
        raise InputError(f"a wheel counted backward in the push; change {' and '.join(backward)}, and push again")
    if np.ptp(rolled) > MAX_IMBALANCE * rolled.mean():
        raise InputError(f"the wheels turned {rolled[0]:.1f} and {rolled[1]:.1f} rad, so the push was not straight")
    return float(2 * distance / rolled.mean())


def wheel_track(rolled: Array, diameter: float, turns: float) -> float:
    """`rolled` holds the wheels' radians over `turns` full turns of the rover, either way and about any point."""
    if np.ptp(rolled) < max(math.pi, np.abs(rolled).max() / 2):
        raise InputError("the wheels rolled nearly alike, so the rover did not turn on the spot")
    return float(np.ptp(rolled) * diameter / 2 / (math.tau * turns))


def find_mark(picture: Picture) -> tuple[float, float]:
    """The middle, in pixels, of the one bright red or orange spot."""
    hue, saturation, value = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2HSV))
    vivid = ((hue < 15) | (hue > 165)) & (saturation > 150) & (value > 110)
    _, _, stats, centres = cv2.connectedComponentsWithStats(vivid.astype(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA] / vivid.size
    marks = np.flatnonzero((areas > max(MARK_AREA[0], areas.max(initial=0) / 4)) & (areas < MARK_AREA[1]))
    if len(marks) != 1:
        raise InputError(f"found {len(marks)} red or orange marks, not one; give the mark's pixel with --at X,Y")
    x, y = centres[1 + marks[0]].tolist()
    return x, y


def camera_pitch(
    picture: Picture, mark: tuple[float, float], distance: float, robot: Robot, lens: Lens | None
) -> float:
    """In degrees. `distance` is along the ground, from under the lens to the mark."""
    size = size_of(picture)
    if not all(0 <= at < side for at, side in zip(mark, size, strict=True)):
        raise InputError("the pixel {:g},{:g} is outside the {}x{} picture".format(*mark, *size))
    level = robot.model_copy(update={"camera": robot.camera.model_copy(update={"pitch_deg": 0.0, "yaw_deg": 0.0})})
    body = Body(level)
    if lens:
        body.feed(lens, 0.0)
    camera = body.camera("", size)
    ray = camera.rotation @ camera.lens.rays((np.array([mark]) + 0.5) / size)[0]
    # Pitching turns the ray about y, until it falls as steeply as the line from the lens to the mark.
    fall = robot.camera.height / math.hypot(robot.camera.height, distance) * float(np.linalg.norm(ray))
    return math.degrees(math.asin(min(fall / math.hypot(ray[0], ray[2]), 1)) + math.atan2(ray[2], ray[0]))
