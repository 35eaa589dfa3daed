"""Stands in for the rover's devices, its motors and the clock, and for the person who pushes it."""

from typing import Any

from rosgraph_msgs.msg import Clock
from std_srvs.srv import SetBool

from forestnav_ros import messages, topics
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.outgoing import OK, WARN, Health
from forestnav_ros.pilot.readings import Decision, Goal, Odometry, State
from forestnav_ros.route.readings import Fix
from forestnav_ros.sim.person import Person
from forestnav_ros.sim.settings import SimulatorSettings
from forestnav_ros.sim.simulator import EPOCH, FRAME_RATES, TICKS_PER_S, Simulator
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.pixels import size_of

SENT = (
    topics.CLOCK,
    topics.IMAGE,
    topics.CAMERA_INFO,
    topics.DEPTH,
    topics.IMU,
    topics.JOINTS,
    topics.ODOMETRY,
    topics.GPS,
    topics.TRUTH,
)
WORLD_FRAME = "world"


class SimulatorNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("simulator", **options)
        settings = self.declare_settings(SimulatorSettings)
        self._simulator = Simulator(settings.scenario, settings.seed, self.robot, settings.width)
        self._simulator.frame()  # The first takes long, and shows whether there is OpenGL.
        self._out = {topic: self.publisher(topic) for topic in SENT}
        self._tf = self.publisher(topics.TF) if settings.publish_tf else None
        self._person = Person(self._simulator) if self.robot.platform == "pushed" else None
        self._decision: Decision | None = None
        self._goal: Goal | None = None
        self._arm = self.create_client(SetBool, "pilot/arm") if settings.arm else None
        self.subscribe(topics.CMD_VEL, lambda twist: self._simulator.command(twist.linear.x, twist.angular.z))
        self.subscribe(topics.DECISION, self._on_decision)
        self.subscribe(topics.GOAL, self._on_goal)
        self.create_timer(1 / TICKS_PER_S / settings.speed, self._tick, clock=self.steady_clock)

    def _on_goal(self, message: Any) -> None:
        self._goal = messages.read_goal(message)

    def _on_decision(self, message: Any) -> None:
        self._decision = decision = messages.read_decision(message)
        ready = decision and decision.state is State.DISARMED and self._goal and self._has_viewers()
        if ready and self._arm and self._arm.service_is_ready():
            self._arm.call_async(SetBool.Request(data=True))
            self._arm = None

    def _has_viewers(self) -> bool:
        return bool(self._out[topics.IMAGE].get_subscription_count() >= 2)

    def _tick(self) -> None:
        simulator = self._simulator
        if self._person and self._decision:
            self._person.act(self._decision, self._goal)
        readings, now = simulator.tick(), EPOCH + simulator.time
        self._out[topics.CLOCK].publish(Clock(clock=convert.header(now).stamp))
        for reading in readings:
            self._publish(reading, now)
        truth = sensor_messages.odometry(
            simulator.physics.pose, convert.header(now, WORLD_FRAME), self.robot.frames.base
        )
        self._out[topics.TRUTH].publish(truth)
        if simulator.ticks % (TICKS_PER_S // FRAME_RATES[self.robot.platform]) == 0:
            self._publish_frame(convert.header(now, self.robot.frames.camera))

    def _publish(self, reading: object, now: float) -> None:
        frames = self.robot.frames
        match reading:
            case WheelJoints():
                self._velocity = self.robot.wheels.motion(*reading.rates)
                self._out[topics.JOINTS].publish(sensor_messages.joints(reading, now))
            case Odometry():
                message = sensor_messages.odometry(
                    reading, convert.header(now, frames.odom), frames.base, self._velocity
                )
                self._out[topics.ODOMETRY].publish(message)
                if self._tf:
                    self._tf.publish(sensor_messages.odometry_transform(message))
            case Imu():
                self._out[topics.IMU].publish(sensor_messages.imu(reading, now))
            case Fix():
                self._out[topics.GPS].publish(sensor_messages.fix(reading, convert.header(now, frames.base)))

    def _publish_frame(self, header: Any) -> None:
        picture, camera = self._simulator.frame(), self._simulator.camera
        self._out[topics.CAMERA_INFO].publish(sensor_messages.camera_info(camera.lens, size_of(picture), header))
        self._out[topics.IMAGE].publish(convert.image(picture, header))
        if self._out[topics.DEPTH].get_subscription_count():
            self._out[topics.DEPTH].publish(convert.image(camera.depth(), header))

    def health(self) -> Health:
        collisions = len(self._simulator.physics.collisions)
        figures: dict[str, object] = {"time": self._simulator.time, "collisions": collisions}
        return (WARN, "the rover has hit an obstacle", figures) if collisions else (OK, "running", figures)

    def close(self) -> None:
        self._simulator.close()


NODE = SimulatorNode


def main() -> int:
    return run_nodes(NODE)
