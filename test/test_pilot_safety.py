import math

import numpy as np
import pytest
from rover import STEP, Rover, answer

from forestnav_ros.pilot.readings import EmergencyStop, Goal, Joystick, Odometry, RoadLines, SpeedLimit, State
from forestnav_ros.pilot.safety import Safety
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.road.ground import Patch, see_ground
from forestnav_ros.robot import Robot
from forestnav_ros.steering.classifier import Steering
from forestnav_ros.vision.body import Body, Imu
from forestnav_ros.vision.health import Blindness
from forestnav_ros.vision.rotations import from_degrees

NAN, KEYS = math.nan, PilotSettings()


def imu(roll=0.0):
    return Imu("imu", from_degrees(roll, 0, 0), np.zeros(3), np.zeros(3))


def stick(speed=0.0, turn=0.0, button=KEYS.deadman_button):
    return Joystick((turn, speed), tuple(int(number == button) for number in range(16)))


def sending(*readings):
    return {"also": lambda rover: readings}


HEALTHY = sending(imu(), Goal(30, 0), SpeedLimit(0, True))
HOLDS = {
    "frames have stopped": {"silent": ("steering", "road", "ground"), **HEALTHY},
    "steering is stale": {"silent": ("steering",), **HEALTHY},
    "the road centre is stale": {"silent": ("road",), **HEALTHY},
    "free ground is stale": {"silent": ("ground",), **HEALTHY},
    "odometry is stale": {"silent": ("odometry",), **HEALTHY},
    "the IMU is stale": sending(Goal(30, 0)),
    "the lens is covered": {"steering": Blindness.COVERED, **HEALTHY},
    "repeats its frames": {"steering": Blindness.FROZEN, **HEALTHY},
    "too uncertain": sending(imu(), Goal(30, 0, 2.6)),
    "steering is not a valid": {"steering": Steering(np.array([NAN, 0, 0, 1])), **HEALTHY},
    "the road centre is not a valid": sending(imu(), RoadLines([np.array([[1, NAN]])])),
    "odometry is not a valid": sending(imu(), Odometry(math.inf, 0, 0)),
    "the IMU is not a valid": sending(Imu("imu", None, np.zeros(3), np.full(3, NAN))),
    "the goal is not a valid": sending(imu(), Goal(NAN, 0)),
    "the speed limit is not a valid": sending(imu(), SpeedLimit(NAN, True)),
    "sees no ground": sending(imu(), Patch(np.full((4, 4), -1), (0, 0), 0.05)),
}


@pytest.fixture
def rover():
    """In mid-turn."""
    rover = Rover()
    rover.run(1.5, "TL", **HEALTHY)
    assert rover.last.speed > 0 and rover.last.turn_rate > 0
    return rover


def test_it_starts_disarmed():
    rover = Rover(armed=False)
    assert {(d.state, d.speed, d.turn_rate) for d in rover.run(2)} == {(State.DISARMED, 0, 0)}
    assert rover.pilot.arm() is None
    assert rover.run(STEP)[-1].speed > 0
    rover.pilot.disarm()
    assert rover.run(STEP)[-1].speed == 0


@pytest.mark.parametrize("reason", HOLDS)
def test_a_hold_stops_it_in_time_says_why_and_clears_with_nothing_carried_over(rover, reason):
    rover.run(0.45, **{"steering": "TL", **HOLDS[reason]})
    assert (rover.last.state, rover.last.action, rover.moving) == (State.HOLD, "STOP", False)
    assert reason in rover.last.reason
    rover.pose = Odometry(rover.pose.x, rover.pose.y, 0)
    first = rover.run(STEP, **HEALTHY)[0]
    assert (first.action, first.turn_rate) == ("GS", 0)
    assert 0 < first.speed < 0.05


def test_a_silent_goal_is_a_hold(rover):
    assert rover.run(2.1, **sending(imu()))[-1].reason == "the goal is stale"


@pytest.mark.parametrize("jump", [-50, 50])
def test_a_clock_that_jumps_stops_it_until_fresh_frames_come(rover, jump):
    rover.time += jump
    assert rover.pilot.decide(rover.time).state is State.HOLD
    assert rover.run(0.2, **HEALTHY)[-1].speed > 0


def test_old_frames_are_no_better_for_arriving_now(rover):
    rover.pilot.feed(answer("GS"), rover.time - 1)
    assert rover.pilot.decide(rover.time).state is State.HOLD


def test_stamps_from_a_clock_that_runs_ahead_buy_no_time(rover):
    for slot in (rover.pilot.inputs.steering, rover.pilot.inputs.road, rover.pilot.inputs.ground):
        rover.pilot.feed(slot.value, rover.time, rover.time + 0.3)
    assert rover.run(0.45, silent=("steering", "road", "ground"), **HEALTHY)[-1].state is State.HOLD


def test_a_gamepad_that_is_lost_holds_it_until_it_is_armed_without_one():
    rover = Rover()
    rover.run(1, **sending(stick(button=None)))
    assert rover.run(0.45)[-1].reason == "the joystick is stale"
    rover.pilot.arm()
    assert rover.run(0.2)[-1].speed > 0


def press_stop(rover):
    rover.tell(EmergencyStop(True))
    rover.run(STEP, **HEALTHY)
    assert "still pressed" in rover.pilot.arm()
    rover.tell(EmergencyStop(False))


def tilt(rover):
    rover.run(STEP, **sending(imu(26)))
    assert "still tilted" in rover.pilot.arm()


def jam(rover):
    """The odometry still drifts and creeps."""
    rover.wheels_turn = False
    for _ in range(42):
        rover.pose = Odometry(rover.pose.x + 0.001, rover.pose.y, rover.pose.yaw + 0.002)
        rover.run(0.1, **HEALTHY)
    rover.wheels_turn = True


FAULTS = {
    "emergency stop": press_stop,
    "tilted past 25°": tilt,
    "odometry shows next to no motion": jam,
    "a full turn showed no way out": lambda rover: rover.run(15, "GB", **HEALTHY),
    "held for 10 s: the lens is covered": lambda rover: rover.run(10.2, Blindness.COVERED, **HEALTHY),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_fault_stops_it_until_it_is_armed_again(rover, reason):
    FAULTS[reason](rover)
    assert not rover.moving
    assert {(d.action, d.speed, d.turn_rate) for d in rover.run(1, **HEALTHY)} == {("FAULT", 0, 0)}
    assert reason in rover.last.reason
    assert rover.pilot.arm() is None
    rover.run(0.5, **HEALTHY)
    assert rover.moving


def test_being_stuck_is_noticed_as_soon_after_the_frame_rate_falls():
    safety = Safety(Robot(), KEYS)
    safety.arm()
    for frame in range(300):
        safety.watch_progress(Odometry(frame / 60, 0, 0), 0.5, 0, 1 / 30)
    assert not safety.fault
    for _ in range(21):
        safety.watch_progress(Odometry(5, 0, 0), 0.5, 0, 0.2)
    assert "stuck" in safety.fault


def test_it_never_reverses_over_unknown_ground():
    rover, cells = Rover(), np.zeros((20, 20), np.int8)
    cells[13, 10] = 100
    decisions = rover.run(0.5, "GB", **sending(Patch(cells, (-0.5, -0.5), 0.05)))
    assert {d.speed for d in decisions} == {0}
    assert "no driven ground to reverse over" in rover.last.reason


def test_a_jump_in_the_odometry_clears_the_grid():
    rover = Rover(trunks=[(1.2, 0, 0.1)])
    rover.run(0.2)
    assert len(rover.pilot.grid.obstacles(rover.pose)[0])
    rover.tell(Odometry(1e300, 0, 0))
    assert not len(rover.pilot.grid.obstacles(rover.pose)[0])


@pytest.mark.parametrize("armed", [True, False])
@pytest.mark.parametrize("silent", [(), ("steering", "road", "ground")])
def test_the_joystick_overrides_at_any_time_and_is_clamped(armed, silent):
    decision = Rover(armed=armed).run(12, "GB", silent=silent, **sending(stick(1.02, -1.02)))[-1]
    assert (decision.state, decision.speed, decision.turn_rate) == (State.MANUAL, 0.5, -1)


def test_the_stick_does_nothing_without_the_dead_man_button():
    rover = Rover(armed=False)
    assert rover.run(1, **sending(stick(-1)))[-1].speed == -0.15
    rover.run(STEP, **sending(stick(1, 1, button=None)))
    assert not rover.moving


@pytest.mark.parametrize("failure", [{}, sending(stick(NAN))])
def test_a_joystick_that_fails_while_held_stops_it_and_does_not_hand_back(failure):
    rover = Rover()
    rover.run(1, **sending(stick(1)))
    assert {d.speed for d in rover.run(3, **failure)[8:]} == {0}
    assert "joystick" in rover.last.reason


def test_the_emergency_stop_outranks_the_joystick():
    rover = Rover()
    rover.tell(EmergencyStop(True))
    rover.tell(EmergencyStop(False))
    assert {d.speed for d in rover.run(1, **sending(stick(1)))} == {0}


def test_the_buttons_arm_and_disarm_but_not_one_held_from_the_start():
    rover = Rover(armed=False)
    buttons = [KEYS.arm_button, None, KEYS.arm_button, None, KEYS.disarm_button, None]
    moved = [rover.run(0.1, **sending(stick(button=button)))[-1].speed > 0 for button in buttons]
    assert moved == [False, False, True, True, False, False]


def test_the_pushed_platform_is_stopped_in_mid_cycle():
    rover = Rover("pushed")
    rover.run(1)
    assert rover.run(STEP, Blindness.COVERED)[-1].action == "STOP"
    assert rover.run(STEP, "TR")[-1].action == "TR"


@pytest.mark.parametrize("yaw", [90, 180])
def test_a_camera_that_does_not_face_forward_is_a_hold(yaw):
    camera = Body(Robot(camera={"yaw_deg": yaw})).camera("", (112, 80))
    decision = Rover().run(0.5, **sending(see_ground(np.ones((80, 112), bool), camera)))[-1]
    assert (decision.state, decision.speed) == (State.HOLD, 0) and "no ground ahead" in decision.reason


def test_circling_is_a_fault():
    assert "a full turn" in Rover().run(50, "TL")[-1].reason


def test_a_hold_now_and_then_does_not_let_it_spin_for_ever():
    rover = Rover()
    for _ in range(3):
        rover.run(7, "GB")
        rover.run(0.5, "GB", silent=("steering",))
    assert "a full turn" in rover.last.reason
