"""How far along its route the rover is."""

from dataclasses import dataclass
from enum import StrEnum


class Stage(StrEnum):
    WAITING = "waiting"
    FINDING_HEADING = "finding_heading"
    FOLLOWING = "following"
    RETURNING = "returning"
    PAUSED = "paused"
    STOPPED = "stopped"
    FINISHED = "finished"


@dataclass(frozen=True)
class Progress:
    state: Stage
    reason: str
    target: int
    """Index among the file's points of the one that the rover is heading for, or HOME."""
    metres_left: float
    off_route: float = 0.0
    missed: tuple[int, ...] = ()
    """Points that were skipped, or could not be reached."""
