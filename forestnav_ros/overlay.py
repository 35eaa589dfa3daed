"""Draws what the stack saw onto a frame, for the overlay topics and the report."""

import cv2
import numpy as np

from forestnav_ros.road.branches import LOOK_AHEAD
from forestnav_ros.road.extractor import Road
from forestnav_ros.terrain.sight.sight import Seen
from forestnav_ros.vision.pixels import Array, Picture, resize, size_of

WHITE, BLACK, YELLOW, ROAD_BLUE, FREE_GREEN = (255, 255, 255), (0, 0, 0), (0, 220, 255), (235, 130, 30), (90, 190, 60)
EDGE_JUMP = 0.15
"""Where the ways part, a branch's edge leaps across the road, and is not drawn."""
COST_COLOURS = {0.0: FREE_GREEN, 0.4: YELLOW, 0.8: (40, 40, 235)}


def canvas(picture: Picture, longest: int = 640) -> Picture:
    """A copy to draw on, no larger than `longest` either way."""
    scale = min(1, longest / max(size_of(picture)))
    width, height = (max(1, round(side * scale)) for side in size_of(picture))
    return resize(picture, (width, height)).copy()


def draw_road(picture: Picture, road: Road) -> Picture:
    width, height = size = size_of(picture)
    free = cv2.resize(road.free.view(np.uint8) * np.uint8(255), size) > 127
    tinted, dimmed = picture.copy(), cv2.convertScaleAbs(picture, alpha=0.65)
    for mask, colour in ((free, FREE_GREEN), (road.mask(size), ROAD_BLUE)):
        row = np.tile(np.multiply(colour, 0.35).round().astype(np.uint8), (1, width, 1))
        cv2.add(dimmed, cv2.repeat(row, height, 1), tinted, mask.view(np.uint8))  # Adding a scalar is far slower.
    for branch in road.branches:
        for columns, colour, weight in ((branch.left, WHITE, 1), (branch.right, WHITE, 1), (branch.centre, YELLOW, 2)):
            points = (np.stack([columns, branch.rows], axis=1) * size).astype(np.int32)
            jumps = np.flatnonzero(np.abs(np.diff(columns)) > EDGE_JUMP) + 1
            cv2.polylines(tinted, np.split(points, jumps), False, colour, weight, cv2.LINE_AA)
    if road.centre is not None:
        ahead, centre = (width // 2, int(LOOK_AHEAD * height)), (int(road.centre * width), int(LOOK_AHEAD * height))
        cv2.line(tinted, ahead, centre, WHITE, 1, cv2.LINE_AA)
        cv2.drawMarker(tinted, ahead, WHITE, cv2.MARKER_CROSS, 10)
        cv2.circle(tinted, centre, 5, YELLOW, cv2.FILLED, cv2.LINE_AA)
    return tinted


def _cost_colours(costs: Array) -> Array:
    channels = [np.interp(costs, list(COST_COLOURS), values) for values in np.transpose(list(COST_COLOURS.values()))]
    return np.stack(channels, axis=-1).astype(np.uint8)


def draw_terrain(picture: Picture, seen: Seen | None) -> Picture:
    """Tints known ground from green to red by its cost, and names each class where it lies thickest."""
    tinted, size = picture.copy(), size_of(picture)
    if not seen:
        return tinted
    colours, known = (
        cv2.resize(layer, size, interpolation=cv2.INTER_NEAREST_EXACT)
        for layer in (_cost_colours(seen.costs), (seen.costs >= 0).view(np.uint8))
    )
    cv2.copyTo(cv2.addWeighted(picture, 0.65, colours, 0.35, 0), known, tinted)
    for number, name in enumerate(seen.names):
        inside = cv2.distanceTransform(np.pad(seen.classes == number, 1).view(np.uint8), cv2.DIST_L1, 3)[1:-1, 1:-1]
        if inside.max() >= 2:
            x, y = (np.add(cv2.minMaxLoc(inside)[3], 0.5) / size_of(inside) * size).astype(int).tolist()
            (width, height), _ = cv2.getTextSize(name, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 1)
            corner = max(min(x - width // 2, size[0] - width), 0), y + height // 2
            cv2.rectangle(tinted, (corner[0] - 2, y - height), (corner[0] + width + 2, y + height), BLACK, cv2.FILLED)
            cv2.putText(tinted, name, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.45, WHITE, 1, cv2.LINE_AA)
    return tinted


def draw_label(picture: Picture, text: str) -> Picture:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.55, 1)
    cv2.rectangle(picture, (0, 0), (width + 12, height + 14), BLACK, cv2.FILLED)
    cv2.putText(picture, text, (6, height + 6), cv2.FONT_HERSHEY_SIMPLEX, 0.55, WHITE, 1, cv2.LINE_AA)
    return picture
