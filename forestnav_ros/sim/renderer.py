"""Draws a world as a camera in it sees it: colour, depth, and each pixel's true label.

MuJoCo's own renderer has no cut-out foliage and one texture for all the ground, so these shaders take its place.
"""

import math
from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from forestnav_ros.sim import meshes
from forestnav_ros.sim.gl import Canvas, program
from forestnav_ros.sim.land import MAP_CELL, VERGE
from forestnav_ros.sim.look import Light, Look, Surface
from forestnav_ros.sim.noise import noise
from forestnav_ros.sim.obstacles import Kind
from forestnav_ros.sim.world import World
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.pixels import Array, Picture, Size, size_of

NEAR, FAR = 0.02, 40.0
TILE, SIGHT = 4.0, 11.0
COVER_TILE, COVER_SIGHT = 2.0, 3.5
OVERHANG = 1.8
"""How far an obstacle may reach out of the tile that holds its middle."""
LONGEST_SHADOW = 8.0
Tile = tuple[int, int]
Mesh = tuple[int, int]


class Renderer:
    """Meshes are made tile by tile, when first seen."""

    def __init__(self, world: World, look: Look, lens: Lens, size: Size, rng: np.random.Generator) -> None:
        self._world, self._look, self._lens, self._canvas = world, look, lens, Canvas(size)
        self._seed, land = int(rng.integers(2**32)), world.land
        ground_map = _ground_map(rng, world, look)
        self._turf = ground_map[..., 1] > 127
        grains = (6, 16, 50), (3, 12, 40), (3, 12), (30, 100)
        self._uniforms = {
            "surfaces": self._canvas.texture(np.stack([look.surfaces[surface] for surface in Surface]), mipmaps=True),
            "map": self._canvas.texture(ground_map),
            "noise": self._canvas.texture(np.dstack([_as_bytes(noise(rng, (512, 512), *grain)) for grain in grains])),
            "backdrop": self._canvas.texture(look.backdrop, mipmaps=True),
            **{"corner": land.corner, "land_size": land.size, "slope": land.slope, "ground_scale": look.ground_scale},
        }
        self.relight(look.light)
        if land.patches is not None:
            levels = cv2.convertScaleAbs(land.patches + 1, alpha=255 / 2)
            self._uniforms["patches"] = self._canvas.texture(cv2.merge([levels] * 4))
        screen = np.zeros((3, meshes.FLOATS), np.float32)
        screen[:, :2] = (-1, -1), (3, -1), (-1, 3)
        self._screen = self._canvas.mesh(screen)
        long = np.hypot(*(world.obstacles.end - world.obstacles.start).T) > 2 * OVERHANG
        self._homes = np.where(long[:, None], np.nan, world.obstacles.centre // TILE)
        self._long = self._canvas.mesh(meshes.obstacles(rng, land, world.obstacles[long])[0])
        self._water = None if land.ponds is None else self._canvas.mesh(meshes.water(land.ponds))
        self._ground, self._things, self._cover = (
            cache(self._make_ground),
            cache(self._make_things),
            cache(self._make_cover),
        )

    def relight(self, light: Light) -> None:
        """The trunks' shadows stay where they are."""
        self._uniforms |= {name: getattr(light, name) for name in ("toward_sun", "sun", "sky", "shade", "haze")}

    def draw(self, position: Array, rotation: Array, exposure: float = 1.0, cover: bool = True) -> None:
        """`rotation` is from the optical frame. Without `cover`, grass and loose leaves are left out."""
        (fx, fy), world_to_optical = self._lens.focal, np.column_stack([rotation.T, -rotation.T @ position])
        depth = (FAR + NEAR) / (FAR - NEAR), -2 * FAR * NEAR / (FAR - NEAR)
        projection = np.array([(2 * fx, 0, 0, 0), (0, 2 * fy, 0, 0), (0, 0, *depth), (0, 0, 1, 0)])
        view, to_world = projection @ np.vstack([world_to_optical, (0, 0, 0, 1)]), rotation / (2 * fx, 2 * fy, 1)
        self._canvas.begin()

        def layer(kind: str, drawn: list[Mesh]) -> None:
            program(kind).use(view=view, to_world=to_world, eye=position, exposure=exposure, **self._uniforms)
            for mesh in drawn:
                self._canvas.draw(mesh)

        def seen(side: float, sight: float, overhang: float, make: Callable[[Tile], list[Mesh]]) -> list[list[Mesh]]:
            return [make(tile) for tile in self._tiles(position, rotation, side, sight, overhang)]

        things = seen(TILE, SIGHT, OVERHANG, self._things)
        loose = seen(COVER_TILE, COVER_SIGHT, 0.2, self._cover) if cover else []
        layer("SOLID", [self._long, *(solids for solids, _ in things)])
        layer(
            "GROUND PATCHES" if "patches" in self._uniforms else "GROUND",
            [ground for (ground,) in seen(TILE, SIGHT + TILE / 2, 0, self._ground)],
        )
        if self._water:
            layer("WATER", [self._water])
        layer("CUT_OUT", [tile[-1] for tile in loose + things])
        layer("BACKDROP", [self._screen])

    def picture(self) -> Picture:
        return cv2.cvtColor(self._canvas.colours(), cv2.COLOR_RGBA2BGR)

    def labels(self) -> Array:
        return np.ascontiguousarray(self._canvas.colours()[..., 3])

    def depth(self) -> Array:
        """Metres along the optical axis; infinite where nothing is drawn."""
        stored = self._canvas.depths()
        return np.where(stored < 1, FAR * NEAR / (FAR - stored * (FAR - NEAR)), np.inf).astype(np.float32)

    def close(self) -> None:
        self._canvas.close()

    def _tiles(self, position: Array, rotation: Array, side: float, sight: float, overhang: float) -> list[Tile]:
        """Those in view, nearest first."""
        tiles = _neighbours(math.ceil(sight / side) + 1) + position[:2] // side
        offsets = (tiles + 0.5) * side - position[:2]
        heading, half_view = math.atan2(rotation[1, 2], rotation[0, 2]), math.atan(0.5 / self._lens.focal[0]) + 0.1
        inward = np.array(
            [(math.cos(a), math.sin(a)) for a in (heading + (math.pi / 2 - half_view) * s for s in (-1, 0, 1))]
        )
        inside = offsets @ inward.T > -np.abs(inward).sum(axis=1) * side / 2 - overhang
        return [(x, y) for x, y in tiles[inside.all(axis=1) & (np.hypot(*offsets.T) < sight)].astype(int).tolist()]

    def _rng(self, tile: Tile, part: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, part, *(index % 2**32 for index in tile)])

    def _make_ground(self, tile: Tile) -> list[Mesh]:
        return [self._canvas.mesh(meshes.ground(self._world.land, np.multiply(tile, TILE), TILE))]

    def _make_things(self, tile: Tile) -> list[Mesh]:
        chosen = self._world.obstacles[(self._homes == tile).all(axis=1)]
        return [self._canvas.mesh(part) for part in meshes.obstacles(self._rng(tile, 0), self._world.land, chosen)]

    def _make_cover(self, tile: Tile) -> list[Mesh]:
        corner = np.multiply(tile, COVER_TILE)
        return [
            self._canvas.mesh(
                meshes.cover(self._rng(tile, 1), self._world.land, self._look, self._turf, corner, COVER_TILE)
            )
        ]


@cache
def _neighbours(reach: int) -> Array:
    steps = np.indices((2 * reach + 1,) * 2).reshape(2, -1).T - reach
    return np.asarray(steps[np.hypot(*steps.T).argsort(kind="stable")])


def _as_bytes(field: Array) -> Array:
    return np.asarray(np.clip(128 + 45 * field, 0, 255), np.uint8)


def _ground_map(rng: np.random.Generator, world: World, look: Look) -> Array:
    """Distance off the trail, turf, and how much of the sky and of the sun the obstacles let through."""
    land, obstacles, toward_sun = world.land, world.obstacles, look.light.toward_sun
    open_sky, open_sun = np.full((2, *land.off_trail.shape), 255, np.uint8)
    lengths = np.minimum(obstacles.height * np.hypot(*toward_sun[:2]) / toward_sun[2], LONGEST_SHADOW)
    cast = -lengths[:, None] * toward_sun[:2] / np.hypot(*toward_sun[:2])
    is_log = (obstacles.kind == Kind.LOG)[:, None]
    lines = (
        (open_sky, obstacles.start, obstacles.end, 2.3, 140),
        (open_sun, obstacles.start + is_log * cast / 2, obstacles.end + np.where(is_log, cast / 2, cast), 1.6, 30),
    )
    for picture, starts, ends, radii_wide, level in lines:
        starts, ends = (((places - land.corner) / MAP_CELL * 16 - 8).astype(int).tolist() for places in (starts, ends))
        widths = np.maximum(radii_wide * obstacles.radius / MAP_CELL, 1).astype(int).tolist()
        for start, end, width in zip(starts, ends, widths, strict=True):
            cv2.line(picture, start, end, [level], width, cv2.LINE_AA, 4)
    off_trail = cv2.convertScaleAbs(land.off_trail + VERGE, alpha=255 / 2 / VERGE)
    turf = _as_bytes(noise(rng, size_of(off_trail), 8, 40) + 1.5 * look.turf)
    return np.asarray(cv2.merge([off_trail, turf, cv2.GaussianBlur(open_sky, (5, 5), 0), open_sun]))
