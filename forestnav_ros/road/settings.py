"""The road-centre extractor's parameters."""

from pathlib import Path

from forestnav_ros.resources import resource
from forestnav_ros.road.extractor import RoadExtractor
from forestnav_ros.settings import Settings, option


class RoadSettings(Settings):
    model: str = option("", "A .tflite file that gives road and free ground; empty for the shipped one.")
    yolo_model: str = option("", "A YOLOv8-seg .tflite export to take the road mask from instead.")

    def load(self) -> RoadExtractor:
        model = Path(self.model or resource("models/road.tflite")).expanduser()
        return RoadExtractor(model, Path(self.yolo_model).expanduser() if self.yolo_model else None)
