"""The parameters of terrain by feel."""

from pathlib import Path

from forestnav_ros.errors import ModelError
from forestnav_ros.robot import Robot
from forestnav_ros.settings import Settings, number, option
from forestnav_ros.terrain.feel.feel import Feel
from forestnav_ros.terrain.feel.model import chassis_difference, load_model


class FeelSettings(Settings):
    model: str = option("", "From `forestnav terrain fit`. With none, the ground gets a cost but no name.")
    weight_current: float = number(
        0.0, "A", 0, 1000, "Of each motor, if together they pulled the rover's weight; 0 to learn it while driving."
    )

    def load(self, robot: Robot) -> Feel:
        model = load_model(Path(self.model).expanduser()) if self.model else None
        if model and (difference := chassis_difference(model.robot, robot)):
            raise ModelError(
                f"the terrain model {self.model} is of a robot with {difference}; "
                "give the profile that it was fitted with, or fit one for this robot"
            )
        return Feel(robot, model, self.weight_current)
