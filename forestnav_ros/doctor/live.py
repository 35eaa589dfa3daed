"""Judges the running nodes and their topics."""

import statistics
from collections.abc import Iterator
from itertools import pairwise
from posixpath import basename, dirname, join

from forestnav_ros import topics
from forestnav_ros.doctor.base import check_base
from forestnav_ros.doctor.findings import Finding, Level
from forestnav_ros.doctor.navigation import check_clocks, check_navigation
from forestnav_ros.doctor.survey import NAV2_NODES, Arrival, Endpoint, Survey
from forestnav_ros.robot import Frames

SHARED = ("/rosout", "/parameter_events", topics.DIAGNOSTICS.name)
SENSOR_NAMES = {topics.IMAGE: "frames", topics.ODOMETRY: "odometry", topics.IMU: "IMU", topics.JOY: "joystick"}


def check_live(survey: Survey, timeout: float, frames: Frames | None = None) -> Iterator[Finding]:
    """`timeout` is how old a reading may be."""
    yield from _nodes(survey)
    yield from _sensors(survey, timeout)
    yield from _connections(survey)
    yield from check_base(survey)
    yield from check_clocks(survey)
    yield from check_navigation(survey, frames or Frames())


def _nodes(survey: Survey) -> Iterator[Finding]:
    if not survey.nodes():
        elsewhere = sorted({dirname(node) for node in survey.nodes_anywhere()})
        fix = "To check them, run this again beside a launch file, with the same ROS_DOMAIN_ID."
        fix = f"Some run elsewhere: give --namespace {' or '.join(elsewhere)}." if elsewhere else fix
        yield Finding("nodes", Level.NOTE, f"none of ours runs in {survey.namespace}", fix)
    for node in survey.nodes():
        if node not in survey.health:
            yield Finding(node, Level.WARNING, "sends no diagnostics", "It is starting, or hangs: read its log.")
            continue
        number, message = survey.health[node]
        level = (Level.OK, Level.WARNING, Level.FAULT)[min(number, 2)]
        remedy = "Remove that cause, then arm it." if node.endswith("/pilot") else "Remove that cause; it then goes on."
        yield Finding(node, level, message, "" if level is Level.OK else remedy)


def _sensors(survey: Survey, timeout: float) -> Iterator[Finding]:
    sensors = survey.sensors()
    if topics.IMAGE not in sensors and any(map(survey.runs, ("steering_classifier", "road_centre", "recorder"))):
        others = sorted({end.topic for end in survey.publishers if end.type == topics.IMAGE.type} - _ours(survey))
        fix = f"Start the camera, or remap {' or '.join(others) or 'its topic'} to that name."
        yield Finding("frames", Level.FAULT, f"nothing publishes {survey.name_of(topics.IMAGE)}", fix)
    for topic, end in sensors.items():
        check, arrivals = SENSOR_NAMES[topic], survey.arrivals.get(end.topic, [])
        # A gamepad may be switched off, and only the frames' stamps are steered by.
        yield _rate(check, end, arrivals, timeout, Level.WARNING if topic is topics.JOY else Level.FAULT)
        if arrivals and not survey.clock():
            yield from _stamps(check, end, arrivals, timeout, Level.FAULT if topic is topics.IMAGE else Level.WARNING)
    if len(owners := survey.publishing(survey.name_of(topics.ODOMETRY))) > 1:
        found = f"{' and '.join(sorted(end.node for end in owners))} both publish {owners[0].topic}"
        yield Finding("odometry", Level.FAULT, found, "Stop one; encoders:=false leaves it to the robot's own base.")


def _ours(survey: Survey) -> set[str]:
    """Topics that our nodes publish."""
    nodes = survey.nodes()
    return {end.topic for end in survey.publishers if end.node in nodes}


def _rate(check: str, end: Endpoint, arrivals: list[Arrival], timeout: float, bad: Level) -> Finding:
    if len(arrivals) < 2:
        return Finding(check, bad, f"{end.topic} is silent", f"Check the device, and the log of {end.node}.")
    gaps = [after.time - before.time for before, after in pairwise(arrivals)]
    found = f"{end.topic} at {len(gaps) / max(sum(gaps), 1e-9):.1f} Hz"
    if statistics.median(gaps) > timeout:
        return Finding(check, bad, found, f"The rover is held after {timeout:g} s: raise the rate of {end.node}.")
    if max(gaps) > timeout:
        fix = "The rover is held in such a gap: check the processor's load and the network."
        return Finding(check, Level.WARNING, f"{found}, with a gap of {max(gaps):.2f} s", fix)
    return Finding(check, Level.OK, found)


def _stamps(check: str, end: Endpoint, arrivals: list[Arrival], timeout: float, bad: Level) -> Iterator[Finding]:
    age = statistics.median(arrival.time - arrival.stamp for arrival in arrivals)
    if not arrivals[-1].stamp:
        fix = f"The time of arrival stands in, which hides delay: have {end.node} stamp them."
        yield Finding(f"{check} stamps", Level.WARNING, "zero", fix)
    elif abs(age) > timeout:
        found = f"{abs(age):.2f} s {'behind' if age > 0 else 'ahead of'} this computer's clock"
        fix = f"Keep the computers' clocks together with chrony, and check use_sim_time and delay in {end.node}."
        yield Finding(f"{check} stamps", bad, found, fix)


def _connections(survey: Survey) -> Iterator[Finding]:
    """A node that subscribes to a topic more than once is served if one of its subscriptions fits."""
    nodes, named = survey.nodes() + survey.navigators(), {join(survey.namespace, topic.name) for topic in topics.ALL}
    for sender in survey.publishers:
        listeners = [end for end in survey.subscribers if end.topic == sender.topic and end.topic not in SHARED]
        for node in sorted({end.node for end in listeners}):
            ours = sender.node in nodes or node in nodes
            misfits = [_misfit(sender, end) for end in listeners if end.node == node]
            if (ours or sender.topic in named) and all(misfits) and (misfit := misfits[0]):
                found = f"{node} cannot hear {sender.node}: {misfit[0]}"
                yield Finding(sender.topic, Level.FAULT if ours else Level.WARNING, found, misfit[1])


def _misfit(sender: Endpoint, listener: Endpoint) -> tuple[str, str] | None:
    """Why they do not connect, and what to do."""
    if sender.type != listener.type:
        fix = "Make the types the same, or remap one of them."
        if sender.node.endswith("/pilot") and "Twist" in sender.type and "Twist" in listener.type:
            fix = f"Launch with pilot.velocity_stamped:={str(listener.type.endswith('Stamped')).lower()}."
        elif "Twist" in sender.type and "Twist" in listener.type:
            wanted = (sender if basename(listener.node) in NAV2_NODES else listener).type.endswith("Stamped")
            fix = f"Set enable_stamped_cmd_vel to {str(wanted).lower()} in each of Nav2's nodes."
        return f"it takes {listener.type}, and is sent {sender.type}", fix
    if listener.reliable and not sender.reliable:
        return "it asks for reliable QoS, and is sent best effort", "Publish reliable, or subscribe best effort."
    if listener.latched and not sender.latched:
        return (
            "it asks for transient-local QoS, and is sent volatile",
            "Publish transient local, or subscribe volatile.",
        )
    return None
