"""The parameters of the bending back."""

from forestnav_ros.settings import Settings, number, option


class BackSettings(Settings):
    model: str = option("", "From `forestnav whegs evolve`; empty for the shipped one.")
    joint: str = option("back_joint", "Its name in joint_states. Empty if it reports nothing and starts straight.")
    reversed: bool = option(False, "For a joint whose positive angle lowers the front.")
    up_deg: float = number(90.0, "°", 0, 90, "How far the front may rise, if less than on the model's chassis.")
    down_deg: float = number(90.0, "°", 0, 90, "How far it may drop, likewise.")
    rate_deg: float = number(720.0, "°/s", 1, 720, "How fast the command may change, likewise.")
    imu_timeout: float = number(0.25, "s", 0.05, 1, "The back keeps still once the IMU has been silent for this long.")
    needs_pilot: bool = option(True, "The back moves only while the pilot lets the rover drive.")
