"""Where a trial went. Made afterwards, it can use later fixes too, which the rover's own estimate cannot."""

import math
from array import array
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from forestnav_ros.field.odometer import Unbroken
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.readings import Fix
from forestnav_ros.vision.pixels import Array

SPACING = 0.1
MOST_POINTS = 1000
WINDOW = 15.0
"""The metres of travel over which odometry is trusted more than GPS."""
FRESH_S, COVERED = 1.0, 0.8
"""Odometry is fused only if it was this fresh at this share of the fixes."""
BEST_SIGMA, OUTLIER, REFITS = 0.05, 3.0, 5


class Place(NamedTuple):
    """How far a log had got."""

    travelled: float
    fixes: int


@dataclass(frozen=True)
class Track:
    source: str
    points: Array
    """In metres: east and north of `frame`, or without one in the odometry's frame."""
    gps: Array
    places: Array
    frame: LocalFrame | None


class TrackLog:
    def __init__(self) -> None:
        self._poses, self._heard = Unbroken(), -math.inf
        self._path, self._fixes = array("d"), array("d")
        self._travelled = 0.0

    def add_pose(self, time: float, raw: Odometry) -> None:
        if pose := self._poses.add(time, raw):
            step, self._heard = math.dist((pose.x, pose.y), self._path[-2:]) if self._path else 0.0, time
            if step >= SPACING or not self._path:
                self._travelled += step
                self._path.extend((self._travelled, pose.x, pose.y))

    def add_fix(self, time: float, fix: Fix) -> None:
        if fix.valid:
            travelled = self._travelled if time - self._heard < FRESH_S else math.nan
            self._fixes.extend((travelled, fix.lat, fix.lon, max(fix.sigma, BEST_SIGMA)))

    @property
    def place(self) -> Place:
        return Place(self._travelled, len(self._fixes) // 4)

    def track(self, places: list[Place]) -> Track | None:
        """With where each of `places` lies on it. None with neither odometry nor a fix."""
        travelled, fixes = np.array(places, float).reshape(-1, 2).T
        if not self._fixes:
            if not self._path:
                return None
            along, points = self._odometry()
            return _track("odometry", points, points[:0], np.interp(travelled, along, points), None)
        at, lat, lon, sigma = np.array(self._fixes).reshape(-1, 4).T
        middle = int(np.argsort(lat)[len(lat) // 2])  # The first fix is the likeliest to be wild.
        frame = LocalFrame(float(lat[middle]), float(lon[middle]))
        east, north = frame.to_metres(lat, lon)
        gps, known = np.atleast_1d(east + 1j * north), np.isfinite(at)
        if known.mean() < COVERED or not self._travelled:
            gps = _without_spikes(gps)
            return _track("GPS", thinned(gps), gps[:0], gps[np.maximum(fixes - 1, 0).astype(int)], frame)
        along, points = self._odometry()
        paired = thinned(np.flatnonzero(known))
        points = _fitted(along, points, at[paired], gps[paired], sigma[paired])
        return _track("GPS and odometry", points, thinned(gps), np.interp(travelled, along, points), frame)

    def _odometry(self) -> tuple[Array, Array]:
        along, x, y = thinned(np.array(self._path).reshape(-1, 3)).T
        return along, x + 1j * y


def thinned(rows: Array, most: int = MOST_POINTS) -> Array:
    """Evenly, keeping both ends."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).round().astype(int)]


def _track(source: str, points: Array, gps: Array, places: Any, frame: LocalFrame | None) -> Track:
    points, gps, places = (np.column_stack([z.real, z.imag]) for z in (points, gps, places))
    return Track(source, points, gps, places, frame)


def _without_spikes(gps: Array) -> Array:
    """A running median of five."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(gps, 2, "reflect"), 5)
    return np.asarray(np.median(windows.real, axis=1) + 1j * np.median(windows.imag, axis=1))


def _fitted(along: Array, points: Array, at: Array, gps: Array, sigma: Array) -> Array:
    """Moves each point by the turn and shift that best lay the odometry around it on the fixes. Places are complex.

    The weights have long tails, so that a dropout is bridged from both of its ends.
    """
    paired = np.interp(at, along, points)
    crowd = (np.abs(at[:, None] - at) <= 1.0).sum(axis=1)  # Drift is slow, so standing still learns little more.
    near, weights = (1 + ((along[:, None] - at) / WINDOW) ** 2) ** -2, 1 / (crowd * sigma**2)
    terms, trust = np.column_stack([np.ones(len(at)), paired, gps, paired.conj() * gps]), np.ones(len(at))
    for _ in range(REFITS):
        total, *sums = (near @ (terms * (weights * trust)[:, None])).T
        ours, theirs, product = sums / total
        fitted = theirs + np.exp(1j * np.angle(product - ours.conj() * theirs)) * (points - ours)
        trust = 1 / (1 + (np.abs(np.interp(at, along, fitted) - gps) / (OUTLIER * sigma)) ** 2)
    return np.asarray(fitted)
