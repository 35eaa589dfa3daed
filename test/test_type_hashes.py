"""The types in use have upstream's hashes: those of tools/ in `make test`, and Jazzy's in `make test-nav2`."""

import json
import os
import sys
from pathlib import Path

import pytest

UPSTREAM = {
    "nav2_msgs/action/NavigateToPose": "a56dba8a3234a1215e610180dc703ae25bbf406dded8b54887891c9732857eab",
    "nav2_msgs/msg/SpeedLimit": "83d8e4e842559f4d9a988b19d31b162216ec738536389f98438d1a166f91845a",
    "tf2_msgs/msg/TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
    "vision_msgs/msg/Classification": "f74db28d0eaef3afb78f48bf2161cd709a1383a0309d3454383b25be11345143",
    "vision_msgs/msg/ObjectHypothesis": "51da43cec11c01957a64d1e05a24acd18aae7745ec30b74348ad5f6d634f7f90",
}


@pytest.mark.parametrize(
    "declaration", sorted((Path(__file__).parents[1] / "tools/interfaces").glob("*/*/*.*")), ids=lambda path: path.stem
)
def test_the_hash_is_upstreams(declaration):
    name = "/".join(declaration.with_suffix("").parts[-3:])
    prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]
    description = next(path for prefix in prefixes if (path := Path(prefix, "share", f"{name}.json")).is_file())
    hashes = {entry["type_name"]: entry["hash_string"] for entry in json.loads(description.read_text())["type_hashes"]}
    assert hashes[name] == f"RIHS01_{UPSTREAM[name]}"
