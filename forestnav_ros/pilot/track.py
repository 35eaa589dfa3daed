"""Where the rover has just been."""

from collections import deque

from forestnav_ros.pilot.readings import Odometry

CRUMB_SPACING = 0.02
TRAIL_LENGTH = 1.0
TRAIL_AGE_S = 30.0
STEP_BACK = 0.1
ON_TRAIL = 0.03
JUMP = 1.0


class Track:
    def __init__(self) -> None:
        self._poses: deque[tuple[float, Odometry]] = deque(maxlen=50)
        self._crumbs: deque[tuple[float, float, float]] = deque(maxlen=round(TRAIL_LENGTH / CRUMB_SPACING))

    def jumps_to(self, pose: Odometry) -> bool:
        """As when a motor driver restarts its odometry."""
        return bool(self._poses) and max(pose.apart(self._poses[-1][1])) > JUMP

    def add(self, pose: Odometry, now: float) -> None:
        self._poses.append((now, pose))
        if self._crumbs:
            along, aside = pose.offset_of(*self._crumbs[-1][1:])
            if along > 0:
                self._crumbs.pop()  # Backing up uses the trail up, so it cannot be extended in reverse.
            if along > -CRUMB_SPACING and abs(aside) < JUMP:
                return
        self._crumbs.append((now, pose.x, pose.y))

    def pose_at(self, time: float) -> Odometry:
        """The one heard nearest to then."""
        return min(reversed(self._poses), key=lambda heard: abs(heard[0] - time))[1]

    def may_reverse(self, now: float) -> bool:
        """Whether the next step straight back is over ground that the rover has just driven."""
        places = (
            self._poses[-1][1].offset_of(x, y) for time, x, y in reversed(self._crumbs) if 0 <= now - time < TRAIL_AGE_S
        )
        return any(-3 * STEP_BACK < along < -STEP_BACK and abs(aside) < ON_TRAIL for along, aside in places)
