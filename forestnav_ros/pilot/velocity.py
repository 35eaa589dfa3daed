"""Keeps every velocity inside the robot's speed and acceleration limits."""

from dataclasses import replace

from forestnav_ros.bounds import clamp
from forestnav_ros.pilot.readings import Decision, Joystick, SpeedLimit, State
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.robot import Limits
from forestnav_ros.steering.actions import Action

TURNING, ROLLING = 0.3, 0.1


def from_joystick(joystick: Joystick, limits: Limits, settings: PilotSettings) -> Decision:
    push, turn = joystick.axis(settings.speed_axis), joystick.axis(settings.turn_axis)
    if abs(turn) > TURNING:
        action = Action.TL if turn > 0 else Action.TR
    else:
        action = Action.GS if push > 0 else Action.GB if push < 0 else Action.STOP
    speed = push * (limits.speed if push > 0 else limits.reverse_speed)
    return Decision(State.MANUAL, action, "the dead-man button is held", speed, turn * limits.turn_rate)


def within_limits(wanted: Decision, last: Decision, step: float, limits: Limits, cap: SpeedLimit | None) -> Decision:
    """Speed and turn rate are scaled together, so that the rover stays on the arc that was found clear."""
    top = limits.speed if wanted.speed >= 0 else limits.reverse_speed
    if cap and cap.value:
        top = min(top, limits.speed * cap.value / 100 if cap.percentage else cap.value)
    scale = 1 / max(1, abs(wanted.speed) / max(top, 1e-9), abs(wanted.turn_rate) / limits.turn_rate)

    # Toward zero the rover may brake; beyond zero it can only accelerate.
    up, down = limits.acceleration * step, limits.deceleration * step
    lowest = last.speed - up if last.speed <= 0 else max(last.speed - down, -up)
    highest = last.speed + up if last.speed >= 0 else min(last.speed + down, up)
    speed = clamp(wanted.speed * scale, lowest, highest)
    if wanted.speed and wanted.state is not State.MANUAL:
        scale = clamp(speed / wanted.speed, 0, scale)
    elif abs(speed) > ROLLING and wanted.state is not State.MANUAL:
        scale = 0  # A turn on the spot that began now would be an arc that nothing has checked.
    swing = limits.turn_acceleration * step
    turn_rate = clamp(wanted.turn_rate * scale, last.turn_rate - swing, last.turn_rate + swing)
    return replace(wanted, speed=speed, turn_rate=turn_rate)
