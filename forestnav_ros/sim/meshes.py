"""Triangles for the renderer. A vertex is a position, a normal, a place in a surface, a shade and a label."""

import math

import numpy as np

from forestnav_ros.labelling.classes import Label
from forestnav_ros.sim.land import GRID, Ground, Land
from forestnav_ros.sim.look import Look, Surface
from forestnav_ros.sim.obstacles import Kind, Obstacles
from forestnav_ros.sim.stands import direction
from forestnav_ros.vision.pixels import Array

Rng = np.random.Generator
FLOATS = 11
NOTHING = np.zeros((0, FLOATS), np.float32)
UP = np.array([0.0, 0.0, 1.0])
SIDES = 10
BARK_SCALE = 0.7
"""The metres that one bark texture covers."""


def _sheets(
    places: Array, normals: Array, uv: Array, surface: int | Array, shade: float | Array, label: Label
) -> Array:
    """Triangles over grids of vertices, whose last axes are row, column and coordinate."""
    vertices = np.empty((*places.shape[:-1], FLOATS), np.float32)
    vertices[..., :3], vertices[..., 3:6], vertices[..., 6:8] = places, normals, uv
    vertices[..., 8], vertices[..., 9], vertices[..., 10] = surface, shade, label
    a, b, c, d = (
        vertices[..., :-1, :-1, :],
        vertices[..., :-1, 1:, :],
        vertices[..., 1:, 1:, :],
        vertices[..., 1:, :-1, :],
    )
    return np.reshape(np.stack([a, b, c, a, c, d], axis=-2), (-1, FLOATS))


def _on(land: Land, places: Array, above: float | Array = 0.0) -> Array:
    return np.concatenate([places, (land.height(places) + above)[..., None]], axis=-1)


def ground(land: Land, corner: Array, side: float) -> Array:
    steps = np.arange(0, side + GRID / 2, GRID)
    places = _on(land, corner + np.stack(np.meshgrid(steps, steps), axis=-1))
    dy, dx = np.gradient(places[..., 2], GRID)
    return _sheets(places, np.stack([-dx, -dy, np.ones_like(dx)], axis=-1), places[..., :2], 0, 1, Label.GRASS)


def water(ponds: Array) -> Array:
    """A level disc for each. The shore hides its edge."""
    spokes = np.array([0, 1])[:, None, None] * direction(np.linspace(0, math.tau, 25))
    places = np.empty((len(ponds), *spokes.shape[:2], 3))
    x_and_y, radii, places[..., 2:] = np.split(ponds[:, None, None], [2, 3], axis=-1)
    places[..., :2] = x_and_y + radii * spokes
    return _sheets(places, UP, places[..., :2], 0, 1, Label.PUDDLE)


def _tube(rng: Rng, spine: Array, radii: Array, surface: Surface, label: Label, shade: Array | float = 1.0) -> Array:
    """Round a nearly straight spine, and a little uneven."""
    axis = (spine[-1] - spine[0]) / np.linalg.norm(spine[-1] - spine[0])
    x, y, z = axis.tolist()
    first = np.array((z, 0, -x) if abs(z) > 0.7 else (-y, x, 0))
    a, b, c = (first / np.linalg.norm(first)).tolist()
    angles = np.linspace(0, math.tau, SIDES + 1)
    normals = direction(angles) @ np.array([(a, b, c), (y * c - z * b, z * a - x * c, x * b - y * a)])
    uneven = rng.uniform(0.96, 1.04, (len(spine), SIDES))[:, np.arange(SIDES + 1) % SIDES]
    places = spine[:, None] + (radii[:, None] * uneven)[..., None] * normals
    along = (spine - spine[0]) @ axis + np.abs(np.diff(radii, prepend=radii[0])).cumsum()
    uv = np.stack(np.broadcast_arrays(angles * radii.max(), along[:, None]), axis=-1) / BARK_SCALE + rng.random(2)
    closing = np.where(radii[:, None, None] == 0, np.sign(along - along.mean())[:, None, None] * axis, normals)
    return _sheets(places, closing, uv, surface, np.reshape(shade, (-1, 1)) * rng.uniform(0.75, 1.25), label)


def _cards(rng: Rng, centres: Array, sizes: Array, tilt: Array, surface: Surface, label: Label) -> Array:
    """Rectangles of these widths and heights, facing any way, and tilted so far from upright."""
    heading = rng.uniform(0, math.tau, len(centres))
    across = np.column_stack([direction(heading), 0 * heading])
    up = np.column_stack([direction(heading + math.pi / 2) * np.sin(tilt)[:, None], np.cos(tilt)])
    uv = np.array([[(0, 1), (1, 1)], [(0, 0), (1, 0)]])
    edges = np.stack([across, -up], axis=1) * sizes[..., None]
    places = centres[:, None, None] + (uv - 0.5) @ edges[:, None]
    return _sheets(places, UP, uv, surface, rng.uniform(0.65, 1.3, (len(centres), 1, 1)), label)


def _sprigs(rng: Rng, centres: Array, size: float, label: Label) -> Array:
    sizes = size * rng.uniform(0.7, 1, (len(centres), 1)) * (1, 1)
    return _cards(rng, centres, sizes, rng.normal(0, 0.4, len(centres)), Surface.SPRIG, label)


def obstacles(rng: Rng, land: Land, chosen: Obstacles) -> tuple[Array, Array]:
    """Their solid parts, and their leaves."""
    solids, leaves = [NOTHING], [NOTHING]
    columns = chosen.kind, _on(land, chosen.start), _on(land, chosen.end), chosen.radius, chosen.height
    for kind, foot, end, radius, height in zip(*columns, strict=True):
        bark = Surface.BARK if rng.random() < 0.65 else Surface.OTHER_BARK
        if kind == Kind.LOG:
            cap = 0.85 * radius * (end - foot) / np.linalg.norm(end - foot)
            spine = np.array([foot - cap, foot - cap, (foot + end) / 2, end + cap, end + cap]) + (height - radius) * UP
            solids.append(
                _tube(
                    rng, spine, radius * np.array([0, 1, 1, 1, 0]), bark, Label.OBSTACLE, np.array([1.6, 1, 1, 1, 1.6])
                )
            )
        elif kind == Kind.STUMP:
            spine = foot + np.outer([-0.1, 0.03, height / 2, height, height], UP)
            radii = radius * np.array([1, 1, 0.94, 0.9, 0])
            solids.append(_tube(rng, spine, radii, bark, Label.OBSTACLE, np.array([0.6, 0.8, 1, 1, 1.8])))
        elif kind == Kind.TREE:
            rise = np.array([-0.15, 0.02, 0.3, 1.5, height])
            spine = foot + np.outer(rise, UP) + np.outer(np.maximum(rise - 0.3, 0), [*rng.normal(0, 0.05, 2), 0])
            radii = radius * np.array([1, 1, 0.92, 0.85, 0.6])
            solids.append(_tube(rng, spine, radii, bark, Label.HIGH_VEGETATION, np.array([0.6, 0.8, 1, 1, 1])))
            crown = foot + rng.uniform((-0.7, -0.7, 1.2), (0.7, 0.7, 3.5), (rng.integers(4), 3))
            leaves.append(_sprigs(rng, crown, 1.0, Label.HIGH_VEGETATION))
        else:
            spine = foot + np.outer([-0.1, 0.3 * height, 0.65 * height, 0.8 * height], UP)
            radii = radius * np.array([0.94, 0.94, 0.65, 0])
            solids.append(_tube(rng, spine, radii, Surface.THICKET, Label.LOW_VEGETATION, np.array([0.6, 0.9, 1, 1])))
            rise = rng.random(int(12 + 40 * radius)) ** 1.5
            out = direction(rng.uniform(0, math.tau, len(rise))) * (radius - 0.04) * np.sqrt(1 - rise**2)[:, None]
            leaves.append(
                _sprigs(rng, foot + np.column_stack([out, 0.06 + 0.85 * height * rise]), 0.3, Label.LOW_VEGETATION)
            )
    return np.vstack(solids), np.vstack(leaves)


def cover(rng: Rng, land: Land, look: Look, turf: Array, corner: Array, side: float) -> Array:
    """Grass, seedlings, loose leaves and twigs, all of which the rover pushes through. `turf` is a map."""

    def strewn(density: float, on_bare: float, on_litter: float = 1.0) -> Array:
        places = corner + side * rng.random((rng.poisson(density * side**2), 2))
        on_floor = np.where(turf[land.cells(places)], 1, on_litter)
        chance = np.where(land.ground(places) == Ground.FLOOR, on_floor, on_bare)
        return np.asarray(places[rng.random(len(places)) < chance])

    def lying(places: Array, sizes: Array, surface: Surface) -> Array:
        tilt = math.pi / 2 - rng.uniform(0.1, 0.7, len(places))
        return _cards(rng, _on(land, places, 0.3 * sizes[:, 1]), sizes, tilt, surface, Label.GRASS)

    tufts, seedlings, leaves, twigs = (
        strewn(look.grass, 0.02, 0.1),
        strewn(0.5, 0),
        strewn(look.leaves, 0.06),
        strewn(2, 0.15),
    )
    sizes = rng.uniform((0.15, 0.06), (0.3, 0.22), (len(tufts), 2))
    parts = (
        _cards(
            rng,
            _on(land, tufts, 0.45 * sizes[:, 1]),
            sizes,
            rng.normal(0, 0.15, len(tufts)),
            Surface.BLADES,
            Label.GRASS,
        ),
        _sprigs(rng, _on(land, seedlings, 0.035), 0.1, Label.GRASS),
        lying(leaves, rng.uniform(0.04, 0.09, (len(leaves), 1)) * (1, 1), Surface.LEAF),
        lying(twigs, rng.uniform((0.15, 0.008), (0.6, 0.025), (len(twigs), 2)), Surface.OTHER_BARK),
    )
    return np.vstack(parts)
