"""The motor base: it must hear the pilot, and stop by itself when the pilot dies."""

from collections.abc import Iterator

from forestnav_ros import topics
from forestnav_ros.doctor.findings import Finding, Level
from forestnav_ros.doctor.survey import VELOCITY_TYPES, Survey

TIMEOUT_PARAMETERS = ("cmd_vel_timeout", "reference_timeout")
"""In seconds, as the controllers of ros2_control name it."""
LONGEST_S, BRAKING_S = 0.5, 0.2
BY_HAND = (
    "Lift the wheels off the ground, drive with the joystick, and `kill -9` the pilot's process: "
    f"the wheels must stop within {LONGEST_S:g} s."
)


def check_base(survey: Survey) -> Iterator[Finding]:
    velocity, bases = survey.velocity(), survey.bases()
    if velocity and not bases and not velocity.topic.endswith(topics.PREVIEW_VEL.name):
        others = sorted({end.topic for end in survey.subscribers if end.type in VELOCITY_TYPES} - {velocity.topic})
        fix = "Start the base or launch with motors:=true; with no motors, put `platform: pushed` in the profile."
        fix = f"Remap {' or '.join(others)} to it." if others else fix
        yield Finding("motor base", Level.FAULT, f"nothing listens to {velocity.topic}", fix)
    if velocity and (rivals := sorted({end.node for end in survey.publishing(velocity.topic)} - {velocity.node})):
        fix = "It can drive a rover that the pilot has stopped: end it, or put twist_mux between them."
        yield Finding("motor base", Level.WARNING, f"{', '.join(rivals)} also publishes {velocity.topic}", fix)
    for node in sorted({end.node for end in bases}):
        yield _timeout(node, survey.timeouts.get(node))


def _timeout(node: str, parameter: tuple[str, float] | None) -> Finding:
    if parameter is None:
        return Finding("motor timeout", Level.WARNING, f"cannot be confirmed: {node} shows no such parameter", BY_HAND)
    name, seconds = parameter
    found = f"{name} of {node} is {seconds:g} s"
    if 0 < seconds <= LONGEST_S - BRAKING_S:
        return Finding("motor timeout", Level.OK, found)
    fix = f"Set it above 0 and to {LONGEST_S - BRAKING_S:g} at most, and start it again."
    if 0 < seconds <= LONGEST_S:
        return Finding("motor timeout", Level.WARNING, f"{found}, which leaves little time to brake", fix)
    return Finding("motor timeout", Level.FAULT, found, f"A dead pilot would leave the rover driving. {fix}")
