"""The core's results as standard messages, and back."""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import LaserScan, PointCloud2, PointField
from std_msgs.msg import Header
from vision_msgs.msg import Classification, ObjectHypothesis

from forestnav_ros import outgoing
from forestnav_ros.nav2.scan import BETWEEN_RAYS, Scan
from forestnav_ros.nodes.sensor_messages import OUTGOING
from forestnav_ros.pilot.readings import RoadLines
from forestnav_ros.road.branches import Branch
from forestnav_ros.road.extractor import Road
from forestnav_ros.road.ground import Patch
from forestnav_ros.steering.actions import CLASSES
from forestnav_ros.steering.classifier import Steering
from forestnav_ros.vision.health import Blindness

header, image, pose = OUTGOING.header, OUTGOING.image, OUTGOING.pose
decision, decision_health = OUTGOING.decision, outgoing.decision_health

BRANCH_FIELDS = ("x", "y", "z", "branch", "row", "left", "centre", "right")
_POINT_FIELDS = [
    PointField(name=name, offset=4 * place, datatype=PointField.FLOAT32, count=1)
    for place, name in enumerate(BRANCH_FIELDS)
]


def classification(answer: Steering | Blindness, head: Header) -> Classification:
    """A blind camera gives one class, COVERED or FROZEN, in place of the four actions."""
    if isinstance(answer, Blindness):
        scores = [(1.0, answer.name)]
    else:
        scores = sorted(zip(answer.probabilities.tolist(), map(str, CLASSES), strict=True), key=lambda pair: -pair[0])
    return Classification(header=head, results=[ObjectHypothesis(class_id=name, score=score) for score, name in scores])


def read_classification(message: Any) -> Steering | Blindness:
    scores = {result.class_id: result.score for result in message.results}
    blind = [blindness for blindness in Blindness if blindness.name in scores]
    return blind[0] if blind else Steering(np.array([scores.get(action, 0.0) for action in CLASSES]))


def branches(road: Road, head: Header) -> PointCloud2:
    """A point for each row of each branch: its centre in metres, then its row, edges and centre in pixels."""
    width, height = road.size
    tables = [np.zeros((0, len(BRANCH_FIELDS)))]
    for number, b in enumerate(road.branches):
        pixels = b.rows * height, b.left * width, b.centre * width, b.right * width
        tables.append(np.column_stack([b.line, np.zeros(len(b.line)), np.full(len(b.line), number), *pixels]))
    table = np.vstack(tables).astype("<f4")
    message = PointCloud2(header=head, height=1, width=len(table), fields=_POINT_FIELDS, is_dense=True)
    message.point_step, message.row_step = 4 * len(BRANCH_FIELDS), table.nbytes
    message.data.frombytes(table.tobytes())
    return message


def read_branches(message: Any) -> RoadLines:
    if message.fields != _POINT_FIELDS or len(message.data) % (4 * len(BRANCH_FIELDS)):
        return RoadLines([np.full((1, 2), np.nan)])
    table = np.frombuffer(message.data, "<f4").reshape(-1, len(BRANCH_FIELDS))
    return RoadLines([table[table[:, 3] == number, :2] for number in np.unique(table[:, 3])])


def path(branch: Branch | None, head: Header) -> Path:
    if branch is None:
        return Path(header=head)
    line = branch.line[::2]
    yaws = np.arctan2(*np.gradient(line, axis=0).T[::-1])
    return Path(header=head, poses=[PoseStamped(header=head, pose=pose(*p)) for p in np.column_stack([line, yaws])])


def offset(branch: Branch, head: Header) -> PoseStamped:
    """The point of the centre line that is nearest the rover, facing along the road."""
    x, y = -branch.offset * math.sin(branch.heading), branch.offset * math.cos(branch.heading)
    return PoseStamped(header=head, pose=pose(x, y, branch.heading))


def scan(seen: Scan, head: Header) -> LaserScan:
    message = LaserScan(header=head, range_min=seen.nearest, range_max=seen.furthest, angle_increment=BETWEEN_RAYS)
    message.angle_min = seen.first_bearing
    message.angle_max = seen.first_bearing + BETWEEN_RAYS * (len(seen.ranges) - 1)
    message.ranges.frombytes(seen.ranges.tobytes())
    return message


def grid(patch: Patch, head: Header) -> OccupancyGrid:
    message = OccupancyGrid(header=head)
    message.info.height, message.info.width = patch.cells.shape
    message.info.resolution, message.info.origin = patch.resolution, pose(*patch.origin, 0)
    message.data.frombytes(patch.cells.tobytes())
    return message


def read_grid(message: Any) -> Patch:
    info, cells = message.info, np.frombuffer(message.data, np.int8)
    if len(cells) != info.height * info.width:
        return Patch(cells, (math.nan, math.nan), math.nan)
    origin = info.origin.position.x, info.origin.position.y
    return Patch(cells.reshape(info.height, info.width), origin, round(info.resolution, 6))  # Sent as a float32.
