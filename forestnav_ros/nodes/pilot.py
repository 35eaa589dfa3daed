"""Everything that is seen and felt in; a velocity and a decision with its reason out."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from std_srvs.srv import SetBool

from forestnav_ros import messages, topics
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.nodes.stop_input import hear_emergency_stop
from forestnav_ros.outgoing import Health
from forestnav_ros.pilot.pilot import Pilot
from forestnav_ros.pilot.readings import (
    Command,
    Decision,
    EmergencyStop,
    Goal,
    Hazards,
    Joystick,
    SpeedLimit,
    State,
    TerrainCost,
)
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.road.ground import Patch
from forestnav_ros.steering.actions import Action
from forestnav_ros.topics import Topic

WATCHDOG_S, REPEAT_AFTER_S = 0.025, 0.045


class PilotNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("pilot", **options)
        self._settings = settings = self.declare_settings(PilotSettings)
        self._pilot = Pilot(self.robot, settings)
        self._last, self._decided = self._pilot.decide(self.now()), -math.inf

        velocity = topics.PREVIEW_VEL if settings.preview else topics.CMD_VEL
        if settings.velocity_stamped:
            velocity = replace(velocity, type="geometry_msgs/TwistStamped")
        self._velocity = self.publisher(velocity) if self.robot.platform == "driven" else None
        self._decision, self._grid = self.publisher(topics.DECISION), self.publisher(topics.GROUND_GRID)

        feed = self._pilot.feed
        self.hear(topics.ODOMETRY, messages.read_odometry, feed)
        self.hear(topics.IMU, messages.read_imu, feed)
        self.hear(topics.GOAL, self._read_goal, feed)
        self.hear(topics.SPEED_LIMIT, lambda limit: SpeedLimit(limit.speed_limit, limit.percentage), feed)
        self._lay(topics.TERRAIN_COST, TerrainCost)
        self._lay(topics.HAZARD, Hazards)
        self.hear(topics.JOY, lambda joy: Joystick(tuple(joy.axes), tuple(joy.buttons)), feed)
        if settings.nav2:
            self.hear(topics.NAV2_VEL, lambda twist: Command(twist.linear.x, twist.angular.z), feed)
        hear_emergency_stop(self, self._on_stop)
        self.hear_transforms(feed)
        # Of the messages that wait together, these are then taken last, so a frame is decided on all the others.
        self._see(topics.STEERING, convert.read_classification)
        self._see(topics.ROAD_BRANCHES, convert.read_branches)
        self._see(topics.GROUND_SEEN, convert.read_grid)
        self.create_service(SetBool, "~/arm", self._on_arm)
        self.every(WATCHDOG_S, self._watch)
        self.every(1.0, self._show_grid)

    def _see(self, topic: Topic, read: Callable[[Any], object]) -> None:
        """Decides as soon as every part has answered a new frame."""

        def on_message(message: Any) -> None:
            before = self._pilot.inputs.frame_stamp
            self._pilot.feed(read(message), self.now(), messages.stamp_of(message))
            if self._pilot.inputs.frame_stamp != before:
                self._decide()

        self.subscribe(topic, on_message)

    def _lay(self, topic: Topic, kind: Callable[[Patch], object]) -> None:
        def on_grid(message: Any) -> None:
            self._pilot.feed(kind(convert.read_grid(message)), self.now(), messages.stamp_of(message))

        self.subscribe(topic, on_grid)

    def _read_goal(self, message: Any) -> Goal:
        if messages.frame_of(message) not in ("", self.robot.frames.base):
            self.get_logger().error(f"a goal must be in {self.robot.frames.base}", throttle_duration_sec=5)
            return Goal(math.nan, math.nan)
        return messages.read_goal(message)

    def _on_stop(self, message: Any) -> None:
        self._pilot.feed(EmergencyStop(message.data), self.now())
        self._decide()

    def _on_arm(self, request: Any, response: Any) -> Any:
        self._pilot.disarm()
        refusal = self._pilot.arm() if request.data else None
        response.success, response.message = not refusal, refusal or ("armed" if request.data else "disarmed")
        self._decide()
        return response

    def _watch(self) -> None:
        """Stops the rover as soon as an input goes stale, and keeps commands coming between slow frames."""
        now, moving = self.now(), self._last.speed or self._last.turn_rate
        manual = self._last.state is State.MANUAL
        if not 0 <= now - self._decided < REPEAT_AFTER_S or (moving and not manual and self._pilot.inputs.problem(now)):
            self._decide()

    def _decide(self) -> None:
        self._decided = self.now()
        decision = self._pilot.decide(self._decided)
        if self.now() - self._decided > self._settings.timeout:  # The process was frozen meanwhile.
            decision = self._pilot.decide(self.now())
        self._publish(decision)

    def _publish(self, decision: Decision) -> None:
        header = convert.header(self.now(), self.robot.frames.base)
        if self._velocity:
            twist = Twist()
            twist.linear.x, twist.angular.z = float(decision.speed), float(decision.turn_rate)
            self._velocity.publish(
                TwistStamped(header=header, twist=twist) if self._settings.velocity_stamped else twist
            )
        self._decision.publish(convert.decision(decision, header, self._pilot.inputs.frame_stamp))
        before, self._last = self._last, decision
        if convert.decision_health(before)[0] != convert.decision_health(decision)[0]:
            self.report_health()

    def _show_grid(self) -> None:
        if (pose := self._pilot.inputs.odometry.value) and self._grid.get_subscription_count():
            patch, frames = self._pilot.grid.as_patch(), self.robot.frames
            message = convert.grid(patch, convert.header(self.now(), frames.odom))
            if self._settings.grid_in_base:
                x, y = pose.to_base(np.array(patch.origin))
                message.header.frame_id, message.info.origin = frames.base, convert.pose(x, y, -pose.yaw)
            self._grid.publish(message)

    def health(self) -> Health:
        return convert.decision_health(self._last)

    def close(self) -> None:
        self._publish(Decision(State.DISARMED, Action.STOP, "the pilot has shut down"))


NODE = PilotNode


def main() -> int:
    return run_nodes(NODE)
