"""What a forest does to a webcam: blur, glare, shadow, dusk, and a colour balance that wanders."""

import cv2
import numpy as np

from forestnav_ros.vision.pixels import Array, Picture, size_of


def blur(rng: np.random.Generator, picture: Picture) -> Picture:
    length = int(rng.integers(2, max(4, picture.shape[1] // 24)))
    streak = np.ones((1, length)) if rng.random() < 0.6 else np.eye(length)[:: rng.choice([-1, 1])]
    return cv2.filter2D(picture, -1, streak / length)


def _patches(picture: Picture, cells: Array) -> Picture:
    """A coarse grid of shares, spread smoothly over the picture."""
    coarse: Array = (255 * np.clip(cells, 0, 1)).astype(np.uint8)
    return cv2.cvtColor(cv2.resize(coarse, size_of(picture)), cv2.COLOR_GRAY2BGR)


def glare(rng: np.random.Generator, picture: Picture) -> Picture:
    x, y = np.meshgrid(np.linspace(0, 1, 16), np.linspace(0, 1, 12))
    distance = np.hypot(x - rng.random(), y - rng.uniform(-0.2, 0.4)) / rng.uniform(0.2, 0.7)
    veil = _patches(picture, rng.uniform(0.3, 0.9) * np.exp(-(distance**2)))
    return cv2.add(picture, cv2.multiply(255 - picture, veil, scale=1 / 255))


def shadow(rng: np.random.Generator, picture: Picture) -> Picture:
    shaded = rng.random(rng.integers(3, 20, 2)) < rng.uniform(0.2, 0.6)
    return cv2.multiply(picture, _patches(picture, 1 - rng.uniform(0.3, 0.7) * shaded), scale=1 / 255)


def dusk(rng: np.random.Generator, picture: Picture) -> Picture:
    dim = cv2.transform(picture, np.diag(rng.uniform(0.25, 0.6) * rng.uniform(0.8, 1.2, 3)))
    noise = rng.integers(0, 8, picture.shape, np.uint8)
    return cv2.add(dim, noise)


def recolour(rng: np.random.Generator, picture: Picture) -> Picture:
    saturation = rng.uniform(0.6, 1.4)
    mix = saturation * np.eye(3) + (1 - saturation) / 3 + rng.normal(0, 0.025, (3, 3))
    curve = 255 * rng.uniform(0.8, 1.25) * np.linspace(0, 1, 256) ** np.exp(rng.uniform(-0.35, 0.35))
    return cv2.LUT(cv2.transform(picture, mix), np.clip(curve, 0, 255).astype(np.uint8))


def soften(rng: np.random.Generator, picture: Picture) -> Picture:
    """A cheap lens: out of focus, and veiled."""
    kept = rng.uniform(0.6, 1)
    blurred = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 0.9))
    return cv2.convertScaleAbs(blurred, alpha=kept, beta=(1 - kept) * rng.uniform(60, 150))


CHANCES = ((recolour, 0.8), (shadow, 0.2), (glare, 0.12), (blur, 0.15), (soften, 0.2), (dusk, 0.1))


def augment(rng: np.random.Generator, picture: Picture) -> Picture:
    for effect, chance in CHANCES:
        if rng.random() < chance:
            picture = effect(rng, picture)
    return picture


def occlude(rng: np.random.Generator, picture: Picture, labels: Array, label: int) -> tuple[Picture, Array]:
    """Puts a plain shape before the lens, and labels it. The photographs have nothing plain but road."""
    centre, axes = rng.uniform((0, 0.3), (1, 1.2)), rng.uniform(0.08, 0.6, 2)
    colour = (rng.uniform(0, 1) ** 2 * 255 * rng.uniform(0, 1, 3)).tolist()
    picture, labels = picture.copy(), labels.copy()
    for layer, fill in ((picture, colour), (labels, [label])):
        middle, half = ((shares * size_of(layer)).astype(int).tolist() for shares in (centre, axes))
        cv2.ellipse(layer, middle, half, 0, 0, 360, fill, cv2.FILLED)
    return picture, labels
