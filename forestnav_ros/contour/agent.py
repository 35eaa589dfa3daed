"""An evolved agent, with the chassis that it was evolved for, as it is stored in JSON."""

from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from forestnav_ros.contour.chassis import Chassis
from forestnav_ros.contour.networks import NETWORKS
from forestnav_ros.contour.view import REACH, SIDE, view_of
from forestnav_ros.model_files import read_model
from forestnav_ros.resources import resource
from forestnav_ros.settings import unknown
from forestnav_ros.vision.pixels import Array

NAME = "agent.json"
LARGEST_GENE = 1e4
PROBES = np.linspace(0, 2, 201)
"""The slopes that it is tried on, in the chassis's limits."""


class Agent(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format: Literal[1] = 1
    """Changes with the view or a network's layout."""
    network: str
    chassis: Chassis
    genes: tuple[float, ...]

    @model_validator(mode="after")
    def _fits_its_network(self) -> Self:
        if self.network not in NETWORKS:
            raise ValueError(unknown("network", self.network, NETWORKS))
        if len(self.genes) != (size := NETWORKS[self.network].size) or max(map(abs, self.genes)) > LARGEST_GENE:
            raise ValueError(f"a {self.network} network has {size} genes, none past ±{LARGEST_GENE:g}")
        return self

    def scores(self, views: Array, bearings: Array, headings: Array) -> Array:
        """Of each move, for each view."""
        genes = np.tile(np.array(self.genes, np.float32), (len(views), 1))
        return NETWORKS[self.network](genes, views / self.chassis.climb, bearings, headings)

    def policy(self, walkers: Array, views: Array, bearings: Array, headings: Array) -> Array:
        return self.scores(views, bearings, headings)

    @cached_property
    def limits(self) -> tuple[float, float]:
        """What it has learned: the steepest slopes, up and down, that it takes on the only way to the goal.

        It is set on a causeway that ramps toward the goal and is level behind, and goes on or turns back.
        """
        found = []
        for limit in (self.chassis.climb, -self.chassis.drop):
            heights = np.full((len(PROBES), SIDE, SIDE), np.nan)
            heights[:, REACH] = np.outer(limit * PROBES, [0, 0, 0, 1, 1])
            ahead = np.zeros(len(PROBES), np.float32)
            goes_on = self.scores(view_of(heights), ahead, ahead).argmax(axis=1) == 0
            found.append(float(abs(limit) * PROBES[max(np.cumprod(goes_on).sum() - 1, 0)]))
        return found[0], found[1]


def load_agent(path: str | Path | None = None) -> Agent:
    """From a file or an evolution's folder, or the shipped one."""
    path = Path(path).expanduser() if path else resource("models/contour.json")
    return read_model(Agent, path, NAME, "contour evolve")
