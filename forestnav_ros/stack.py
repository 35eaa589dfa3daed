"""The whole stack in one loop, for the drivers that have no topics between its parts."""

from collections.abc import Callable
from dataclasses import dataclass

from forestnav_ros.contour.adviser import Advice
from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.pilot import Pilot
from forestnav_ros.pilot.readings import Decision, Hazards, RoadLines, TerrainCost
from forestnav_ros.road.extractor import Road
from forestnav_ros.road.ground import see_ground
from forestnav_ros.robot import Robot
from forestnav_ros.route.manager import WaypointManager
from forestnav_ros.route.readings import Fix, FusedFix, FusedHeading
from forestnav_ros.route.route import Route
from forestnav_ros.steering.classifier import Steering
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.terrain.felt import Felt
from forestnav_ros.terrain.sight.sight import Seen
from forestnav_ros.vision.body import Body, Imu
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.health import CameraHealth
from forestnav_ros.vision.pixels import Array, Picture, halved, size_of
from forestnav_ros.vision.transforms import Transform


@dataclass(frozen=True)
class Result:
    steering: Steering
    road: Road
    decision: Decision
    terrain: Seen | None = None
    """Of the last frame that terrain by sight looked at, which may be a little before this one."""
    contour: Advice | None = None
    """Of the last depth image."""


@dataclass(frozen=True)
class Glance:
    """What the networks make of one picture. It depends on nothing else, so it can be worked out ahead."""

    steering: Steering
    logits: tuple[Array, Array]
    small: Picture


class Stack:
    def __init__(
        self,
        robot: Robot,
        parameters: Parameters,
        lap: Callable[[str], None] = lambda stage: None,
        route: Route | None = None,
    ) -> None:
        """`lap` is called as each stage ends, for a driver that wants to time them."""
        self.classify, self.extract = parameters.steering_classifier.load(), parameters.road_centre.load()
        widths, heights = zip(self.classify.network.size, *self.extract.sizes, strict=True)
        self._largest_input = max(widths), max(heights)
        self.manager = WaypointManager(robot, parameters.waypoint_manager, route) if route else None
        if route:
            parameters = parameters.changed({"pilot.needs_goal": True})
        self.body, self.pilot = Body(robot), Pilot(robot, parameters.pilot)
        self.feel = parameters.terrain_feel.load(robot)
        self.felt: Felt | None = None
        self.sight = parameters.terrain_sight.load(robot)
        self._terrain: Seen | None = None
        self.contour = parameters.contour.load(robot)
        self._advice: Advice | None = None
        self._frame_id = ""
        self._health, self._lap = CameraHealth(), lap

    def feed(self, reading: object, now: float) -> None:
        """Any reading but a frame."""
        if isinstance(reading, Depth):
            return self._see_depth(reading, now)
        if self.contour:
            self.contour.feed(reading, now)
        if felt := self.feel.feed(reading, now):
            self.felt = felt
        if self.sight:
            self.sight.feed(reading, now)
            self.sight.feed(felt, now)
        if isinstance(reading, Lens | Transform | Imu):
            self.body.feed(reading, now)
        if self.manager:
            self.manager.feed(reading, now)
        if not isinstance(reading, Lens | Fix | FusedFix | FusedHeading | WheelJoints):
            self.pilot.feed(reading, now)

    def _see_depth(self, depth: Depth, stamp: float) -> None:
        if self.sight and (depth.lens is None or depth.frame_id == self._frame_id):  # It needs the colour frame's view.
            self.sight.feed(depth, stamp)
        if self.contour:
            self._advice = self.contour.look(depth, stamp)
            self.pilot.feed(Hazards(self._advice.patch), stamp)
            self._lap("contour")

    def guide(self, now: float) -> None:
        """Gives the pilot the route's goal, if there is one."""
        if self.manager and (goal := self.manager.goal(now)):
            self.pilot.feed(goal, now)
            if self.contour:
                self.contour.feed(goal, now)

    def glance(self, picture: Picture) -> Glance:
        picture = halved(picture, self._largest_input)
        small = halved(picture, self.classify.network.size)
        return Glance(self.classify(small), self.extract.logits(picture), small)

    def step(self, picture: Picture, stamp: float, frame_id: str = "", glance: Glance | None = None) -> Result:
        glance = glance or self.glance(picture)
        self._frame_id, steering = frame_id, glance.steering
        self.pilot.feed(self._health.check(glance.small, stamp) or steering, stamp)
        self._lap("camera health")

        camera = self.body.camera(frame_id, size_of(picture))
        road = self.extract(picture, camera, glance.logits)
        self.pilot.feed(RoadLines([branch.line for branch in road.branches]), stamp)
        self._lap("road centre")

        self.pilot.feed(see_ground(road.free, camera), stamp)
        self._lap("ground grid")

        self.guide(stamp)
        decision = self.pilot.decide(stamp)
        self._lap("pilot")

        if self.sight and self.sight.is_placed(stamp):
            if seen := self.sight.look(picture, road.free, camera, stamp):
                self.pilot.feed(TerrainCost(seen.patch), stamp)
                self._terrain = seen
            self._lap("terrain by sight")
        else:
            self._terrain = None
        return Result(steering, road, decision, self._terrain, self._advice)
