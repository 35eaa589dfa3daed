"""The wheels' reading."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WheelJoints:
    """Left, then right. What a robot does not measure is NaN."""

    angles: tuple[float, float]
    rates: tuple[float, float]
    currents: tuple[float, float] | None = None
    """Of the motors, in amperes."""
