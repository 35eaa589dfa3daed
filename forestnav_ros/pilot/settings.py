"""The pilot's parameters."""

from forestnav_ros.settings import Settings, number, option


class PilotSettings(Settings):
    velocity_stamped: bool = option(False, "Publish TwistStamped, as diff_drive_controller wants, and not Twist.")
    preview: bool = option(
        False, "Nothing is driven: velocity goes to preview/cmd_vel, and the pilot arms itself whenever it may."
    )
    needs_goal: bool = option(False, "Hold unless goals keep coming. The modes that follow a route set it.")
    needs_depth: bool = option(False, "Hold until depth is heard. Once it has been, its silence is a hold anyway.")
    nav2: bool = option(False, "Take the velocity from nav2/cmd_vel, under the same stop rules, and do not steer.")
    grid_in_base: bool = option(False, "Publish ground/grid in the base frame, as when a filter owns odom.")
    timeout: float = number(0.3, "s", 0.1, 0.4, "A frame, odometry, IMU or joystick reading older than this is a hold.")
    hold_limit: float = number(10.0, "s", 0.5, 120, "A hold that lasts this long is a fault.")
    stuck_after: float = number(4.0, "s", 1, 60, "Driving this long with next to no motion in the odometry is a fault.")
    corridor: float = number(5.0, "m", 0.5, 100, "Hold when the position may be off by more than this (two sigma).")
    smoothing: float = number(0.3, "s", 0, 3, "Time constant over which answers and steering are averaged.")
    commitment: float = number(1.0, "s", 0, 10, "After starting a turn, the least time before turning the other way.")
    arrival: float = number(0.3, "m", 0, 50, "The rover stands still while the goal is this near.")
    look_ahead: float = number(1.0, "m", 0.3, 20, "How far along the road's centre line the rover aims.")
    margin: float = number(0.08, "m", 0, 1, "Room kept beside the footprint.")
    clearance: float = number(0.4, "m", 0.1, 5, "The least free way ahead at which the rover still drives on.")
    cycle: float = number(4.0, "s", 0.5, 30, "Pushed platform: how long each action is shown.")
    waypoint_every: int = number(10, "cycles", 2, 1000, "Pushed platform: how often to turn toward the goal.")
    deadman_button: int = number(4, "index", 0, 63, "While it is held, the joystick drives.")
    arm_button: int = number(7, "index", 0, 63, "Arms the rover.")
    disarm_button: int = number(1, "index", 0, 63, "Disarms the rover.")
    speed_axis: int = number(1, "index", 0, 63, "Joystick axis for speed; positive is forward.")
    turn_axis: int = number(0, "index", 0, 63, "Joystick axis for turning; positive is left.")
