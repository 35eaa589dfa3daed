"""What the rover has felt under its wheels."""

from dataclasses import dataclass

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Felt:
    terrain: str
    """A class of the fitted model. `UNKNOWN` on new ground, and without a model."""
    confidence: float
    cost: float
    """From 0 on smooth, firm ground to 1 on the worst that it should drive."""
    moving: bool
    """False at a standstill, when the class, confidence and cost repeat the last answer."""
    since: float
    """When the stretch of driving that this describes began."""
