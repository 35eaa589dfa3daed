"""The waypoint manager as a client of a real rclpy action server, which stands where bt_navigator would."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from launcher import inside
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from sensor_msgs.msg import Imu, NavSatFix
from std_srvs.srv import Trigger

from forestnav_ros import messages, topics
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.pilot.readings import Decision, Odometry, State
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.readings import Fix
from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.rotations import from_degrees
from forestnav_ros.vision.transforms import Transform

FRAME = LocalFrame(50.9, -1.4)
ODOM = Odometry(3, -2, 1.0)
"""The odometry's frame on the earth: Nav2 knows nothing of east and north."""


class Nav2:
    """Drives straight to its goal at 4 m/s, unless told to `stall`."""

    def __init__(self, ros, tmp_path, *places, **parameters):
        self.ros, self.place, self.goals, self.handle, self.server = ros, np.zeros(2), [], None, None
        self.active, self.stall, self.has_fix, self.cancelled = True, False, True, 0
        if places:
            lines = (f"{lat:.8f},{lon:.8f}\n" for lat, lon in (FRAME.to_degrees(*place) for place in places))
            (tmp_path / "route.csv").write_text("".join(lines))
            parameters["route"] = tmp_path / "route.csv"
        self.start = lambda: ros.start(
            "waypoint_manager", "/tf:=tf", "/tf_static:=tf_static", nav2=True, state_file="''", **parameters
        )
        self.process = self.start()
        self._tf, self.pilot_goals = ros.publisher(inside(topics.TF)), ros.listen(topics.GOAL)
        sensors = (topics.GPS, topics.IMU, topics.ODOMETRY)
        self._gps, self._imu, self._odometry = (ros.publisher(topic, len(places[:1])) for topic in sensors)

    def serve(self):
        self.server = ActionServer(
            self.ros.node,
            NavigateToPose,
            "navigate_to_pose",
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=lambda _: GoalResponse.ACCEPT if self.active else GoalResponse.REJECT,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        return self

    async def _execute(self, handle):
        self.end("abort")
        assert handle.request.pose.header.frame_id == "odom"
        goal = messages.read_pose(handle.request.pose.pose)
        self.goals.append((ODOM.to_world(np.array([goal.x, goal.y])), self.place, goal.yaw + ODOM.yaw))
        self.handle, self._result = handle, Future(executor=self.ros.executor)
        return await self._result

    def end(self, how, **result):
        if self.handle:
            getattr(self.handle, how)()
            self._result.set_result(NavigateToPose.Result(**result))
            self.handle = None

    def tick(self):
        if self.handle and self.handle.is_cancel_requested:
            self.cancelled += 1
            self.end("canceled")
        elif self.handle:
            distance = math.hypot(*(way := self.goals[-1][0] - self.place))
            self.handle.publish_feedback(NavigateToPose.Feedback(distance_remaining=distance, number_of_recoveries=1))
            if distance < 0.25:
                self.end("succeed")
            elif not self.stall:
                self.place = self.place + 0.2 * way / distance
        header, pose = convert.header(self.ros.now(), "odom"), Odometry(*ODOM.to_base(self.place), -ODOM.yaw)
        self._odometry.publish(odometry := sensor_messages.odometry(pose, header, "base_link"))
        self._tf.publish(sensor_messages.odometry_transform(odometry))
        self._imu.publish(Imu(orientation=convert.pose(0, 0, 0.001).orientation))
        fix = sensor_messages.fix(Fix(*FRAME.to_degrees(*self.place), 0.1), header)
        self._gps.publish(fix if self.has_fix else NavSatFix())

    def until(self, condition):
        return self.ros.until(condition, self.tick)

    def until_it_says(self, words):
        self.until(lambda: any(words in message for message in self.ros.health("waypoint_manager")[-1:]))

    def call(self, name):
        return self.ros.call(Trigger, f"waypoint_manager/{name}")

    def pick(self, x, y, frame, yaw=0.0):
        goal = PoseStamped(header=convert.header(0, frame), pose=convert.pose(x, y, yaw))
        self.ros.publisher(topics.RVIZ_GOAL).publish(goal)

    @property
    def pilot_may_drive(self):
        return messages.read_goal(self.pilot_goals[-1]).distance > 0


def test_it_waits_with_a_reason_and_then_splits_a_leg_of_1700_metres(ros, tmp_path):
    """It asks no service for coordinates, so none can answer zeros. A fix of zeros is no place to start from."""
    nav2 = Nav2(ros, tmp_path, (0, 0), (1700, 0), longest_leg=2000)
    nav2.has_fix = nav2.active = False
    fused = ros.publisher(topics.FUSED_FIX)
    ros.until(lambda: ros.health("waypoint_manager"), lambda: (nav2.tick(), fused.publish(NavSatFix())))
    assert set(ros.health("waypoint_manager")) == {"waiting for a GPS fix"}
    nav2.has_fix = True
    nav2.until_it_says("waiting for Nav2: no action server")
    nav2.serve().until_it_says("is bt_navigator active?")
    nav2.active = True
    nav2.until(lambda: nav2.place[0] > 8)
    assert 3 < len(nav2.goals) < 8 and not nav2.cancelled
    assert all(math.dist(goal, rover) < 6.1 and abs(goal[1]) < 0.3 for goal, rover, _ in nav2.goals)
    nav2.until(lambda: ros.figures("waypoint_manager").get("nav2_recoveries") == "1")
    assert 0 < float(ros.figures("waypoint_manager")["nav2_metres_left"]) < 6.1
    nav2.server.destroy()
    nav2.handle = None
    nav2.until_it_says("no action server")


def test_a_missed_point_is_retried_and_reported_though_nav2_claims_success(ros, tmp_path):
    nav2 = Nav2(ros, tmp_path, (0, 0), (4, 0), (0, 5), nav2_retries=1).serve()
    nav2.stall = True
    for attempt in (1, 2):
        nav2.until(lambda: len(nav2.goals) == attempt)  # noqa: B023
        assert nav2.goals[-1][0] == pytest.approx((4, 0), abs=0.3)
        nav2.end("succeed")
    nav2.stall = False
    nav2.until_it_says("at the end of the route; points missed: 1")
    assert ros.figures("waypoint_manager")["missed"] == "2" and math.dist(nav2.place, (0, 5)) < 1.3
    nav2.until(lambda: not nav2.handle and not nav2.pilot_may_drive)


def test_failure_and_cancellation_are_passed_on_both_ways(ros, tmp_path):
    nav2 = Nav2(ros, tmp_path, (0, 0), (30, 0), nav2_retries=0).serve()
    nav2.stall = True
    nav2.until(lambda: nav2.handle)
    nav2.end("abort", error_code=208)
    nav2.until_it_says("(Nav2 has failed: the planner finds no path): call resume")
    assert nav2.call("resume").success and nav2.until(lambda: nav2.handle)

    nav2.call("pause")
    nav2.until(lambda: nav2.cancelled == 1 and not nav2.pilot_may_drive)
    assert nav2.call("resume").success and nav2.until(lambda: nav2.handle)

    other = ActionClient(ros.node, NavigateToPose, "navigate_to_pose")
    nav2.until(other.server_is_ready)
    cancel = ros.node.create_client(NavigateToPose.Impl.CancelGoalService, "navigate_to_pose/_action/cancel_goal")
    nav2.until(cancel.service_is_ready)
    cancel.call_async(NavigateToPose.Impl.CancelGoalService.Request())
    nav2.until_it_says("Nav2's goal was cancelled: call resume")

    assert nav2.call("resume").success and nav2.until(lambda: nav2.handle)
    sent = len(nav2.goals)
    other.send_goal_async(NavigateToPose.Goal(pose=PoseStamped(header=convert.header(0, "odom"))))
    nav2.until_it_says("another client has given Nav2 a goal")
    ros.wait(0.3, nav2.tick)
    assert len(nav2.goals) == sent + 1 and nav2.handle and nav2.pilot_may_drive
    assert nav2.call("pause").success
    nav2.until(lambda: not nav2.handle and not nav2.pilot_may_drive)


def test_nav2_has_no_goal_while_the_pilot_is_disarmed_or_the_manager_is_gone(ros, tmp_path):
    nav2, decisions = Nav2(ros, tmp_path, (0, 0), (30, 0)).serve(), ros.publisher(topics.DECISION)
    nav2.stall = True
    nav2.until(lambda: nav2.handle)
    decisions.publish(convert.decision(Decision(State.DISARMED, Action.STOP, "not armed"), convert.header(0), None))
    nav2.until_it_says("waiting: the pilot does not drive: not armed")
    nav2.until(lambda: nav2.cancelled == 1)
    decisions.publish(convert.decision(Decision(State.NAV2, Action.STOP, ""), convert.header(0), None))
    nav2.until(lambda: nav2.handle)
    ros.wait(0.3, nav2.tick)
    assert ros.stop(nav2.process) == 0
    nav2.until(lambda: nav2.cancelled == 2)


def test_a_goal_from_rviz_needs_no_route_and_no_gps(ros, tmp_path):
    nav2, matrix = Nav2(ros, tmp_path).serve(), np.eye(4)
    matrix[:3, :3], matrix[:2, 3] = from_degrees(0, 0, math.degrees(ODOM.yaw)), (ODOM.x, ODOM.y)
    nav2.until_it_says("waiting for a goal from RViz")
    nav2.pick(0, 9, "map")
    nav2.until_it_says("is in 'map', which no transform leads to")
    assert not nav2.goals and not nav2.pilot_may_drive
    ros.publisher(inside(topics.TF_STATIC)).publish(sensor_messages.transforms([Transform("map", "odom", matrix)], 0))
    ros.wait(0.2, nav2.tick)
    nav2.pick(0, 9, "map", yaw=2.0)
    nav2.until(lambda: nav2.handle and nav2.pilot_may_drive)
    nav2.until_it_says("at the goal from RViz")
    assert math.dist(nav2.place, (0, 9)) < 0.3 and len(nav2.goals) > 1 and nav2.goals[-1][2] == pytest.approx(2.0)
