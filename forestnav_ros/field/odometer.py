"""Distance and turns from odometry that may be noisy, and may start again from zero."""

import math

import numpy as np

from forestnav_ros.pilot.readings import Odometry

FASTEST, FASTEST_TURN, STAMP_SLACK_S = 3.0, 6.0, 0.1
"""In m/s and rad/s, the most that a profile allows. A pose that changes faster was reset, not driven."""
ZERO, NEAR = Odometry(0.0, 0.0, 0.0), 0.1
LEASH = 0.1
TURN = math.radians(15)


class Unbroken:
    """Joins odometry across its resets, in the frame of its first pose."""

    def __init__(self) -> None:
        self.pose: Odometry | None = None
        self._last, self._changed = ZERO, 0.0

    def add(self, time: float, raw: Odometry | None) -> Odometry | None:
        if raw is None or not math.isfinite(raw.x + raw.y + raw.yaw) or (self.pose and raw == self._last):
            return self.pose
        if self.pose is None:
            self.pose = raw
        elif not self._was_reset(raw, max(time - self._changed, 0) + STAMP_SLACK_S):
            x, y = self.pose.to_world(self._last.to_base(np.array([raw.x, raw.y]))).tolist()
            self.pose = Odometry(x, y, self.pose.yaw + math.remainder(raw.yaw - self._last.yaw, math.tau))
        self._last, self._changed = raw, time
        return self.pose

    def _was_reset(self, raw: Odometry, seconds: float) -> bool:
        """A driver takes a while to restart, so any leap to the origin counts, however slow."""
        distance, angle = raw.apart(self._last)
        to_origin = max(raw.apart(ZERO)) < NEAR and max(distance, angle) > 3 * NEAR
        return to_origin or distance > FASTEST * seconds or angle > FASTEST_TURN * seconds


class Odometer:
    """Measures the path of a point that is dragged on a short leash, which noise does not pull tight."""

    def __init__(self, start: Odometry) -> None:
        self._point, self._heading = complex(start.x, start.y), start.yaw
        self._dragged = self.distance = 0.0
        self.lefts = self.rights = 0

    def add(self, pose: Odometry) -> None:
        """Takes `Unbroken` poses, whose yaw does not wrap."""
        leash = complex(pose.x, pose.y) - self._point
        if (pull := abs(leash) - LEASH) > 0:
            self._point, self._dragged = self._point + leash / abs(leash) * pull, self._dragged + pull
        self.distance = self._dragged + min(abs(leash), LEASH)
        turns = math.trunc((pose.yaw - self._heading) / TURN * (1 + 1e-9))
        self._heading += turns * TURN
        self.lefts, self.rights = self.lefts + max(turns, 0), self.rights + max(-turns, 0)
