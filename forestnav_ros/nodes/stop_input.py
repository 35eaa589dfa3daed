"""A node's subscriptions to the emergency stop."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rclpy.qos import DurabilityPolicy

from forestnav_ros import topics
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.topics import Qos


def hear_emergency_stop(node: ForestnavNode, callback: Callable[[Any], object]) -> None:
    def find_latched() -> None:
        """Only once there is one: every other publisher would warn that this subscription cannot hear it."""
        publishers = node.get_publishers_info_by_topic(node.resolve_topic_name(topics.EMERGENCY_STOP.name))
        if any(publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for publisher in publishers):
            node.subscribe(replace(topics.EMERGENCY_STOP, qos=Qos.LATCHED), callback)
            search.cancel()

    for qos in (Qos.SENSOR, Qos.RELIABLE):  # No one QoS hears every publisher without loss.
        node.subscribe(replace(topics.EMERGENCY_STOP, qos=qos), callback)
    search = node.every(0.2, find_latched)
