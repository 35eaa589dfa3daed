"""The types that tools/ declares are the real ones, and travel over DDS."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

DECLARATIONS = sorted((Path(__file__).parents[1] / "tools/interfaces").glob("*/msg/*.msg"))

ROUND_TRIP = """
import importlib, sys, time
import rclpy

package, _, name = sys.argv[1].split("/")
kind = getattr(importlib.import_module(f"{package}.msg"), name)
rclpy.init()
node = rclpy.create_node("round_trip")
received = []
node.create_subscription(kind, "probe", received.append, 1)
publisher = node.create_publisher(kind, "probe", 1)
deadline = time.monotonic() + 20
while not received and time.monotonic() < deadline:
    publisher.publish(kind())
    rclpy.spin_once(node, timeout_sec=0.1)
assert received[0] == kind()
print("RIHS01_" + bytes(node.get_publishers_info_by_topic("/probe")[0].topic_type_hash.value).hex())
"""


def type_name(declaration: Path) -> str:
    return "/".join(declaration.with_suffix("").parts[-3:])


def expected_hash(name: str) -> str:
    """Hash a type with rosbags, from its own Jazzy definition where it has one and from ours otherwise."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for declaration in DECLARATIONS:
        if type_name(declaration) not in store.types:
            store.register(get_types_from_msg(declaration.read_text(), type_name(declaration)))
    return store.hash_rihs01(name)


def test_rosbags_has_its_own_definition_of_tf() -> None:
    assert "tf2_msgs/msg/TFMessage" in get_typestore(Stores.ROS2_JAZZY).types


@pytest.mark.parametrize("name", [type_name(declaration) for declaration in DECLARATIONS])
def test_type_is_published_under_its_hash(name: str, tmp_path: Path) -> None:
    environment = os.environ | {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_DOMAIN_ID": "97",
        "ROS_LOG_DIR": str(tmp_path),
    }
    announced = subprocess.check_output([sys.executable, "-c", ROUND_TRIP, name], env=environment, text=True)
    assert announced.split()[-1] == expected_hash(name)
