"""The waypoint manager: follows a route, and gives the pilot its goal."""

import cmath
import hashlib

import numpy as np

from forestnav_ros.pilot.readings import Goal
from forestnav_ros.robot import Robot
from forestnav_ros.route.checks import apart, points_to_follow, too_far
from forestnav_ros.route.course import Course
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.legs import HOME, Leg, legs_through, planned_legs
from forestnav_ros.route.locator import Locator
from forestnav_ros.route.progress import Progress, Stage
from forestnav_ros.route.readings import Pose
from forestnav_ros.route.route import Point, Route
from forestnav_ros.route.saved import Saved
from forestnav_ros.route.settings import RouteSettings
from forestnav_ros.route.trail import Trail

AT_THE_START = 5.0
HEADING_SEARCH = 15.0
WELL_OUTSIDE = 1.5
NEAREST_GOAL = 0.5
"""The pilot takes a nearer goal for an order to stand."""
NOT_STARTED = "the route has not started"


class WaypointManager:
    """`feed` it each reading, and ask for its `goal` at least once a second. Commands return why not, if refused."""

    def __init__(self, robot: Robot, settings: RouteSettings, route: Route) -> None:
        planned = all(point.planned for point in route.points)
        self._settings = settings.for_planned_route() if planned else settings
        self._first, self._points = points_to_follow(route, settings.track, settings.join_tracks, settings.longest_leg)
        degrees = np.array([(point.lat, point.lon) for point in self._points], float)
        self._digest = hashlib.sha256(degrees.tobytes() + bytes([settings.round_trip])).hexdigest()[:16]
        self.frame = LocalFrame(self._points[0].lat, self._points[0].lon)
        east, north = self.frame.to_metres(*degrees.T)
        cut = planned_legs if planned else legs_through
        self._legs = cut((east + 1j * north).tolist(), range(self._first, self._first + len(degrees)))
        self.locator = Locator(robot, settings, self.frame)
        self.pose: Pose | None = None
        self._course: Course | None = None
        self._saved: Saved | None = None
        self._trail, self._place = Trail([0j]), 0j
        self._stage, self._reason, self._paused = Stage.WAITING, "waiting for a GPS fix", ""
        self._returning = self._resumed = self._saved_is_old = False
        self._driven = self._searched = self._time = self._odometer = 0.0
        self._jumps = 0

    def feed(self, reading: object, now: float) -> None:
        """Readings that say nothing of the rover's place are ignored."""
        self.locator.feed(reading, now)

    def goal(self, now: float, held_up: bool = False) -> Goal | None:
        """None until the route can start, or when nothing gives a position. Goal(0, 0) is an order to stand.

        Time for which the rover is `held_up` does not count as trying to reach a point.
        """
        self.pose = pose = self.locator.pose(now)
        if reason := self._why_not_start(pose):
            self._stage, self._reason = Stage.WAITING, reason
            return None
        assert pose
        course = self._keep_up(pose, held_up)
        aim = course.aim(pose.position)
        if standing := self._why_stand(course, pose):
            self._stage, self._reason = standing
            return Goal(0.0, 0.0, 0.0 if self._stage in (Stage.PAUSED, Stage.FINISHED) else pose.sigma)
        if pose.yaw is None:
            self._stage, self._reason = Stage.FINDING_HEADING, "driving straight on to find the heading"
            return Goal(self._settings.look_ahead, 0.0, pose.sigma)
        self._stage = Stage.RETURNING if self._returning else Stage.FOLLOWING
        self._reason = "turning back from the corridor's edge" if course.turning_back else ""
        distance, direction = cmath.polar(aim - pose.position)
        ahead = cmath.rect(max(distance, NEAREST_GOAL), direction - pose.yaw)
        return Goal(ahead.real, ahead.imag, pose.sigma)

    @property
    def done(self) -> bool:
        return bool(self._course and self._course.done)

    @property
    def position(self) -> tuple[float, float] | None:
        """Latitude and longitude, as of the last `goal`."""
        if not self.pose:
            return None
        lat, lon = self.frame.to_degrees(self.pose.position.real, self.pose.position.imag)
        return float(lat), float(lon)

    @property
    def progress(self) -> Progress:
        """As of the last `goal`."""
        if not (course := self._course):
            length = sum(leg.length for leg in self._legs) * (1 + self._settings.round_trip)
            return Progress(self._stage, self._reason, self._first, length)
        reason = self._reason or f"heading for {self._name(course.target)}"
        left = course.metres_left(self._place)
        return Progress(self._stage, reason, course.target, left, course.offset, tuple(course.missed))

    def way_ahead(self, most: int) -> list[complex]:
        """The next places on the route, in the base frame."""
        if not (self._course and self.pose) or self.pose.yaw is None:
            return []
        turn = cmath.rect(1, -self.pose.yaw)
        return [(place - self.pose.position) * turn for place in self._course.places_ahead(most)]

    def pause(self, reason: str = "paused") -> None:
        self._paused = f"{reason}: call resume to go on"

    def give_up(self, reason: str, may_skip: bool) -> None:
        """Whatever drives the rover can get no further. It stops, unless it may skip a point that is near."""
        if self._course:
            self._course.give_up(self._place, reason, may_skip)

    def resume(self) -> None:
        """Also goes on after a stop, straight from where the rover is."""
        self._paused, self._searched = "", 0.0
        if self._course and self._stage is Stage.STOPPED:
            self._course.rejoin(self._place)

    def skip(self) -> str | None:
        if not self._course or self.done:
            return "the route is finished" if self.done else NOT_STARTED
        self._course.skip(self._place)
        return None

    def return_home(self) -> str | None:
        """Back along the way that the rover came, which is known to be passable."""
        if not self._course:
            return NOT_STARTED
        if not self._returning:
            missed, self._returning = self._course.missed, True
            self._course = Course(self._course_legs(), self._settings)
            self._course.missed = missed
        self._course.rejoin(self._place)
        self.resume()
        return None

    def restart(self) -> None:
        """From the first point, with home where the rover is now."""
        self._course, self._saved, self._paused = None, None, ""

    def save(self) -> Saved | None:
        """None until the route has started."""
        if not (course := self._course):
            return None
        return Saved(
            route=self._digest,
            leg=course.number,
            along=course.along,
            place=(self._place.real, self._place.imag),
            trail=[(crumb.real, crumb.imag) for crumb in self._trail.crumbs],
            missed=course.missed,
            returning=self._returning,
            paused=bool(self._paused),
            finished=course.done,
        )

    def restore(self, saved: Saved, wall_time: float) -> None:
        """Call it before the first fix. It takes effect there, where it shows whether the rover has been moved."""
        if saved.route == self._digest and not saved.finished:
            self._saved, self._saved_is_old = saved, abs(wall_time - saved.time) > self._settings.resume_within

    def _name(self, index: int) -> str:
        return "home" if index == HOME else self._points[index - self._first].label(index)

    def _why_not_start(self, pose: Pose | None) -> str | None:
        if pose and self._course:
            return None
        longest, fix = self._settings.longest_leg, self.locator.last_fix
        known = [0j, *([complex(*self._saved.place)] if self._saved else [])]
        if pose and min(abs(pose.position - place) for place in known) <= longest:
            return self._why_unsure(pose)
        if fix and not self._course and apart(rover := Point(fix.lat, fix.lon), self._points[0]) > longest:
            return too_far(self._points[0], self._first, rover, "the rover")
        return "waiting for a GPS fix"

    def _why_unsure(self, pose: Pose) -> str | None:
        return "the position is too uncertain for the corridor" if 2 * pose.sigma > self._settings.corridor else None

    def _why_stand(self, course: Course, pose: Pose) -> tuple[Stage, str] | None:
        if course.done:
            end = "home again" if self._returning or self._settings.round_trip else "at the end of the route"
            return Stage.FINISHED, end + (f"; points missed: {len(course.missed)}" if course.missed else "")
        if self._paused:
            return Stage.PAUSED, self._paused
        if reason := self._why_unsure(pose):
            return Stage.WAITING, reason
        if course.offset > WELL_OUTSIDE * self._settings.corridor:
            return Stage.STOPPED, "outside the route's corridor: bring the rover back, or call resume or return_home"
        if course.is_lost:
            lost = f"no way found to {self._name(course.target)}" + (f" ({course.failure})" if course.failure else "")
            return Stage.STOPPED, f"{lost}: call resume, skip or return_home"
        if pose.yaw is None and not self.locator.own.has_odometry(self.locator.time):
            return Stage.WAITING, "waiting for odometry or a compass, to know the heading"
        if pose.yaw is None and self._searched > HEADING_SEARCH:
            return Stage.STOPPED, f"no heading after {HEADING_SEARCH:g} m: check the GPS and the wheels, then resume"
        return None

    def _keep_up(self, pose: Pose, held_up: bool) -> Course:
        """Moves the course and the trail on to `pose`."""
        own = self.locator.own
        if own.jumps != self._jumps and self._driven < AT_THE_START and not (self._resumed or self._returning):
            self._course = None  # The first fixes were wrong, and so was home.
        course = self._course or self._start(pose)
        metres, seconds = self.locator.driven - self._odometer, self.locator.time - self._time
        self._searched = self._searched + metres if pose.yaw is None else 0.0
        self._driven += metres
        self._jumps, self._time, self._odometer = own.jumps, self.locator.time, self.locator.driven
        self._place = pose.position
        if not self._why_unsure(pose):
            if not self._returning:
                self._trail.add(pose.position)
            if not (self._paused or held_up):
                course.advance(pose.position, metres, seconds)
        return course

    def _start(self, pose: Pose) -> Course:
        place, saved, corridor = pose.position, self._saved, self._settings.corridor
        self._time, self._odometer = self.locator.time, self.locator.driven
        self._saved, self._driven, self._searched = None, 0.0, 0.0
        if saved:
            moved = abs(place - complex(*saved.place)) > corridor
            doubt = "the rover has been moved" if moved else "the saved progress is old" if self._saved_is_old else ""
            if not (doubt and abs(place - complex(*saved.trail[0])) < corridor):
                return self._carry_on(saved, place, doubt)
        # A rover that is set down at the first point takes that for home, which is surer than one drifting fix.
        at_start = self._legs and abs(place) < min(self._settings.arrival + 3 * pose.sigma, AT_THE_START)
        self._trail, self._returning, self._resumed = Trail([0j if at_start else place]), False, False
        self._course = Course(self._course_legs(), self._settings)
        return self._course

    def _carry_on(self, saved: Saved, place: complex, doubt: str) -> Course:
        self._trail = Trail(complex(*crumb) for crumb in saved.trail)
        self._returning, self._resumed = saved.returning, True
        legs = self._course_legs()
        self._course = Course(legs, self._settings, min(saved.leg, len(legs) - 1), saved.along)
        self._course.missed = list(saved.missed)
        self._course.rejoin(place)
        if doubt:
            self._paused = f"{doubt}: call resume to go on to {self._name(self._course.target)}, or restart"
        elif saved.paused:
            self.pause()
        return self._course

    def _course_legs(self) -> list[Leg]:
        if self._returning:
            return self._trail.legs_home()
        home = self._trail.home
        out = [*([Leg([home, 0j], [HOME, self._first])] if home or not self._legs else []), *self._legs]
        return [*out, *(leg.reversed() for leg in reversed(out))] if self._settings.round_trip else out
