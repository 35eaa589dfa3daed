"""Every node's parameters together, read from one ROS parameter file by the launch files and by replay."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from forestnav_ros.contour.settings import ContourSettings
from forestnav_ros.errors import SettingsError
from forestnav_ros.hardware.settings import CameraSettings, EncoderSettings, RecorderSettings, RingSettings
from forestnav_ros.nav2.settings import InputSettings
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.resources import resource
from forestnav_ros.road.settings import RoadSettings
from forestnav_ros.route.settings import GateSettings, RouteSettings
from forestnav_ros.rows.settings import RowSettings
from forestnav_ros.settings import Settings
from forestnav_ros.sim.settings import SimulatorSettings
from forestnav_ros.steering.settings import SteeringSettings
from forestnav_ros.terrain.feel.settings import FeelSettings
from forestnav_ros.terrain.sight.settings import SightSettings
from forestnav_ros.whegs.settings import BackSettings
from forestnav_ros.yaml_files import read_yaml


class Parameters(Settings):
    """A field for each node, under the node's name."""

    camera: CameraSettings = CameraSettings()
    encoders: EncoderSettings = EncoderSettings()
    recorder: RecorderSettings = RecorderSettings()
    steering_classifier: SteeringSettings = SteeringSettings()
    road_centre: RoadSettings = RoadSettings()
    terrain_feel: FeelSettings = FeelSettings()
    terrain_sight: SightSettings = SightSettings()
    contour: ContourSettings = ContourSettings()
    nav2_inputs: InputSettings = InputSettings()
    gps_gate: GateSettings = GateSettings()
    waypoint_manager: RouteSettings = RouteSettings()
    row_planner: RowSettings = RowSettings()
    pilot: PilotSettings = PilotSettings()
    indicator: RingSettings = RingSettings()
    back: BackSettings = BackSettings()
    simulator: SimulatorSettings = SimulatorSettings()

    def changed(self, changes: Mapping[str, object], source: object = "the arguments") -> "Parameters":
        """`changes` are named as `pilot.timeout`."""
        values = self.model_dump()
        for name, value in changes.items():
            node, _, parameter = name.partition(".")
            values.setdefault(node, {})[parameter] = value
        return self.parse(values, source)


def load_parameters(path: str | Path | None = None) -> Parameters:
    """The file at `path`, or the shipped one. What it leaves out keeps its default."""
    path = Path(path).expanduser() if path else resource("config/params.yaml")
    content = read_yaml(path) or {}
    if not isinstance(content, dict):
        raise SettingsError(f"{path} should have a section for each node, such as `/**/pilot:`")
    changes: dict[str, Any] = {}
    for key, section in content.items():
        values = section.get("ros__parameters", section) if isinstance(section, dict) and len(section) == 1 else section
        misplaced = isinstance(values, dict) and any(name.endswith("parameters") for name in values)
        if not isinstance(values, dict | None) or key.endswith("*") or misplaced:
            raise SettingsError(
                f"{path}: `{key}` should name one node, with `ros__parameters:` and its values under it"
            )
        changes |= {f"{key.rpartition('/')[2]}.{name}": value for name, value in (values or {}).items()}
    return Parameters().changed(changes, path)
