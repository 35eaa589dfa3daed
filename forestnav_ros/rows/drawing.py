"""A picture of a plan."""

import math

import cv2
import numpy as np

from forestnav_ros.rows.lines import across, at, draw, length_of, unit
from forestnav_ros.rows.planner import Plan
from forestnav_ros.rows.row_map import RowMap
from forestnav_ros.rows.tour import Status
from forestnav_ros.vision.pixels import Array, Picture, size_of

PITCH, LONGEST_SIDE, SHORTEST_SIDE, LEGEND = 24, 6000, 700, 30
"""In the picture's pixels."""
GROUND, CROP, UNKNOWN, INK = (250, 250, 250), (110, 150, 110), (215, 215, 215), (30, 30, 30)
PATH, START, TROUBLE = (190, 110, 0), (0, 150, 240), (40, 40, 220)


def draw_plan(field: RowMap, plan: Plan) -> Picture:
    longer = max(field.crop.shape)
    scale = min(max(PITCH / plan.pitch, SHORTEST_SIDE / longer), LONGEST_SIDE / longer)
    width, height = (math.ceil(side * scale) for side in size_of(field.crop))
    picture = np.full((height + LEGEND, max(width, SHORTEST_SIDE), 3), GROUND, np.uint8)
    for mask, colour in ((field.unknown, UNKNOWN), (field.crop, CROP)):
        if mask is not None:
            shown = cv2.resize(mask * np.uint8(255), (width, height), interpolation=cv2.INTER_AREA) > 60
            picture[:height, :width][shown] = colour

    def placed(points: Array) -> Array:
        return np.asarray((points + 0.5) * scale - 0.5)

    draw(picture, [placed(plan.path)] if len(plan.path) else [], PATH, 2, soft=True)
    for visit in plan.visits:
        line = placed(visit.lane.line)
        if visit.is_driven:
            behind, tip = at(placed(visit.way), length_of(placed(visit.way)) * np.array([0.29, 0.3]))
            back = 7 * unit(behind - tip)
            draw(
                picture, [tip + np.array([back + 0.6 * across(back), (0, 0), back - 0.6 * across(back)])], PATH, 2, True
            )
        else:
            draw(picture, [line], TROUBLE, 1, soft=True)
        if visit.status is not Status.DRIVEN:
            cv2.drawMarker(picture, _whole(placed(visit.way[-1])), TROUBLE, cv2.MARKER_TILTED_CROSS, 12, 2, cv2.LINE_AA)
        for end in line[[0, -1]]:
            cv2.circle(picture, _whole(end), 3, INK, cv2.FILLED, cv2.LINE_AA)
    for visit in plan.visits:
        middle = at(placed(visit.lane.line), [length_of(visit.lane.line) * scale / 2])[0]
        _label(picture, str(visit.number), middle, INK if visit.status is Status.DRIVEN else TROUBLE)
    for start in placed(plan.path[:1]):
        cv2.circle(picture, _whole(start), 7, START, cv2.FILLED, cv2.LINE_AA)
    key = {"start": START, "path": PATH, "waypoints and lane numbers": INK, "not driven through": TROUBLE, "crop": CROP}
    for x, (words, colour) in zip((40, 100, 260, 470, 590), key.items(), strict=True):
        _label(picture, words, np.array([x, height + LEGEND / 2]), colour, 0.5)
    return picture


def _whole(point: Array) -> tuple[int, int]:
    return round(point[0]), round(point[1])


def _label(picture: Picture, text: str, centre: Array, colour: tuple[int, ...], size: float = 0.38) -> None:
    half = np.array(cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)[0]) / 2
    cv2.rectangle(picture, _whole(centre - half - 2), _whole(centre + half + 2), GROUND, cv2.FILLED)
    cv2.putText(picture, text, _whole(centre + half * (-1, 1)), cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)
