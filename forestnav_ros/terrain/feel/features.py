"""The figures that tell one ground from another, for one second of driving."""

from functools import lru_cache

import numpy as np

from forestnav_ros.vision.pixels import Array

BAND_EDGES = np.array([0, 3, 7, 11, 17, 23, 31, 39, 49, 59, 71, 85, 100]) / 100
"""As shares of the span from 1 Hz to the highest frequency that the IMU gives."""
BANDS, HIGHEST_HZ = len(BAND_EDGES) - 1, 64
NOISE = np.array([1e-3] * 3 + [1e-6] * 3)[:, None]
"""A floor under the power of each accelerometer, then of each gyro."""
TRACTION = 5
COUNT = 6 * (BANDS + 2) + TRACTION
CROSSED = COUNT + TRACTION


def vibration(shakes: Array) -> Array:
    """Each axis's log power in each band, how spiky it is, and how much of it is tones such as the tread's.

    `shakes` has a row for each axis, with a mean of zero.
    """
    taper, bands = _layout(shakes.shape[1])
    spectrum = np.fft.rfft(shakes * taper)[:, 1 : len(bands) + 1]
    power, squares = spectrum.real**2 + spectrum.imag**2 + NOISE, shakes * shakes + NOISE
    spikiness = np.log((squares * squares).sum(axis=1) * shakes.shape[1] / squares.sum(axis=1) ** 2)
    flatness = np.log(power).sum(axis=1) / len(bands) - np.log(power.sum(axis=1) / len(bands))
    return np.concatenate([np.log(power @ bands).ravel(), spikiness, flatness])


def traction(rates: Array, currents: Array, yaw_rate: float) -> Array:
    """The motors' mean, greater and varying current, the wheels' judder, and the turn that their difference gives."""
    drawn, difference = np.abs(currents).mean(axis=0), float(rates[:, 1].mean() - rates[:, 0].mean())
    sizes = drawn.sum() / 2, drawn.max(), currents.std(axis=0).sum(), rates.std(axis=0).sum()
    return np.append(np.cbrt(sizes), yaw_rate * difference / (difference**2 + 0.06))


def circumstances(wheel_rate: float, turning: float, push: float) -> Array:
    """What moves the features though the ground stays the same. A model takes their effect out."""
    return np.array([np.log(wheel_rate + 0.2), turning, turning**2, push])


def crossed(plain: Array, turning: Array | float) -> Array:
    """Adds traction times turning, since in a turn the current tells of grip, and when straight of softness."""
    return np.concatenate([plain, plain[..., -TRACTION:] * turning], axis=-1)


def spectra(features: Array) -> Array:
    """The accelerometers' and the gyros' mean log power in each band."""
    return np.asarray(features[: 6 * BANDS].reshape(2, 3, BANDS).mean(axis=1))


def band_middles(imu_hz: float) -> list[float]:
    return list((0.5 + (BAND_EDGES[1:] + BAND_EDGES[:-1]) / 2 * min(imu_hz // 2, HIGHEST_HZ)).tolist())


@lru_cache(maxsize=64)
def _layout(count: int) -> tuple[Array, Array]:
    """A taper, and the share that each 1 Hz bin has of each band, so that every IMU rate gives the same features."""
    from_end = np.minimum(np.arange(count), np.arange(count)[::-1]) + 0.5
    taper = np.sin(np.pi / 2 * np.minimum(4 * from_end / count, 1)) ** 2 / np.sqrt(count)
    bins = np.arange(min(count // 2, HIGHEST_HZ))[:, None]
    edges = BAND_EDGES * len(bins)
    overlap = np.maximum(np.minimum(bins + 1, edges[1:]) - np.maximum(bins, edges[:-1]), 0)
    return taper, overlap / overlap.sum(axis=0)
