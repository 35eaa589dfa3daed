"""The parameters of terrain by feel."""

from forestnav_ros.robot import Robot
from forestnav_ros.settings import Settings, option
from forestnav_ros.terrain.feel.feel import Feel


class FeelSettings(Settings):
    model: str = option("", "From `forestnav terrain fit`. With none, the ground gets a cost but no name.")

    def load(self, robot: Robot) -> Feel:
        return Feel(robot)
