import math

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid
from orchards import hedges, lanes_crossed

from forestnav_ros import topics
from forestnav_ros.nodes.convert import header, pose
from forestnav_ros.rows.fields import make_wood


def grid(crop):
    message = OccupancyGrid(header=header(0, "orchard"))
    message.info.height, message.info.width = crop.shape
    message.info.resolution, message.info.origin = 0.2, pose(3, 4, math.pi)
    message.data.frombytes((crop[::-1] * np.int8(100)).tobytes())
    return message


def test_the_node_plans_each_map_and_takes_back_its_path_for_a_bad_one(ros):
    crop = hedges()
    crop[56:72, 100:104] = True
    (maps := ros.publisher(topics.MAP, listeners=0)).publish(grid(crop))
    ros.start("row_planner")
    ros.until(lambda: ros.says("row_planner", "4 of 5 lanes are driven; lane 2 is blocked"))
    paths = ros.listen(topics.ROW_PATH)
    path = ros.until(lambda: paths)[0]
    places = np.array([(one.pose.position.x, one.pose.position.y) for one in path.poses])
    assert lanes_crossed(((3, 4) - places) / 0.2 * (1, -1) + (-0.5, 179.5)) == [1, 3, 4, 5]
    assert path.header.frame_id == "orchard" and np.hypot(*np.diff(places, axis=0).T).max() < 0.251
    assert abs(path.poses[5].pose.orientation.z) == pytest.approx(1, abs=0.01)

    short = grid(crop)
    short.info.width += 1
    for count, (bad, cause) in enumerate([(grid(hedges(0)), "no rows"), (short, "do not fill")], 2):
        maps.publish(bad)
        ros.until(lambda: len(paths) == count and ros.says("row_planner", cause))  # noqa: B023
        assert not paths[-1].poses


def test_the_node_warns_of_rows_that_it_may_have_missed(ros):
    crop = np.hstack([hedges(), make_wood(np.random.default_rng(700_000), 180, 12).crop])
    ros.publisher(topics.MAP, listeners=0).publish(grid(crop))
    ros.start("row_planner")
    ros.until(lambda: ros.says("row_planner", "so rows may be missed"))
