"""The steering paper's actions."""

from enum import StrEnum


class Action(StrEnum):
    GS = "GS"  # go straight
    TL = "TL"  # turn left
    TR = "TR"  # turn right
    GB = "GB"  # go back
    WAYPOINT = "WAYPOINT"  # turn toward the goal
    LIFT = "LIFT"  # carry the pushed platform over the obstacle
    STOP = "STOP"  # disarmed, or a hold that clears by itself
    FAULT = "FAULT"  # stopped until armed again


CLASSES = (Action.GS, Action.TL, Action.TR, Action.GB)
"""The classifier's answers, in the order of its outputs."""
