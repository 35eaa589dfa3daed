"""The simulated webcam: it sets its own exposure, smears what moves, and is noisy at dusk."""

import cv2
import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.labelling.classes import Label
from forestnav_ros.robot import CameraMount
from forestnav_ros.sim.look import Light, Look
from forestnav_ros.sim.renderer import Renderer
from forestnav_ros.sim.world import World
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.pixels import Array, Picture
from forestnav_ros.vision.rotations import FROM_OPTICAL, from_degrees

NOON_LEVEL, DUSK_LEVEL = 112, 62
NOON_NOISE, DUSK_NOISE = 1.5, 6.0
SATURATION, ADAPTING = 0.8, 0.3
STILL = 1.5e-3
"""A camera that has moved less than this, in metres or radians, is not drawn again."""
DEPTH_RANGE, DEPTH_NOISE = (0.15, 8.0), 0.004
"""The noise is in metres at one metre, and grows with the square of the distance."""
FROM_WATER = 0.05
"""The share of the pixels on water that give a reading. The rest mirror the light away."""


class SimCamera:
    """Poses are the base frame's: a position, and a rotation to the world."""

    def __init__(self, world: World, look: Look, mount: CameraMount, width: int, rng: np.random.Generator) -> None:
        size = width, width * 3 // 4
        self.lens, self._size = Lens.from_fov(mount.fov_deg, size), size
        self._renderer = Renderer(world, look, self.lens, size, rng)
        self._offset = np.array([mount.forward, mount.left, mount.height])
        self._mount = from_degrees(mount.roll_deg, mount.pitch_deg, mount.yaw_deg) @ FROM_OPTICAL
        self._rng, self._depth_rng = rng.spawn(2)
        self._row, self._has_water = 0, world.land.hazardous
        self._exposure: float | None = None
        self.relight(look.light)

    def relight(self, light: Light) -> None:
        self._light, spread = light, NOON_NOISE + (DUSK_NOISE - NOON_NOISE) * light.dusk**2
        self._noise = self._rng.normal(0, spread, (2 * self._size[1], self._size[0], 3)).round().astype(np.int16)
        self._renderer.relight(light)
        self._drawn: tuple[Array, Picture] | None = None

    def _draw(self, position: Array, rotation: Array, cover: bool = True) -> None:
        self._renderer.draw(position + rotation @ self._offset, rotation @ self._mount, self._exposure or 1.0, cover)

    def frame(self, position: Array, rotation: Array, turn_rates: Array, speed: float) -> Picture:
        pose = np.column_stack([rotation, position])
        if self._exposure is None:
            self._exposure = self._adapted(self._sharp(position, rotation), 1.0)
        if self._drawn is None or np.abs(pose - self._drawn[0]).max() > STILL:
            self._drawn = pose, self._sharp(position, rotation)
            self._exposure = self._adapted(self._drawn[1], ADAPTING)
        height = self._size[1]  # Frames that soon repeat would look like a frozen camera.
        self._row = row = (self._row + int(self._rng.integers(1, height // 6))) % height
        return cv2.add(self._smear(self._drawn[1], turn_rates, speed), self._noise[row : row + height], dtype=cv2.CV_8U)

    def _sharp(self, position: Array, rotation: Array) -> Picture:
        self._draw(position, rotation)
        return cv2.transform(self._renderer.picture(), SATURATION * np.eye(3) + (1 - SATURATION) / 3)

    def _adapted(self, picture: Picture, share: float) -> float:
        """The exposure that goes so much of the way to the brightness that it aims for."""
        wanted = NOON_LEVEL + (DUSK_LEVEL - NOON_LEVEL) * self._light.dusk**3
        return clamp((self._exposure or 1.0) * (wanted / max(picture[::8, ::8].mean(), 1)) ** share, 0.4, 3.5)

    def depth(self) -> Array:
        """Of the last frame, in metres. NaN where there is no reading."""
        true = self._renderer.depth()
        true[(true < DEPTH_RANGE[0]) | (true > DEPTH_RANGE[1])] = np.nan
        if self._has_water:
            wet = self._renderer.labels() == Label.PUDDLE
            true[wet] = np.where(self._depth_rng.random(np.count_nonzero(wet)) < FROM_WATER, true[wet], np.nan)
        return np.asarray(true + DEPTH_NOISE * true**2 * self._depth_rng.standard_normal(true.shape, np.float32))

    def labels(self, position: Array, rotation: Array) -> Array:
        """The truth for training. Grass and loose leaves take the label of what they hide."""
        self._draw(position, rotation, cover=False)
        self._drawn = None
        return self._renderer.labels()

    def close(self) -> None:
        self._renderer.close()

    def _smear(self, picture: Picture, turn_rates: Array, speed: float) -> Picture:
        """By how far each third of the picture moves while the shutter is open."""
        pixels_per_radian = self.lens.focal[0] * self._size[0] * self._light.shutter_s
        bands = np.array_split(picture, 3)
        for number, band in enumerate(bands):
            down = max(0.0, float((self._mount @ (0, (number - 1) / 3 / self.lens.focal[1], 1))[2]) * -1)
            rates = abs(turn_rates[2]), abs(turn_rates[1]) + abs(speed) * down**2 / self._offset[2]
            bands[number] = cv2.blur(band, [1 + round(rate * pixels_per_radian) for rate in rates])
        return np.vstack(bands)
