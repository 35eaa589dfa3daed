"""The steering classifier's parameters."""

from pathlib import Path

from forestnav_ros.resources import resource
from forestnav_ros.settings import Settings, option
from forestnav_ros.steering.classifier import SteeringClassifier


class SteeringSettings(Settings):
    model: str = option("", "A .tflite file that answers GS, TL, TR, GB; empty for the shipped one.")

    def load(self) -> SteeringClassifier:
        return SteeringClassifier(Path(self.model or resource("models/steering.tflite")).expanduser())
