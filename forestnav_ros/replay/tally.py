"""A run's figures, gathered frame by frame."""

from collections import Counter

from forestnav_ros.errors import FrameError
from forestnav_ros.pilot.readings import State
from forestnav_ros.stack import Result
from forestnav_ros.steering.actions import CLASSES, Action

SUSPICIOUS_SHARE = 0.3


class Tally:
    def __init__(self, timeout: float) -> None:
        self.frames, self.elapsed, self._timeout = 0, 0.0, timeout
        self.dropped, self.first_error = 0, ""
        self._actions, self._states, self._stops = Counter[str](), Counter[str](), Counter[str]()
        self._with_road = self._forks = self._gaps = self._jumps = self._too_narrow = 0
        self._confidence = self._speed = 0.0
        self._stamp: float | None = None

    def drop(self, error: FrameError) -> None:
        self.dropped, self.first_error = self.dropped + 1, self.first_error or str(error)

    def add(self, stamp: float, result: Result) -> None:
        step, self._stamp = 0.0 if self._stamp is None else stamp - self._stamp, stamp
        self.frames, self.elapsed = self.frames + 1, self.elapsed + max(step, 0)
        self._gaps += step > self._timeout
        self._jumps += step < 0
        self._actions[result.steering.action] += 1
        self._states[result.decision.state] += 1
        if result.decision.state in (State.HOLD, State.FAULT):
            self._stops[result.decision.reason] += 1
        self._too_narrow += result.decision.action in CLASSES[1:] and result.steering.action is Action.GS
        self._with_road += result.road.centre is not None
        self._forks += len(result.road.branches) > 1
        self._confidence += result.steering.confidence if result.steering.confidence > 0 else 0
        self._speed += result.decision.speed

    def figures(self) -> dict[str, object]:
        return {
            "frames": self.frames,
            "dropped_frames": self.dropped,
            "duration_s": round(self.elapsed, 3),
            "actions": {str(action): self._actions[action] for action in CLASSES},
            "mean_confidence": round(self._confidence / self.frames, 4),
            "road_centre_share": round(self._with_road / self.frames, 4),
            "fork_share": round(self._forks / self.frames, 4),
            "mean_speed": round(self._speed / self.frames, 4),
            "states": self._states,
            "stops": self._stops,
        }

    def notes(self) -> list[str]:
        notes = {
            f"Frames that could not be decoded: {self.dropped}. The first: {self.first_error}.": self.dropped,
            f"Gaps of over {self._timeout:g} s between frames, in which a rover would hold: {self._gaps}.": self._gaps,
            f"Times that the frames' stamps jump backward: {self._jumps}.": self._jumps,
        }
        if self._too_narrow > SUSPICIOUS_SHARE * self.frames:
            note = f"In {self._too_narrow} frames that the classifier finds open, the pilot finds no room to drive on."
            notes[f"{note} If this camera is higher than the robot profile says, give its height with --robot."] = 1
        return [note for note, count in notes.items() if count]
