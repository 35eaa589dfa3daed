"""Nav2's velocity passes through the pilot, under every stop rule."""

import math

import pytest
from rover import STEP, Rover

from forestnav_ros.pilot.readings import Command, EmergencyStop, Goal, SpeedLimit, State
from forestnav_ros.vision.health import Blindness


def nav2(speed, turn_rate=0.0, *more):
    return lambda rover: [Command(speed, turn_rate), *more]


def test_it_obeys_within_the_limits_and_stands_when_nav2_is_silent():
    rover = Rover(nav2=True)
    rover.run(12)
    assert rover.last.state is State.NAV2 and not any(d.speed or d.turn_rate for d in rover.decisions)
    speeds = [decision.speed for decision in rover.run(2, also=nav2(3.0))]
    assert speeds[0] < 0.05 and speeds[-1] == max(speeds) == 0.5
    rover.run(1, also=nav2(0.4, 0.08, SpeedLimit(50, True)))
    assert (rover.last.speed, rover.last.turn_rate) == pytest.approx((0.25, 0.05))
    rover.run(0.45)
    assert not rover.moving and rover.last.reason == "Nav2 sends no velocity"


@pytest.mark.parametrize(
    ("state", "trouble"),
    [
        (State.HOLD, {"steering": Blindness.COVERED}),
        (State.HOLD, {"silent": ["odometry"]}),
        (State.HOLD, {"also": nav2(math.nan)}),
        (State.HOLD, {"also": nav2(0.5, 0, Goal(1, 0, 9))}),
        (State.HEAD_FOR_GOAL, {"also": nav2(0.5, 0, Goal(0, 0))}),
        (State.FAULT, {"also": nav2(0.5, 0, EmergencyStop(True))}),
    ],
)
def test_each_stop_rule_holds(state, trouble):
    rover = Rover(nav2=True)
    rover.run(1, also=nav2(0.5))
    assert rover.moving
    rover.run(0.45, **{"also": nav2(0.5), **trouble})
    assert not rover.moving and rover.last.state is state


def test_a_disarmed_rover_stands_and_a_stuck_one_is_a_fault():
    rover = Rover(nav2=True, armed=False)
    assert not any(decision.speed for decision in rover.run(1, also=nav2(0.5)))
    rover.pilot.arm()
    rover.wheels_turn = False
    rover.run(5, also=nav2(0.5))
    assert rover.last.reason.startswith("stuck")


@pytest.mark.parametrize("moves", [[(0, 0.6, 5), (0.5, 0, 2)], [(0, 0.6, 3), (0, -0.6, 5)]])
def test_wheels_that_follow_late_are_not_stuck(moves):
    rover = Rover(nav2=True)
    rover.run(1)
    rover.wheels_turn = False

    def late(rover):
        rover.pose = rover.pose.advanced(STEP * rover.decisions[-10].speed, STEP * rover.decisions[-10].turn_rate)

    for speed, turn_rate, seconds in moves:
        rover.run(seconds, also=lambda rover: [Command(speed, turn_rate), late(rover)])  # noqa: B023
    assert rover.last.state is State.NAV2


def test_it_is_not_driven_into_a_trunk_that_has_left_the_view():
    rover = Rover(nav2=True, trunks=[(1.5, 0.15, 0.06)])
    rover.run(8, also=nav2(0.5))
    assert rover.pose.x > 0.9 and not rover.touched() and "blocked ground lies ahead" in rover.last.reason


def test_it_is_not_driven_over_ground_that_it_has_never_faced():
    rover = Rover(nav2=True, trunks=[(1.9, 0.45, 0.05)])
    rover.run(3.5, also=nav2(0.5))
    rover.run(6, also=nav2(0.3, 0.7))
    assert not rover.touched() and any(decision.state is State.AVOID for decision in rover.decisions)


def test_it_reverses_only_over_ground_that_it_has_driven():
    rover = Rover(nav2=True)
    assert not any(decision.speed for decision in rover.run(1, also=nav2(-0.1)))
    rover.run(1.5, also=nav2(0.5))
    furthest = rover.pose.x
    rover.run(8, also=nav2(-0.3, 0.5))
    assert 0 < rover.pose.x < furthest - 0.2 and rover.pose.yaw == 0 and "not just been driven" in rover.last.reason
