"""The rover's pose from GPS and odometry, with a compass or without one."""

import cmath
import math

from forestnav_ros.bounds import clamp
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.route.heading import Heading
from forestnav_ros.route.kalman import Kalman
from forestnav_ros.route.readings import Pose

COMPASS_VARIANCE = math.radians(5) ** 2
HEADING_FOUND, HEADING_LOST = math.radians(20), math.radians(45)
DISTRUST, MOST_EVIDENCE = 5.0, 10.0
"""Log likelihood ratios against the compass."""
WILD_SIGMAS, WILD_METRES = 4.0, 1.0
JUMP_FIXES, JUMP_S = 4, 4.0
SMALLEST_SIGMA = 0.05
ODOMETRY_SILENT_S = 1.0
FASTEST, LONGEST_STEP = 3.0, 1.0

# How fast variances grow: of the position each second, and of the heading each second, metre or radian.
CARRIED, UNWATCHED = 0.003, 1.0
GYRO_DRIFT, WHEEL_DRIFT, WHEEL_SLIP, COMPASS_WANDER = 2e-4, 1e-3, 0.01, 5e-5


class Estimator:
    """Runs a filter that believes the compass beside one that does not. The fixes decide between them."""

    def __init__(self, heading: Heading) -> None:
        self.heading = heading
        self.fix_time = self._odometry_time = -math.inf
        self.accepted, self.jumps, self.distrusts_compass = 0, 0, False
        self._free: Kalman | None = None
        self._guided: Kalman | None = None
        self._odometry: Odometry | None = None
        self.driven = self._evidence = self._predicted = self._metres = self._radians = 0.0
        self._yaws: tuple[float, float | None] = 0.0, None
        self._scatter = 0.2
        """The share of a fix's variance that is new each time. Receivers differ, so it is learned."""
        self._wild: list[tuple[float, complex]] = []
        self._knows_heading = False

    def has_odometry(self, time: float) -> bool:
        return time - self._odometry_time < ODOMETRY_SILENT_S

    def pose(self, time: float) -> Pose | None:
        if not self._free:
            return None
        if not self._guided and self.heading.by_compass is not None:
            self._guided = Kalman(self._free.position, math.sqrt(self._free.variance), 1 + 0j, COMPASS_VARIANCE)
        if time - self._predicted > 2 or self._metres > 1:
            self._predict(time)
        best, yaw = self._free, self.heading.turned
        watched = self.has_odometry(time) or self.heading.has_compass(time)
        if self._guided and not self.distrusts_compass:
            best, yaw = self._guided, self.heading.by_compass or 0.0
        self._knows_heading = best.heading_sigma < (HEADING_LOST if self._knows_heading else HEADING_FOUND)
        known = watched and self._knows_heading
        return Pose(best.position, yaw + cmath.phase(best.factor) if known else None, math.sqrt(best.variance))

    def add_odometry(self, odometry: Odometry, time: float) -> None:
        if not math.isfinite(odometry.x + odometry.y + odometry.yaw):
            return
        last, self._odometry = self._odometry or odometry, odometry
        seconds, self._odometry_time = min(time - self._odometry_time, ODOMETRY_SILENT_S), time
        turn = math.remainder(odometry.yaw - last.yaw, math.tau)
        step = complex(odometry.x - last.x, odometry.y - last.y) * cmath.rect(1, -last.yaw - turn / 2)
        zeroed = abs(odometry.x) + abs(odometry.y) + abs(odometry.yaw) < 0.02 and abs(step) + abs(turn) > 0.3
        if zeroed or abs(step) > LONGEST_STEP + FASTEST * seconds:  # The motor driver has restarted.
            step, turn = 0j, 0.0
        self.heading.add_wheels(turn, abs(step) + abs(turn) > 1e-4, time)
        before, self._yaws = self._yaws, (self.heading.turned, self.heading.by_compass)
        self.driven += abs(step)
        self._metres, self._radians = self._metres + abs(step), self._radians + abs(turn)
        for kalman, old, new in zip((self._free, self._guided), before, self._yaws, strict=True):
            if kalman and new is not None:
                midway = new if old is None else new - math.remainder(new - old, math.tau) / 2
                kalman.move(step * cmath.rect(1, midway))

    def add_fix(self, fix: complex, sigma: float, time: float) -> None:
        sigma = max(sigma, SMALLEST_SIGMA)
        if not self._free:
            self._free, self._predicted = Kalman(fix, sigma, 0j, 0.5), time
        self._predict(time)
        filters = [kalman for kalman in (self._free, self._guided) if kalman]
        error, variance = min((kalman.surprise(fix) for kalman in filters), key=lambda surprise: abs(surprise[0]))
        gate = WILD_METRES + WILD_SIGMAS * math.sqrt(variance + sigma**2)
        if abs(error) < gate:
            self._correct(filters, fix, sigma)
            self._scatter = clamp(0.9 * self._scatter + 0.1 * (abs(error) ** 2 / 2 - variance) / sigma**2, 0.05, 2)
        elif self._has_jumped(error, gate, time):
            self.jumps += 1
            for kalman in filters:
                kalman.place(fix, sigma)
        else:
            return
        self.accepted, self.fix_time, self._wild = self.accepted + 1, time, []

    def _correct(self, filters: list[Kalman], fix: complex, sigma: float) -> None:
        free, *guided = (kalman.correct(fix, sigma, self._scatter * sigma**2) for kalman in filters)
        if guided:
            self._evidence = clamp(self._evidence + free - guided[0], 0, MOST_EVIDENCE)
            self.distrusts_compass = self._evidence > (0 if self.distrusts_compass else DISTRUST)

    def _has_jumped(self, error: complex, gate: float, time: float) -> bool:
        """Wild fixes that go on agreeing with each other are right, and the estimate is wrong."""
        if self._wild and abs(error - self._wild[-1][1]) > gate:
            self._wild = []
        self._wild.append((time, error))
        return len(self._wild) >= JUMP_FIXES and time - self._wild[0][0] >= JUMP_S

    def _predict(self, time: float) -> None:
        seconds = time - self._predicted
        position = seconds * (CARRIED if self.has_odometry(time) else UNWATCHED)
        turning = WHEEL_DRIFT * self._metres + WHEEL_SLIP * self._radians
        if self.heading.has_gyro(time):
            turning = GYRO_DRIFT * seconds if turning else 0.0
        if self._free:
            self._free.predict(seconds, position, turning)
        if self._guided:
            wander = COMPASS_WANDER * (self._metres + self._radians)
            self._guided.predict(seconds, position, wander if self.heading.has_compass(time) else turning)
        self._predicted, self._metres, self._radians = time, 0.0, 0.0
