"""What the waypoint manager keeps over a restart. Places are metres east and north of the route's first point."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Metres = Annotated[float, Field(ge=-1e7, le=1e7)]


class Saved(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    version: Literal[1] = 1
    route: str
    """A digest of the points that are followed, and of whether they are a round trip."""
    time: float = 0.0
    """When it was written, by the wall clock."""
    leg: int = Field(ge=0)
    along: Metres
    place: tuple[Metres, Metres]
    trail: list[tuple[Metres, Metres]] = Field(min_length=1)
    """It begins at home."""
    missed: list[int]
    returning: bool
    paused: bool
    finished: bool
