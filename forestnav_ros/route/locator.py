"""Where the rover is: robot_localization's pose while that is heard, and our own estimate otherwise."""

import cmath
import math

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.route.estimator import Estimator
from forestnav_ros.route.geo import LocalFrame, metres_apart
from forestnav_ros.route.heading import Heading
from forestnav_ros.route.readings import Fix, FusedFix, FusedHeading, Pose
from forestnav_ros.route.settings import CompassSettings
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.transforms import Transform

LONGEST_TICK_S = 5.0
FUSED_SILENT_S = 1.0
ASTRAY = 10.0
"""Metres from our own estimate, beyond its uncertainty."""
BASELINE = 2.0
STRIDE = 1.0
FLAT_WITHIN = 500_000.0
"""Metres from the route's start. A fix from further away has no place on its plane."""
WORST_SIGMA = 1000.0


class Locator:
    def __init__(self, robot: Robot, settings: CompassSettings, frame: LocalFrame | None) -> None:
        """With no `frame`, the first fix is the origin."""
        self.own = Estimator(Heading(robot, math.radians(settings.declination_deg) if settings.compass else None))
        self.time = 0.0
        """Seconds that only ever go forward, whatever the clock does."""
        self.driven = 0.0
        """Metres, by the wheels, or without them by the pose."""
        self._odometer, self._stride = 0.0, 0j
        self.last_fix: Fix | None = None
        self._frame, self._now = frame, math.nan
        self._fused, self._fused_time = Pose(0j, None, 0.0), -math.inf
        self._map, self._map_time = FusedHeading(0, 0, 0), -math.inf
        self._map_turn, self._fused_is_astray = 0.0, False
        self._anchor: tuple[complex, complex] | None = None

    @property
    def is_fused(self) -> bool:
        return self._hears_fused and not self._fused_is_astray

    @property
    def _hears_fused(self) -> bool:
        return self.time - min(self._fused_time, self._map_time) < FUSED_SILENT_S

    def feed(self, reading: object, now: float) -> None:
        match reading:
            case Imu():
                self.own.heading.add_imu(reading, self._tick(now))
            case Odometry():
                self.own.add_odometry(reading, self._tick(now))
            case Fix() if (place := self._place(reading)) is not None:
                self.own.add_fix(place, reading.sigma, self._tick(now))
            case FusedFix(fix) if (place := self._place(fix)) is not None:
                self._fused, self._fused_time = Pose(place, None, fix.sigma), self._tick(now)
                self._align(place)
            case FusedHeading(x, y, yaw) if math.isfinite(x + y + yaw):
                self._map, self._map_time = reading, self._tick(now)
            case Transform():
                self.own.heading.mounts.feed(reading, now)

    def pose(self, now: float) -> Pose | None:
        pose = self.own.pose(self._tick(now))
        if pose and self.time - self.own.fix_time < LONGEST_TICK_S:  # A filter that is wrong is still sure of itself.
            self._fused_is_astray = abs(self._fused.position - pose.position) > ASTRAY + 3 * pose.sigma
        if self.is_fused:
            pose = Pose(self._fused.position, self._map.yaw + self._map_turn, self._fused.sigma)
        self.driven, self._odometer = self.driven + self.own.driven - self._odometer, self.own.driven
        if pose and abs(pose.position - self._stride) > STRIDE:
            self.driven += 0.0 if self.own.has_odometry(self.time) else STRIDE
            self._stride = pose.position
        return pose

    def _tick(self, now: float) -> float:
        """Readings may come a little out of order. A long step either way is the clock being set."""
        step = now - self._now
        if not -LONGEST_TICK_S < step <= 0:
            self.time += min(step, LONGEST_TICK_S) if step > 0 else 0.0
            self._now = now
        return self.time

    def _place(self, fix: Fix) -> complex | None:
        if not fix.valid or fix.sigma > WORST_SIGMA:
            return None
        self.last_fix, self._frame = fix, self._frame or LocalFrame(fix.lat, fix.lon)
        if metres_apart(fix.lat, fix.lon, self._frame.lat, self._frame.lon) > FLAT_WITHIN:
            return None
        return complex(*self._frame.to_metres(fix.lat, fix.lon))

    def _align(self, place: complex) -> None:
        """The same motion, seen on the earth and in the map frame, shows how that frame is turned."""
        if not self._hears_fused:
            self._anchor = None
            return
        in_map = complex(self._map.x, self._map.y)
        self._anchor = self._anchor or (place, in_map)
        moved, moved_in_map = place - self._anchor[0], in_map - self._anchor[1]
        if abs(abs(moved) - abs(moved_in_map)) > BASELINE / 4:  # Its datum has changed.
            self._anchor = None
        elif abs(moved) > BASELINE:
            self._map_turn = cmath.phase(moved / moved_in_map)
