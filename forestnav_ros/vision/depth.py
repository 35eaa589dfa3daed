"""A depth image, as every driver hands it to the core."""

from dataclasses import dataclass

from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.pixels import Array


@dataclass(frozen=True)
class Depth:
    metres: Array
    """Along the optical axis, for each pixel. NaN or zero where there is no reading."""
    frame_id: str = ""
    lens: Lens | None = None
    """None if it has the colour frame's view."""
