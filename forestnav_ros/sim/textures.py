"""Generated surfaces. Each is a square of red, green, blue and cover; colours are RGB."""

import math

import cv2
import numpy as np

from forestnav_ros.sim.noise import noise
from forestnav_ros.sim.stands import direction
from forestnav_ros.vision.pixels import Array, Size

SIDE = 512
SQUARE = (SIDE, SIDE)
BACKDROP = (1024, 384)
"""A quarter turn wide, from the horizon to about 30° up."""
Rng = np.random.Generator
_LEAF = np.array([(-1, 0), (-0.6, 0.7), (0.1, 1), (0.7, 0.5), (1, 0), (0.7, -0.5), (0.1, -1), (-0.6, -0.7)])


def _plain(rng: Rng, colour: Array, contrast: float, *grains: float, stretch: float = 1, size: Size = SQUARE) -> Array:
    light = cv2.exp(contrast * noise(rng, size, *grains, stretch=stretch))
    hue = 1 + 0.05 * noise(rng, size, 60)
    planes = light * hue * float(colour[0]), light * float(colour[1]), light / hue * float(colour[2])
    return np.asarray(cv2.merge([*map(cv2.convertScaleAbs, planes), np.full(size[::-1], 255, np.uint8)]))


def _clear(colour: Array) -> Array:
    return np.full((SIDE, SIDE, 4), (*np.clip(colour, 0, 255), 0), np.uint8)


def _shades(rng: Rng, colour: Array, count: int, spread: float) -> list[list[float]]:
    shades = colour * np.exp(rng.normal(0, spread, (count, 1)) + rng.normal(0, spread / 6, (count, 3)))
    return np.column_stack([shades, np.full(count, 255)]).tolist()  # type: ignore[no-any-return]


def _strew(rng: Rng, on: Array, places: Array, colour: Array, length: float, slimness: float, spread: float) -> Array:
    """Leaves, needles or stones, each with its shadow."""
    along = direction(rng.uniform(0, math.tau, len(places))) * length * rng.uniform(0.25, 0.65, (len(places), 1))
    across = along[:, ::-1] * (1, -1) / slimness
    shapes = (places[:, None] + _LEAF[:, :1] * along[:, None] + _LEAF[:, 1:] * across[:, None]).astype(np.int32)
    shadow, drop = [*(0.35 * colour).tolist(), 255], math.ceil(length / slimness / 8)
    for shape, shade in zip(shapes, _shades(rng, colour, len(places), spread), strict=True):
        cv2.fillConvexPoly(on, shape + drop, shadow)
        cv2.fillConvexPoly(on, shape, shade)
    return on


def _anywhere(rng: Rng, count: float) -> Array:
    return rng.uniform(0, SIDE, (int(count), 2))


def litter(rng: Rng, colour: Array) -> Array:
    soil, length = _plain(rng, 0.6 * colour, 0.3, 2, 8), rng.uniform(16, 40)
    needles = rng.random() < 0.25
    count = 2500 if needles else rng.uniform(3, 7) * SIDE**2 / length**2
    return _strew(
        rng, soil, _anywhere(rng, min(count, 3000)), colour, length, 14 if needles else 1.7, rng.uniform(0.2, 0.4)
    )


def turf(rng: Rng, colour: Array) -> Array:
    moss = _plain(rng, 0.85 * colour, rng.uniform(0.15, 0.35), 1.5, 4, 30)
    return _strew(rng, moss, _anywhere(rng, rng.uniform(200, 1500)), 1.1 * colour, rng.uniform(10, 26), 8, 0.25)


def dirt(rng: Rng, colour: Array) -> Array:
    soil = _plain(rng, colour, rng.uniform(0.05, 0.13), 1.5, 5, 25, 90)
    return _strew(rng, soil, _anywhere(rng, 50 * 30 ** rng.random()), 1.1 * colour, rng.uniform(3, 9), 1.3, 0.2)


def stones(rng: Rng, colour: Array) -> Array:
    return _strew(
        rng, _plain(rng, 0.5 * colour, 0.3, 2, 6), _anywhere(rng, 1200), colour, rng.uniform(18, 30), 1.2, 0.2
    )


def mud(rng: Rng, colour: Array) -> Array:
    return _plain(rng, colour, 0.15, 3, 16, 60)


def bark(rng: Rng, colour: Array) -> Array:
    grain, stretch = rng.uniform(3, 9), rng.choice([0.3, 1.5, 4, 7, 10])
    return _plain(rng, colour, rng.uniform(0.15, 0.5), grain / 2, grain, 5 * grain, stretch=stretch)


def thicket(rng: Rng, colour: Array) -> Array:
    return _strew(
        rng, _plain(rng, 0.3 * colour, 0.5, 6, 40), _anywhere(rng, 900), 0.8 * colour, rng.uniform(18, 36), 2, 0.4
    )


def sprig(rng: Rng, colour: Array) -> Array:
    """Leaves on twigs, with nothing between them."""
    picture, length = _clear(0.7 * colour), rng.uniform(30, 70)
    count = int(rng.uniform(1.0, 1.8) * SIDE**2 / length**2)
    places = SIDE / 2 + direction(rng.uniform(0, math.tau, count)) * (SIDE / 2 - length) * rng.random((count, 1)) ** 0.5
    for tip in places[:14].astype(int).tolist():
        cv2.line(picture, (SIDE // 2, SIDE), tip, (60, 48, 36, 255), 4)
    return _strew(rng, picture, places, colour, length, rng.uniform(1.5, 4), 0.35)


def blades(rng: Rng, colour: Array) -> Array:
    picture, count, share = _clear(colour), int(rng.uniform(25, 60)), np.linspace(0, 1, 6)
    for shade in _shades(rng, colour, count, 0.25):
        root, lean, height = rng.uniform(0.2, 0.8), rng.normal(0, 0.14), rng.uniform(0.35, 1)
        spine = np.column_stack([root + lean * share**2, 1 - height * share]) * SIDE
        half = np.outer(1 - share**2, (rng.uniform(2, 5), 0))
        cv2.fillPoly(picture, [np.vstack([spine - half, (spine + half)[::-1]]).astype(np.int32)], shade)
    return picture


def leaf(rng: Rng, colour: Array) -> Array:
    picture = _plain(rng, colour, 0.15, 60)
    picture[..., 3] = cv2.fillConvexPoly(
        np.zeros(SQUARE, np.uint8), ((_LEAF * (1, 0.6) + 1) * SIDE / 2).astype(np.int32), [255]
    )
    return picture


def backdrop(rng: Rng, leaves: Array, trunks: Array, sky: Array) -> Array:
    """The forest beyond what is drawn in three dimensions."""
    width, height = BACKDROP
    picture = _plain(rng, 0.8 * leaves + 0.1 * sky, 0.4, 2, 6, 30, size=BACKDROP)
    gaps = noise(rng, BACKDROP, 3, 12, 70) + np.linspace(rng.uniform(-1, 1), -2.2, height)[:, None] > 0.4
    picture[gaps, :3] = np.clip(sky, 0, 255)
    for shade in _shades(rng, 0.6 * trunks + 0.08 * sky, int(rng.uniform(30, 110)), 0.35):
        foot = int(rng.integers(width))
        cv2.line(picture, (foot, height), (foot + int(rng.normal(0, 14)), 0), shade, int(1 + rng.exponential(3)))
    return picture
