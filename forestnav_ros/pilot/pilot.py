"""The pilot. Its order is: stop, manual override, avoid, follow the road, head for the goal."""

import math
from dataclasses import replace

import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.pilot.belief import Belief
from forestnav_ros.pilot.driving import Driving
from forestnav_ros.pilot.escort import Escort
from forestnav_ros.pilot.inputs import Inputs
from forestnav_ros.pilot.memory import Memory
from forestnav_ros.pilot.pushing import Pushing
from forestnav_ros.pilot.readings import (
    Decision,
    EmergencyStop,
    Hazards,
    Joystick,
    Odometry,
    State,
    TerrainCost,
)
from forestnav_ros.pilot.safety import EMERGENCY_STOP, Safety
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.pilot.surroundings import Surroundings
from forestnav_ros.pilot.turns import BoxedIn, Turns
from forestnav_ros.pilot.velocity import from_joystick, within_limits
from forestnav_ros.road.ground import Patch
from forestnav_ros.robot import Robot
from forestnav_ros.steering.actions import Action
from forestnav_ros.steering.classifier import Steering
from forestnav_ros.vision.body import Body, Imu
from forestnav_ros.vision.transforms import Transform

FIRST_STEP_S = 0.05
TOLD_TO_STAND = "the route is done, paused or stopped: see the waypoint manager"


class Pilot:
    """`feed` it each reading, and `decide` after each frame and at least 20 times a second."""

    def __init__(self, robot: Robot, settings: PilotSettings) -> None:
        self._robot, self._settings = robot, settings
        self.inputs = Inputs(settings)
        self._memory = Memory(self.inputs, robot.footprint)
        self.grid = self._memory.grid
        self._safety, self._body, self._turns = Safety(robot, settings), Body(robot), Turns()
        self._pushing, self._driving = Pushing(robot, settings), Driving(robot, settings, self._turns)
        self._belief, self._escort = Belief(settings.smoothing), Escort(robot, settings, self._turns)
        self._deadman, self._buttons = False, Joystick((), (1,) * 64)
        self._frame_stamp: float | None = None
        self._last, self._last_time = Decision(State.DISARMED, Action.STOP, ""), -math.inf

    def feed(self, reading: object, now: float, stamp: float | None = None) -> None:
        """What was seen in a frame also has the frame's `stamp`, if that is not `now`."""
        time = now if stamp is None else stamp
        if isinstance(reading, EmergencyStop):
            self._safety.watch_stop(reading.pressed)
        elif isinstance(reading, Transform):
            self._body.feed(reading, time)
        elif isinstance(reading, TerrainCost):
            self._memory.add_cost(reading.patch, time)
        elif self.inputs.put(reading, time, now):
            match reading:
                case Steering():
                    self._belief.add(reading, time)
                case Patch():
                    self._memory.add_ground(reading, time)
                case Hazards(patch):
                    self._memory.add_hazards(patch, time)
                case Odometry():
                    self._memory.move(reading, time)
                case Imu():
                    self._body.feed(reading, time)
                    self._safety.watch_tilt(self._body.tilt)
        if isinstance(reading, Joystick):
            self._press(reading)

    def arm(self) -> str | None:
        """Returns why not, if it is refused."""
        if self._safety.fault:
            self.grid.clear()  # Whoever arms it may have carried it elsewhere.
        if not self._deadman:
            self.inputs.joystick.time = None  # Arming again is how to go on without a gamepad that has been put away.
        return self._safety.arm()

    def disarm(self) -> None:
        self._safety.disarm()

    def decide(self, now: float) -> Decision:
        self._memory.catch_up()
        manual = self._deadman and self._robot.platform == "driven"
        hold = self.inputs.joystick.problem(now) if manual else self._hold(now)
        self._safety.watch_hold(hold, now)
        if manual and not hold and self._safety.fault != EMERGENCY_STOP:
            decision = self._obey(now)
        elif not self._safety.armed:
            decision = self._stopped()
        elif hold:
            decision = Decision(State.HOLD, Action.STOP, hold)
        else:
            decision = self._steer(now)
        if decision.action in (Action.STOP, Action.FAULT) or decision.state is State.MANUAL:
            self._forget(decision.state is State.HOLD)
        if self._safety.fault and not self._safety.drives_motors:
            self.arm()
        self._last, self._last_time = decision, now
        return decision

    def _hold(self, now: float) -> str | None:
        hold, patch = self.inputs.problem(now), self.inputs.ground.value
        if not hold and patch and self._robot.platform == "driven" and not self._sees_ahead(patch):
            return "the camera sees no ground ahead: check its height, pitch and yaw"
        return hold

    def _sees_ahead(self, patch: Patch) -> bool:
        (x, y), footprint = patch.seen.T, self._robot.footprint
        return bool(((x > footprint.length / 2) & (np.abs(y) < footprint.width / 2 + patch.resolution)).any())

    def _stopped(self) -> Decision:
        if self._safety.fault:
            return Decision(State.FAULT, Action.FAULT, self._safety.fault)
        return Decision(State.DISARMED, Action.STOP, "not armed: call pilot/arm or press the arm button")

    def _obey(self, now: float) -> Decision:
        step = clamp(now - self._last_time, 0, self._settings.timeout)
        wanted = from_joystick(self._buttons, self._robot.limits, self._settings)
        return within_limits(wanted, self._last, step, self._robot.limits, None)

    def _steer(self, now: float) -> Decision:
        """Runs on the frames' own stamps, so that a decision does not depend on when its inputs arrived."""
        stamp, last_stamp = self.inputs.frame_stamp, self._frame_stamp
        assert stamp is not None
        if stamp == last_stamp and not (self._last.state is State.NAV2 and self.inputs.command.is_stale(now)):
            return self._last
        self._frame_stamp = stamp
        if not self._belief.confidence and isinstance(self.inputs.steering.value, Steering):
            self._belief.add(self.inputs.steering.value, stamp)
        step = FIRST_STEP_S if last_stamp is None else clamp(stamp - last_stamp, 0, self._settings.timeout)
        if (goal := self.inputs.goal.value) and goal.distance <= self._settings.arrival:
            return Decision(State.HEAD_FOR_GOAL, Action.STOP, "at the goal" if goal.distance else TOLD_TO_STAND)
        around = self._memory.surroundings(self._belief, now)
        if self._robot.platform == "pushed":
            decision = self._pushing.decide(around, stamp)
            if decision.action is Action.LIFT:
                self.grid.clear()
            return decision

        if around.pose:
            self._safety.watch_progress(around.pose, self._last.speed, self._last.turn_rate, step)
        try:
            wanted = self._obey_nav2(around, step, now) if self._settings.nav2 else self._driving.decide(around, step)
        except BoxedIn as boxed_in:
            self._safety.trip(f"stuck: {boxed_in}")
        if not self._safety.armed:
            return self._stopped()
        last = self._last if self._last.speed >= 0 or around.may_reverse else replace(self._last, speed=0.0)
        if wanted.action is Action.STOP:
            return wanted
        return within_limits(wanted, last, step, self._robot.limits, self.inputs.speed_limit.value)

    def _obey_nav2(self, around: Surroundings, step: float, now: float) -> Decision:
        command = self.inputs.command
        return self._escort.decide(None if command.is_stale(now) else command.value, around, step)

    def _forget(self, held: bool) -> None:
        """After a stop, nothing of the last turn carries over, except that a hold does not excuse turning for ever."""
        if not held:
            self._turns.clear()
        if self._frame_stamp is not None or self._belief.confidence:
            self._belief, self._driving = (
                Belief(self._settings.smoothing),
                Driving(self._robot, self._settings, self._turns),
            )
        self._frame_stamp, self._escort = None, Escort(self._robot, self._settings, self._turns)
        self._pushing.interrupt()

    def _press(self, joystick: Joystick) -> None:
        """A button that is already down when the pilot starts arms nothing."""
        settings, before, self._buttons = self._settings, self._buttons, joystick
        self._deadman = joystick.pressed(settings.deadman_button)
        if joystick.pressed(settings.disarm_button):
            self.disarm()
        elif joystick.pressed(settings.arm_button) and not before.pressed(settings.arm_button):
            self.arm()
