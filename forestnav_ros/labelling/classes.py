"""What a pixel can be labelled as, by the numbers of the Yamaha-CMU Off-Road data set."""

from enum import IntEnum


class Label(IntEnum):
    UNLABELLED = 0
    SMOOTH_TRAIL = 1
    GRASS = 2
    """And any other ground beside a trail that can be driven."""
    ROUGH_TRAIL = 3
    PUDDLE = 4
    OBSTACLE = 5
    LOW_VEGETATION = 6
    HIGH_VEGETATION = 7
    SKY = 8


ROAD = (Label.SMOOTH_TRAIL, Label.ROUGH_TRAIL)
FREE = (*ROAD, Label.GRASS)
