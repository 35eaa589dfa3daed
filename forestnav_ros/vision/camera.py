"""Where a pixel lies on flat ground, and the reverse. Pixels are shares of the picture's width and height."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from forestnav_ros.vision.pixels import Array, Size


@dataclass(frozen=True)
class Lens:
    """Holds for any resolution of the same view."""

    focal: tuple[float, float]
    centre: tuple[float, float] = (0.5, 0.5)
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    @staticmethod
    def from_fov(fov_deg: float, size: Size) -> "Lens":
        focal = 0.5 / float(np.tan(np.radians(fov_deg) / 2))
        return Lens((focal, focal * size[0] / size[1]))

    def matrix(self, size: Size = (1, 1)) -> Array:
        (fx, fy), (cx, cy) = np.multiply(self.focal, size), np.multiply(self.centre, size)
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])

    def rays(self, pixels: Array) -> Array:
        """In the optical frame, with z = 1."""
        if self.fisheye or any(self.distortion):
            undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
            flat = undistort(pixels[:, None].astype(float), self.matrix(), np.array(self.distortion))[:, 0]
        else:
            flat = (pixels - self.centre) / self.focal
        return np.concatenate([flat, np.ones((len(flat), 1))], axis=1)

    def pixels(self, rays: Array) -> Array:
        """Far outside 0..1 for rays that the lens does not see."""
        flat = rays[:, :2] / np.maximum(rays[:, 2:], 1e-6)
        if self.fisheye:
            bent = cv2.fisheye.distortPoints(flat[:, None], self.matrix(), np.array(self.distortion))[:, 0]
        elif any(self.distortion):
            bent = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), self.matrix(), np.array(self.distortion))[0][:, 0]
        else:
            return np.asarray(flat * self.focal + self.centre)
        # Past the picture's corners, a distortion polynomial can fold rays back into it.
        widest = np.hypot(*self.rays(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]))[:, :2].T).max()
        return np.where(((np.hypot(*flat.T) <= widest) & (rays[:, 2] > 0))[:, None], bent, -9.0)


@dataclass(frozen=True, eq=False)
class Camera:
    """A lens placed over the ground, in a frame with x forward, y left, and z = 0 on the ground under the base."""

    lens: Lens
    rotation: Array
    """From the optical frame."""
    position: Array

    @cached_property
    def reach(self) -> float:
        """How far it measures distance usefully: there, one degree of pitch is an error of 15%."""
        return float(8.5 * self.position[2])

    def to_ground(self, pixels: Array) -> Array:
        """NaN at and above the horizon."""
        rays = self.lens.rays(pixels) @ self.rotation.T
        drop = np.where(rays[:, 2:] < -1e-4, -rays[:, 2:], np.nan)
        return np.asarray(self.position[:2] + rays[:, :2] * (self.position[2] / drop))

    def to_pixels(self, ground: Array) -> Array:
        return self.lens.pixels(ground @ self.rotation[:2] - self.position @ self.rotation)
