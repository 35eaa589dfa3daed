"""Every topic, with its type, QoS and rate. Names are relative, so that namespaces work, unless ROS fixes them."""

from dataclasses import dataclass
from enum import Enum


class Qos(Enum):
    """Publishers are always reliable, so that every kind of subscriber hears them."""

    NEWEST = "best effort, depth 1"
    SENSOR = "best effort, depth 10"
    RELIABLE = "reliable, depth 10"
    LATCHED = "reliable, transient local"


@dataclass(frozen=True)
class Topic:
    name: str
    type: str
    qos: Qos
    rate: str
    meaning: str


FRAME = "each frame"

IMAGE = Topic("camera/image_raw", "sensor_msgs/Image", Qos.NEWEST, FRAME, "Any size and common encoding.")
COMPRESSED = Topic(f"{IMAGE.name}/compressed", "sensor_msgs/CompressedImage", Qos.NEWEST, FRAME, "JPEG or PNG.")
DEPTH = Topic("camera/depth/image_raw", "sensor_msgs/Image", Qos.NEWEST, FRAME, "32FC1 or 16UC1, aligned to colour.")
DEPTH_COMPRESSED = Topic(
    f"{DEPTH.name}/compressedDepth", "sensor_msgs/CompressedImage", Qos.NEWEST, FRAME, "PNG or RVL."
)
DEPTH_INFO = Topic("camera/depth/camera_info", "sensor_msgs/CameraInfo", Qos.NEWEST, FRAME, "If its view is its own.")
LEFT = Topic("stereo/left/image_raw", "sensor_msgs/Image", Qos.SENSOR, "≥ 5 Hz", "In place of a depth camera.")
RIGHT = Topic("stereo/right/image_raw", "sensor_msgs/Image", Qos.SENSOR, "≥ 5 Hz", "Within 20 ms of the left one.")
LEFT_INFO = Topic("stereo/left/camera_info", "sensor_msgs/CameraInfo", Qos.NEWEST, "any", "From a stereo calibration.")
RIGHT_INFO = Topic("stereo/right/camera_info", "sensor_msgs/CameraInfo", Qos.NEWEST, "any", "Its P holds the baseline.")
CAMERA_INFO = Topic("camera/camera_info", "sensor_msgs/CameraInfo", Qos.NEWEST, FRAME, "Wins over the profile's view.")
TF_STATIC = Topic("/tf_static", "tf2_msgs/TFMessage", Qos.LATCHED, "once", "Wins over the profile's mounts.")
IMU = Topic("imu/data", "sensor_msgs/Imu", Qos.SENSOR, "≥ 10 Hz", "For tilt, and to steady the ground projection.")
ODOMETRY = Topic("odom", "nav_msgs/Odometry", Qos.SENSOR, "≥ 5 Hz", "Moves the ground grid; shows being stuck.")
JOINTS = Topic(
    "joint_states", "sensor_msgs/JointState", Qos.SENSOR, "50 Hz", "The wheels' angles, speeds and currents."
)
TF = Topic("/tf", "tf2_msgs/TFMessage", Qos.RELIABLE, "50 Hz", "From the encoders with publish_tf, and in replay.")
GPS = Topic("gps/fix", "sensor_msgs/NavSatFix", Qos.SENSOR, "any", "For routes, and recorded.")
GATED_FIX = Topic("gps/gated", "sensor_msgs/NavSatFix", Qos.RELIABLE, "any", "The good fixes, for robot_localization.")
HEADING = Topic("gps/heading", "sensor_msgs/Imu", Qos.RELIABLE, "10 Hz", "Only the yaw, from true east.")
FUSED_FIX = Topic("gps/filtered", "sensor_msgs/NavSatFix", Qos.SENSOR, "≥ 2 Hz", "robot_localization's position.")
FUSED_POSE = Topic("odometry/global", "nav_msgs/Odometry", Qos.SENSOR, "≥ 2 Hz", "robot_localization's heading.")
JOY = Topic("joy", "sensor_msgs/Joy", Qos.SENSOR, "≥ 5 Hz", "Manual override, arming and disarming.")
EMERGENCY_STOP = Topic("emergency_stop", "std_msgs/Bool", Qos.RELIABLE, "any", "True is a fault. Heard with any QoS.")
GOAL = Topic("goal", "geometry_msgs/PoseWithCovarianceStamped", Qos.SENSOR, "≥ 1 Hz", "Where to go, in the base frame.")
SPEED_LIMIT = Topic("speed_limit", "nav2_msgs/SpeedLimit", Qos.RELIABLE, "any", "Caps the speed; zero lifts the cap.")
MAP = Topic("map", "nav_msgs/OccupancyGrid", Qos.LATCHED, "once", "A map of a plantation's rows, as from map_server.")
NAV2_VEL = Topic("nav2/cmd_vel", "geometry_msgs/Twist", Qos.SENSOR, "≥ 5 Hz", "Nav2's velocity, with pilot.nav2.")
RVIZ_GOAL = Topic("goal_pose", "geometry_msgs/PoseStamped", Qos.RELIABLE, "any", "A place to send Nav2 to, from RViz.")

STEERING = Topic("steering/action", "vision_msgs/Classification", Qos.RELIABLE, FRAME, "Actions, likeliest first.")
ROAD_BRANCHES = Topic(
    "road/branches", "sensor_msgs/PointCloud2", Qos.RELIABLE, FRAME, "Every branch's centre and edges."
)
ROAD_CENTRE = Topic("road/centre_line", "nav_msgs/Path", Qos.RELIABLE, FRAME, "The branch that leads straightest on.")
ROAD_OFFSET = Topic("road/offset", "geometry_msgs/PoseStamped", Qos.RELIABLE, FRAME, "Its offset and heading error.")
ROAD_MASK = Topic("road/mask", "sensor_msgs/Image", Qos.NEWEST, FRAME, "mono8, at the frame's size.")
GROUND_SEEN = Topic("ground/seen", "nav_msgs/OccupancyGrid", Qos.RELIABLE, FRAME, "Free and blocked in this frame.")
TERRAIN_COST = Topic("terrain/cost", "nav_msgs/OccupancyGrid", Qos.RELIABLE, "each look", "0 for easy ground, to 100.")
HAZARD = Topic("contour/hazard", "nav_msgs/OccupancyGrid", Qos.RELIABLE, "each depth", "100: a slope, drop or water.")
DIRECTION = Topic("contour/direction", "geometry_msgs/Vector3Stamped", Qos.RELIABLE, "each depth", "Zero for none.")
ARROW = Topic("contour/arrow", "visualization_msgs/Marker", Qos.RELIABLE, "each depth", "The same, for RViz.")
CONTOUR_VIEW = Topic("contour/view", "sensor_msgs/Image", Qos.NEWEST, "each depth", "The agent's 5×5 input, as 32FC1.")
GROUND_MASK = Topic("ground/mask", "sensor_msgs/Image", Qos.SENSOR, FRAME, "Free ground, as a small mono8 picture.")
GROUND_GRID = Topic("ground/grid", "nav_msgs/OccupancyGrid", Qos.RELIABLE, "1 Hz", "Remembered, with odometry.")
GROUND_ROAD = Topic("ground/road", "nav_msgs/OccupancyGrid", Qos.RELIABLE, FRAME, "0 on the road, and 100 beside it.")
SCAN = Topic("ground/scan", "sensor_msgs/LaserScan", Qos.RELIABLE, FRAME, "For Nav2: free ground, in the base frame.")
COSTS = Topic("ground/cost", "nav_msgs/OccupancyGrid", Qos.LATCHED, "4 Hz", "For Nav2: road, terrain and obstacles.")
PACE = Topic("ground/speed_limit", "nav2_msgs/SpeedLimit", Qos.RELIABLE, "4 Hz", "For Nav2: by terrain and confidence.")
TERRAIN_FELT = Topic(
    "terrain/felt",
    "diagnostic_msgs/DiagnosticArray",
    Qos.RELIABLE,
    "4 Hz",
    "The ground under the wheels, and its cost.",
)
ROUTE = Topic("route/path", "nav_msgs/Path", Qos.RELIABLE, "1 Hz", "The route ahead, in the base frame.")
ROW_PATH = Topic("rows/path", "nav_msgs/Path", Qos.LATCHED, "each map", "Down every lane, in the map's frame.")
POSITION = Topic("route/position", "sensor_msgs/NavSatFix", Qos.RELIABLE, "1 Hz", "Where the rover believes it is.")
DECISION = Topic("pilot/decision", "diagnostic_msgs/DiagnosticArray", Qos.RELIABLE, "≥ 10 Hz", "Action and reason.")
CMD_VEL = Topic("cmd_vel", "geometry_msgs/Twist", Qos.RELIABLE, "≥ 10 Hz", "Or TwistStamped. Driven platform only.")
PREVIEW_VEL = Topic("preview/cmd_vel", "geometry_msgs/Twist", Qos.RELIABLE, "≥ 10 Hz", "Takes its place in replay.")
BACK_COMMAND = Topic(
    "back_controller/commands", "std_msgs/Float64MultiArray", Qos.RELIABLE, "50 Hz", "The back's angle, in radians."
)
STEERING_OVERLAY = Topic("steering/overlay", "sensor_msgs/Image", Qos.NEWEST, FRAME, "The action, on the frame.")
ROAD_OVERLAY = Topic("road/overlay", "sensor_msgs/Image", Qos.NEWEST, FRAME, "Masks, edges and centres, on the frame.")
TERRAIN_OVERLAY = Topic("terrain/overlay", "sensor_msgs/Image", Qos.NEWEST, "each look", "Classes and costs.")
RECORDING = Topic("recorder/recording", "std_msgs/Bool", Qos.RELIABLE, "10 Hz", "Frames are reaching the disk.")
RINGS = Topic("indicator/image", "sensor_msgs/Image", Qos.NEWEST, "10 Hz", "A drawing of the rings.")
TRUTH = Topic("truth", "nav_msgs/Odometry", Qos.SENSOR, "20 Hz", "The simulated rover's true pose. No node reads it.")
CLOCK = Topic("/clock", "rosgraph_msgs/Clock", Qos.NEWEST, "20 Hz", "From the simulator, moved into its namespace.")
DIAGNOSTICS = Topic("/diagnostics", "diagnostic_msgs/DiagnosticArray", Qos.RELIABLE, "1 Hz", "Each node's health.")

ALL = [value for value in list(globals().values()) if isinstance(value, Topic)]
