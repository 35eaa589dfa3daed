"""What Nav2 and robot_localization need: joined frames with one owner each, one clock, and our inputs read."""

import statistics
from collections.abc import Iterator
from itertools import pairwise
from posixpath import join

import numpy as np

from forestnav_ros import topics
from forestnav_ros.doctor.findings import Finding, Level
from forestnav_ros.doctor.survey import NAV2_NODES, Survey
from forestnav_ros.robot import Frames
from forestnav_ros.vision.transforms import Transform, TransformTree

CLOCKS_APART_S = 2.0
OUT_OF_ORDER = 0.1
"""The share of a transform's stamps that may fail to rise."""
ONE_OWNER = "Leave it to one node. With localization:=true, switch it off in the robot's base (enable_odom_tf)."


def check_clocks(survey: Survey) -> Iterator[Finding]:
    simulated, real = ([node for node, on in survey.sim_time.items() if on is wanted] for wanted in (True, False))
    if simulated and real:
        found = f"use_sim_time is true in {', '.join(simulated)}, and false in {', '.join(real)}"
        yield Finding("clocks", Level.FAULT, found, "Give every node the same value.")
    elif simulated and not survey.clock():
        found = "use_sim_time is true, and nothing publishes the clock"
        yield Finding("clocks", Level.FAULT, found, "Launch with use_sim_time:=false, or play the bag with --clock.")
    streams = {f"the transform from {parent} to {child}": heard for (parent, child), heard in survey.links.items()}
    streams |= {end.topic: survey.arrivals.get(end.topic, []) for end in survey.sensors().values()}
    ages = {name: heard[-1].time - heard[-1].stamp for name, heard in streams.items() if heard and heard[-1].stamp}
    if any(survey.links.values()) and ages and (apart := max(ages.values()) - min(ages.values())) > CLOCKS_APART_S:
        found = f"{max(ages, key=ages.__getitem__)} is stamped {apart:.1f} s behind {min(ages, key=ages.__getitem__)}"
        yield Finding("clocks", Level.FAULT, found, "Check use_sim_time, and keep computers together with chrony.")


def check_navigation(survey: Survey, frames: Frames) -> Iterator[Finding]:
    nav2, fused = survey.named(NAV2_NODES), survey.runs("gps_gate")
    if nav2 or fused or survey.runs("nav2_inputs"):
        yield from _transforms(survey, frames, fused)
    if nav2 and survey.runs("nav2_inputs"):
        for topic in (topics.SCAN, topics.COSTS, topics.PACE):
            name = join(survey.namespace, topic.name)
            if not any(end.topic == name for end in survey.subscribers):
                fix = "Name it in Nav2's parameters, in full for a costmap, as config/nav2.yaml does."
                yield Finding("Nav2", Level.WARNING, f"nothing reads {name}", fix)


def _transforms(survey: Survey, frames: Frames, fused: bool) -> Iterator[Finding]:
    tree, topic = TransformTree(), survey.transform_topics()[0]
    for parent, child in survey.links:
        tree.add(Transform(parent, child, np.eye(4)))
    needed = {frames.odom: "Have the robot's base publish it, or launch with localization:=true."}
    if fused:
        needed["map"] = "ekf_global publishes it: read its log."
        if frame := survey.frames_of.get(survey.name_of(topics.IMU)):
            needed[frame] = "The filters ignore an IMU that has none: add its frame to the URDF."
    faults = [
        Finding("transforms", Level.FAULT, f"none joins {frame} and {frames.base} on {topic}", fix)
        for frame, fix in needed.items()
        if tree.pose(frames.base, frame) is None
    ]
    faults += _owners(survey)
    yield from faults or [Finding("transforms", Level.OK, f"{', '.join(needed)} and {frames.base} are joined")]


def _owners(survey: Survey) -> Iterator[Finding]:
    """A message does not name its sender, but two senders' stamps do not rise in step."""
    for child in sorted({child for _, child in survey.links}):
        if len(parents := sorted(parent for parent, other in survey.links if other == child)) > 1:
            yield Finding("transforms", Level.FAULT, f"{child} has the parents {' and '.join(parents)}", ONE_OWNER)
    for (parent, child), heard in survey.links.items():
        if len(heard) > 1 and statistics.mean(b.stamp < a.stamp for a, b in pairwise(heard)) > OUT_OF_ORDER:
            yield Finding("transforms", Level.FAULT, f"two nodes seem to publish {parent} to {child}", ONE_OWNER)
