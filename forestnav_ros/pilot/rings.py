"""The pattern on the two concentric LED rings. Each differs in shape, so colour only repeats what shape says."""

import cv2
import numpy as np

from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.pixels import Array, Picture

GREEN, AMBER, BLUE, RED, WHITE = (0, 255, 60), (255, 150, 0), (40, 120, 255), (255, 0, 0), (255, 255, 255)
Arcs = tuple[tuple[float, float], ...]
"""The middle and half-width of each lit arc, in degrees clockwise from straight ahead."""
WHOLE: Arcs = ((0, 180),)
CROSS: Arcs = tuple((middle, 16) for middle in (45, 135, 225, 315))

RECORDING = "RECORDING"
PATTERNS: dict[str, tuple[Arcs, Arcs, tuple[int, int, int]]] = {
    Action.GS: (((0, 46),), ((0, 1), (180, 1)), GREEN),
    Action.TL: (((270, 46),), ((270, 1), (90, 1)), AMBER),
    Action.TR: (((90, 46),), ((270, 1), (90, 1)), AMBER),
    Action.GB: (((180, 91),), ((180, 91),), WHITE),
    Action.WAYPOINT: ((), WHOLE, BLUE),
    Action.LIFT: (((90, 16), (270, 16)), WHOLE, WHITE),
    Action.STOP: (WHOLE, (), RED),
    Action.FAULT: (CROSS, CROSS, RED),
    RECORDING: (tuple((middle, 1) for middle in range(0, 360, 45)), WHOLE, GREEN),
}
"""Outer ring, inner ring, colour."""


def _angles(count: int) -> Array:
    return np.arange(count) * 360 / count


def ring_colours(pattern: str, counts: tuple[int, int] = (24, 16)) -> list[Array]:
    """RGB for each pixel of the outer ring and the inner one, clockwise from straight ahead."""
    *rings, colour = PATTERNS[pattern]
    colours = []
    for arcs, count in zip(rings, counts, strict=True):
        lit = np.zeros(count, bool)
        for middle, half_width in arcs:
            lit |= np.abs((_angles(count) - middle + 180) % 360 - 180) <= max(half_width, 180 / count)
        colours.append(np.outer(lit, colour).astype(np.uint8))
    return colours


def draw_rings(colours: list[Array], side: int = 160) -> Picture:
    picture = np.full((side, side, 3), 18, np.uint8)
    for ring, radius in zip(colours, (0.43, 0.26), strict=True):
        for angle, colour in zip(np.radians(_angles(len(ring))), ring, strict=True):
            centre = round(side * (0.5 + radius * np.sin(angle))), round(side * (0.5 - radius * np.cos(angle)))
            shade = colour[::-1].tolist() if colour.any() else (44, 44, 44)
            cv2.circle(picture, centre, side // 24, shade, cv2.FILLED, cv2.LINE_AA)
    return picture
