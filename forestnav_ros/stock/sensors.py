"""The joystick, IMU and GPS receiver."""

from forestnav_ros import topics
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.stock.program import Program
from forestnav_ros.stock.urdf import IMU_FRAME

GPS_PORT = "/dev/forestnav-gps"
IMU_BUS = 3
"""I2C in software: a BNO055 stretches the clock, which the Pi's I2C hardware gets wrong."""


def joystick(pilot: PilotSettings) -> Program:
    """A stick that is held still must be repeated, or the pilot would take it for lost."""
    return Program("joy", "joy_node", {"autorepeat_rate": max(20.0, 4 / pilot.timeout)}, {"joy": topics.JOY.name})


def imu() -> Program:
    parameters = {"connection_type": "i2c", "i2c_bus": IMU_BUS, "data_query_frequency": 30, "frame_id": IMU_FRAME}
    return Program("bno055", "bno055", parameters, {"bno055/imu": topics.IMU.name})


def gps(port: str, baud: int) -> Program:
    return Program("nmea_navsat_driver", "nmea_serial_driver", {"port": port, "baud": baud}, {"fix": topics.GPS.name})
