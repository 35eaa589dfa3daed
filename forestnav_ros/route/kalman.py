"""A Kalman filter that lays dead reckoning onto GPS fixes.

Places are complex numbers, east + north·i. The state is the position, the receiver's slow drift, and the factor that
turns and stretches a dead-reckoned step into a true one. The model is linear in all three, so the filter needs no first
guess of the heading. Variances are per axis.
"""

import math

import numpy as np
from numpy.typing import NDArray

DRIFT_TIME_S = 60.0
SLIP = 0.01
"""Variance of the position, per metre driven."""
_SEEN = np.array([1.0, 0.0, 1.0])


class Kalman:
    def __init__(self, fix: complex, sigma: float, factor: complex, factor_variance: float) -> None:
        self.position, self.factor, self._drift = fix, factor, 0j
        self._covariance = np.diag([0, factor_variance, 0]).astype(complex)
        self._step, self._sigma = 0j, sigma
        self.variance, self.factor_variance = sigma**2, factor_variance
        self.place(fix, sigma)

    @property
    def heading_sigma(self) -> float:
        return math.sqrt(self.factor_variance) / max(abs(self.factor), 1e-6)

    def place(self, fix: complex, sigma: float) -> None:
        """Forgets the position, and keeps the heading."""
        self.position, self._drift, self._step, self._sigma = fix, 0j, 0j, sigma
        drift = sigma**2
        self._keep(np.array([[1.2 * drift, 0, -drift], [0, self.factor_variance, 0], [-drift, 0, drift]], complex))

    def move(self, step: complex) -> None:
        """Cheap enough for every odometry reading: the covariance catches up in `predict`."""
        self.position += self.factor * step
        self._step += step

    def predict(self, seconds: float, position_noise: float, factor_noise: float) -> None:
        kept = math.exp(-seconds / DRIFT_TIME_S)
        change = np.array([[1, self._step, 0], [0, 1, 0], [0, 0, kept]])
        covariance = change @ self._covariance @ change.conj().T
        covariance.flat[::4] += (position_noise + SLIP * abs(self._step), factor_noise, self._sigma**2 * (1 - kept**2))
        self._drift, self._step = self._drift * kept, 0j
        self._keep(covariance)

    def surprise(self, fix: complex) -> tuple[complex, float]:
        """How far the fix is from where it was expected, and the variance of that expectation."""
        return fix - self.position - self._drift, float((_SEEN @ self._covariance @ _SEEN).real)

    def correct(self, fix: complex, sigma: float, scatter: float) -> float:
        """`scatter` is the variance that is new in each fix. Returns the log likelihood of the fix."""
        if sigma < self._sigma / 2:  # As when RTK locks: the old drift is gone, and says nothing about this fix.
            self.place(fix, sigma)
        elif sigma > self._sigma:
            self._covariance[2, 2] += sigma**2 - self._sigma**2
        error, variance = self.surprise(fix)
        shared, variance, self._sigma = self._covariance @ _SEEN, variance + scatter, sigma
        position, factor, drift = (shared * (error / variance)).tolist()
        self.position, self.factor, self._drift = self.position + position, self.factor + factor, self._drift + drift
        self._keep(self._covariance - np.outer(shared, shared.conj()) / variance)
        return -(abs(error) ** 2) / (2 * variance) - math.log(variance)

    def _keep(self, covariance: NDArray[np.complex128]) -> None:
        self._covariance = covariance
        self.variance, self.factor_variance, _ = np.abs(covariance.diagonal()).tolist()
