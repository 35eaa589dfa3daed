"""The network from the body's tilt to the back's angle, and its file."""

import math
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from forestnav_ros.model_files import read_model
from forestnav_ros.resources import resource
from forestnav_ros.whegs.chassis import Chassis

FORMAT, FILE = 1, "back.json"
INPUTS, HIDDEN = 3, 4
GENES = (INPUTS + 1) * HIDDEN + HIDDEN + 1
Genes = Annotated[tuple[Annotated[float, Field(ge=-1e3, le=1e3)], ...], Field(min_length=GENES, max_length=GENES)]
"""Each hidden unit's weights and bias, and then the output's."""


class Controller(BaseModel, frozen=True):
    """What the file holds."""

    format: int = FORMAT
    chassis: Chassis
    """That it was evolved for."""
    genes: Genes


class Network:
    def __init__(self, genes: Genes) -> None:
        self._hidden = np.reshape(genes[: -HIDDEN - 1], (HIDDEN, INPUTS + 1))
        self._output, self._bias = np.array(genes[-HIDDEN - 1 : -1]), genes[-1]

    def __call__(self, pitch: float, rise: float, bend: float) -> float:
        """The bend to make for. Bends are shares of the joint's range, and all is positive with the nose up."""
        return math.tanh(self._output @ np.tanh(self._hidden @ (2 * pitch - 1, 4 * rise, bend, 1.0)) + self._bias)


def load_controller(path: str | Path | None = None) -> Controller:
    """`path` is the folder that `whegs evolve` wrote, or the file in it. Without one, the shipped controller."""
    return read_model(Controller, Path(path).expanduser() if path else resource("models"), FILE, "whegs evolve")
