"""A chassis on three axles of wheel-legs, with the back's joint on the middle one."""

from pathlib import Path

from forestnav_ros.errors import SettingsError
from forestnav_ros.settings import Settings, number
from forestnav_ros.yaml_files import read_yaml


class Chassis(Settings):
    wheg_radius: float = number(0.08, "m", 0.03, 0.3, "From the axle to the tip of a spoke.")
    spokes: int = number(3, "spokes", 3, 8, "On each wheg.")
    front_length: float = number(0.26, "m", 0.06, 1, "From the joint to the front axle.")
    rear_length: float = number(0.26, "m", 0.06, 1, "From the joint to the rear axle.")
    track: float = number(0.28, "m", 0.1, 1.5, "Between the left and right whegs.")
    thickness: float = number(0.05, "m", 0.01, 0.4, "Of the body, which is centred on the axles.")
    mass: float = number(3.0, "kg", 0.3, 60, "Of everything.")
    rear_share: float = number(0.5, "of the body's mass", 0.2, 0.8, "In the rear half.")
    speed: float = number(0.32, "m/s", 0.05, 1.5, "Asked of the spokes' tips.")
    motor_torque: float = number(1.5, "N m", 0.02, 200, "Of each wheg's motor, stalled.")
    motor_rpm: float = number(95.0, "rpm", 5, 1000, "Of each wheg's motor, with no load.")
    servo_torque: float = number(6.0, "N m", 0.05, 500, "Of the back's servo, stalled.")
    servo_rpm: float = number(46.0, "rpm", 2, 200, "Of the back's servo, with no load.")
    bend_deg: float = number(90.0, "°", 5, 90, "How far the back bends, either way.")
    bend_rate_deg: float = number(150.0, "°/s", 10, 720, "How fast its command may change.")


def load_chassis(path: Path | None, changes: dict[str, str], start: Chassis) -> Chassis:
    """`start`, with what the file at `path` gives, and then `changes`."""
    given = Chassis.parse(read_yaml(path), path).model_dump(exclude_unset=True) if path else {}
    chassis = Chassis.parse(start.model_dump() | given | changes, "--set")
    if min(chassis.front_length, chassis.rear_length) < 2 * chassis.wheg_radius:
        raise SettingsError("the whegs would hit each other: front_length and rear_length need twice the wheg_radius")
    if chassis.thickness >= 2 * chassis.wheg_radius:
        raise SettingsError("the whegs would not reach the ground: thickness must be under twice the wheg_radius")
    return chassis
