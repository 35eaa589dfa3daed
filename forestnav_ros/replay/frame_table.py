"""The columns of frames.csv."""

from forestnav_ros.pilot.readings import Decision
from forestnav_ros.road.extractor import Road
from forestnav_ros.steering.classifier import Steering
from forestnav_ros.tables import file_cell

FRAMES = "frames.csv"


def frame_row(file: str, steering: Steering, road: Road) -> dict[str, object]:
    return {"file": file_cell(file), "action": steering.action, "confidence": steering.confidence, **road.measures()}


def decision_row(decision: Decision) -> dict[str, object]:
    return {
        "decision": decision.action,
        "reason": decision.reason,
        "state": decision.state,
        "speed": float(decision.speed),
        "turn_rate": float(decision.turn_rate),
    }
