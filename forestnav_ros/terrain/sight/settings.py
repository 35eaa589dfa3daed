"""The parameters of terrain by sight."""

from pathlib import Path
from typing import Literal

from forestnav_ros.resources import resource
from forestnav_ros.robot import Robot
from forestnav_ros.settings import Settings, number, option
from forestnav_ros.terrain.feel.model import load_model
from forestnav_ros.terrain.sight.methods import METHODS
from forestnav_ros.terrain.sight.saved import digest
from forestnav_ros.terrain.sight.sight import Sight
from forestnav_ros.terrain.sight.state_file import read_learner


class SightSettings(Settings):
    enabled: bool = option(True, "Learn what ground looks like from how it feels, and give the pilot its cost.")
    classifier: Literal["network", "histogram", "gabor", "ferns"] = option(
        "network", "A small network, an SVM on a*b* histograms, an SVM on colour and Gabor textures, or random ferns."
    )
    look_every: float = number(0.15, "m", 0.05, 5, "How far the rover moves between the frames that are looked at.")
    depth: bool = option(True, "Use depth images, if there are any. They must be aligned with the colour frames.")
    feel_model: str = option("", "The model that terrain_feel runs. Every mode copies it from terrain_feel.model.")
    state_file: str = option(
        "~/.local/state/forestnav/{node}.json",
        "Keeps what was learned over a restart; empty for none. {node} is the node's name.",
    )

    def load(self, robot: Robot) -> Sight | None:
        """None if it is not enabled. It neither reads nor writes the state file."""
        if not self.enabled:
            return None
        default = read_learner(default_file(self.classifier), {"classifier": self.classifier})
        return Sight(robot, METHODS[self.classifier], default, self.look_every, self.depth)

    def origin(self, robot: Robot) -> dict[str, str]:
        """What must be the same for saved learning to hold."""
        feel = digest(load_model(Path(self.feel_model).expanduser())) if self.feel_model else ""
        return {"classifier": self.classifier, "feel model": feel, "robot": digest(robot.camera, robot.footprint)}


def default_file(classifier: str) -> Path:
    return resource(f"models/terrain-sight/{classifier}.json")
