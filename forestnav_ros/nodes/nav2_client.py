"""The waypoint manager's side of Nav2: the NavigateToPose action, and goals from RViz."""

import math
import uuid
from functools import partial
from typing import Any

from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.qos import qos_profile_action_status_default
from unique_identifier_msgs.msg import UUID

from forestnav_ros import messages, topics
from forestnav_ros.nav2.dispatcher import REFUSING, Feedback, Outcome
from forestnav_ros.nav2.failures import NOT_READY, failure_name
from forestnav_ros.nav2.mission import Mission, Visit
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.transform_input import TransformInput
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.route.manager import WaypointManager
from forestnav_ros.route.settings import RouteSettings

ACTION = "navigate_to_pose"
OURS = b"fnav"
"""Begins the number of each of our goals, so that those of a manager that has died are known, and cancelled."""
OUTCOMES = {GoalStatus.STATUS_SUCCEEDED: Outcome.SUCCEEDED, GoalStatus.STATUS_CANCELED: Outcome.CANCELLED}
UNDER_WAY = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING)


class Nav2Client:
    def __init__(self, node: ForestnavNode, manager: WaypointManager | None, settings: RouteSettings) -> None:
        self._node, self._name = node, node.resolve_topic_name(ACTION)
        self.mission = Mission(self, manager, settings, TransformInput(node).in_odometry, node.robot.frames.base)
        self._action = ActionClient(node, NavigateToPose, ACTION)
        self._cancel = node.create_client(CancelGoal, f"{ACTION}/_action/cancel_goal")
        self._current: bytes | None = None
        self._under_way: list[bytes] = []
        status = f"{ACTION}/_action/status"
        node.create_subscription(GoalStatusArray, status, self._on_status, qos_profile_action_status_default)
        node.subscribe(topics.RVIZ_GOAL, self._on_rviz_goal)
        node.subscribe(topics.DECISION, self._on_decision)

    def problem(self) -> str | None:
        if self._action.server_is_ready():
            return None
        self._under_way = []
        return f"no action server on {self._name}"

    def serves_another(self) -> bool:
        return any(not number.startswith(OURS) for number in self._under_way) and not self.problem()

    def send(self, goal: Odometry) -> None:
        self._current = number = OURS + uuid.uuid4().bytes[len(OURS) :]
        header = convert.header(0, self._node.robot.frames.odom)  # With no stamp, Nav2 takes its newest transform.
        request = NavigateToPose.Goal(pose=PoseStamped(header=header, pose=convert.pose(goal.x, goal.y, goal.yaw)))
        answer = self._action.send_goal_async(request, partial(self._on_feedback, number), UUID(uuid=list(number)))
        answer.add_done_callback(partial(self._on_answer, number))

    def cancel(self, others_too: bool = False) -> None:
        """A goal that Nav2 has not answered yet is cancelled when its status comes."""
        self._current = None
        for number in self._under_way:
            if others_too or number.startswith(OURS):
                self._cancel.call_async(CancelGoal.Request(goal_info=GoalInfo(goal_id=UUID(uuid=list(number)))))

    def _on_rviz_goal(self, message: Any) -> None:
        pose = messages.read_pose(message.pose)
        if math.isfinite(pose.x + pose.y + pose.yaw):
            self.mission.visit(Visit(messages.frame_of(message), pose))
        else:
            self._node.get_logger().error("a goal that is not a valid number is ignored")

    def _on_decision(self, message: Any) -> None:
        if decision := messages.read_decision(message):
            self.mission.hear_pilot(decision, self._node.now())

    def _on_status(self, message: Any) -> None:
        under_way = (status for status in message.status_list if status.status in UNDER_WAY)
        self._under_way = [bytes(status.goal_info.goal_id.uuid) for status in under_way]
        if not self._current:
            self.cancel()

    def _on_answer(self, number: bytes, answer: Any) -> None:
        if answer.result().accepted:
            answer.result().get_result_async().add_done_callback(partial(self._on_result, number))
        else:
            self._end(number, Outcome.NOT_READY, REFUSING)

    def _on_feedback(self, number: bytes, message: Any) -> None:
        if number == self._current:
            feedback = Feedback(message.feedback.distance_remaining, message.feedback.number_of_recoveries)
            self.mission.dispatcher.hear(feedback, self._node.now())

    def _on_result(self, number: bytes, answer: Any) -> None:
        status, result = answer.result().status, answer.result().result
        failed = Outcome.NOT_READY if result.error_code in NOT_READY else Outcome.ABORTED
        self._end(number, OUTCOMES.get(status, failed), result.error_msg or failure_name(result.error_code))

    def _end(self, number: bytes, outcome: Outcome, why: str) -> None:
        if number == self._current:
            self._current = None
            self.mission.dispatcher.end(outcome, why, self._node.now())
