"""An attempt seen from the side, as a strip of moments."""

from typing import Any

import cv2
import numpy as np

from forestnav_ros.sim.whegs.course import Course
from forestnav_ros.vision.pixels import Array, Picture
from forestnav_ros.whegs.controller import Genes

PANEL, MOMENTS, FINER = (240, 170), 5, 3
SKY, GROUND, BODY, NEAR, FAR = (250, 250, 248), (185, 200, 205), (84, 111, 31), (32, 36, 28), (170, 175, 168)
FIRST_SOLID = 2
"""The geoms before it are the ground and the step."""


def draw_attempt(course: Course, back: Genes | float, height: float, seed: int, label: str) -> Picture:
    """From when the front whegs reach the step."""
    poses: list[tuple[float, Array, Array]] = []

    def watch(data: Any) -> None:
        if poses or data.body("front_left").xpos[0] > -course.chassis.wheg_radius:
            poses.append((data.time, data.geom_xpos.copy(), data.geom_xmat.reshape(-1, 3, 3).copy()))

    ending = course.attempt(back, height, seed, watch).ending
    poses = poses or [(course.data.time, course.data.geom_xpos, course.data.geom_xmat.reshape(-1, 3, 3))]
    shown = [poses[round(at)] for at in np.linspace(0, len(poses) - 1, MOMENTS)]
    panels = [_panel(course, height, places, rotations) for _, places, rotations in shown]
    for panel, (time, _, _), words in zip(panels, shown, [label, *[""] * (MOMENTS - 2), ending], strict=True):
        cv2.putText(panel, f"{time:.1f} s  {words}", (6, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.45, NEAR, 1, cv2.LINE_AA)
    return np.hstack(panels)


def _panel(course: Course, height: float, places: Array, rotations: Array) -> Picture:
    chassis, (width, rows) = course.chassis, (FINER * side for side in PANEL)
    scale = width / (1.5 * (chassis.front_length + chassis.rear_length + 2 * chassis.wheg_radius))
    middle = places[FIRST_SOLID:].mean(axis=0)
    picture = np.full((rows, width, 3), SKY, np.uint8)

    def pixels(points: Array) -> Any:
        return ((points[:, ::2] - (middle[0], 0)) * (scale, -scale) + (width / 2, 0.94 * rows)).round().astype(np.int32)

    outline = [(-99, 0, 0), (0, 0, 0), (0, 0, height), (99, 0, height), (99, 0, -1), (-99, 0, -1)]
    cv2.fillPoly(picture, [pixels(np.array(outline))], GROUND)
    for geom in sorted(range(FIRST_SOLID, len(places)), key=lambda geom: -places[geom, 1]):
        size, place, rotation = course.model.geom_size[geom], places[geom], rotations[geom]
        if size[2]:
            corners = size * [(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)]
            cv2.fillPoly(picture, [pixels(place + corners @ rotation.T)], BODY)
        else:
            ends = pixels(place + np.outer((-size[1], size[1]), rotation[:, 2])).tolist()
            cv2.line(picture, ends[0], ends[1], NEAR if place[1] < middle[1] else FAR, round(2 * size[0] * scale))
    picture[:, -FINER:] = 255
    return np.asarray(cv2.resize(picture, PANEL, interpolation=cv2.INTER_AREA), np.uint8)
