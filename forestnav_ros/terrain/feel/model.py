"""A fitted terrain model. Its file is JSON, so loading one runs no code."""

from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from forestnav_ros.errors import InputError
from forestnav_ros.model_files import read_model
from forestnav_ros.robot import Robot
from forestnav_ros.settings import unknown
from forestnav_ros.terrain.feel import features
from forestnav_ros.terrain.feel.sensors import Sensors
from forestnav_ros.terrain.felt import UNKNOWN

FILE, FORMAT = "model.json", 1
LONGEST_NAME = 60
CHASSIS = {"footprint", "wheels", "imu"}
"""The parts of a profile that bear on how ground feels."""


def name_problem(name: str) -> str | None:
    if name.lower() == UNKNOWN:
        return f"{UNKNOWN!r} is the answer on new ground, and cannot name a class"
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and name == name.strip()):
        return f"the name {name!r} should be 1 to {LONGEST_NAME} printable characters, with no space at either end"
    if name[0] in "=+-@":
        return f"the name {name!r} starts with {name[0]}, so a spreadsheet would take it for a formula"
    return None


def _valid_name(name: str) -> str:
    if problem := name_problem(name):
        raise ValueError(problem)
    return name


Share = Annotated[float, Field(ge=0, le=1)]
Number = Annotated[float, Field(ge=-1e15, le=1e15)]
Positive = Annotated[float, Field(gt=1e-15, le=1e15)]
"""Far beyond any fitted value, and short of what would overflow in the filter."""
Rows = list[list[Number]]


class Data(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class State(Data):
    """Of the hidden Markov model. States that share a name are one class."""

    name: Annotated[str, AfterValidator(_valid_name)]
    seconds: Positive
    """Of driving that it was learned from."""
    cost: Share
    roughness: Share
    slip: Share
    effort: Share
    weights: list[Number]
    bias: Number
    """With `weights`, from the features to the state's log likelihood."""
    examples: Rows
    reach: Positive
    """The squared distance from the nearest examples beyond which ground is new."""
    paces: tuple[Number, Number]
    """The span of the first circumstance, the log of the wheels' rate, that it was learned at."""


class Model(Data):
    format: int = FORMAT
    robot: Robot
    sensors: Sensors
    weight_current: Number = Field(ge=0)
    edited: bool = False
    """Whether the user has named or merged classes."""
    centre: list[Number]
    effects: Rows
    """Of each circumstance on each feature."""
    projection: Rows
    """From the features to the space of the examples."""
    states: list[State] = Field(min_length=1)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        count, width = features.COUNT, len(self.projection[0]) if self.projection else 0
        expected: list[tuple[Any, tuple[int, ...]]] = [
            (self.centre, (count,)),
            (self.effects, (len(features.circumstances(0, 0, 0)), count)),
            (self.projection, (count, width)),
            *((state.weights, (features.CROSSED,)) for state in self.states),
            *((state.examples, (len(state.examples), width)) for state in self.states),
        ]
        if any(np.shape(values) != shape for values, shape in expected):
            raise ValueError("its tables do not fit together")
        return self

    @property
    def classes(self) -> dict[str, list[State]]:
        return {state.name: [s for s in self.states if s.name == state.name] for state in self.states}

    def figure(self, name: str, which: str = "cost") -> float:
        """A class's cost, roughness, slip or effort."""
        states = self.classes[name]
        return float(np.average([getattr(s, which) for s in states], weights=[s.seconds for s in states]))

    def renamed(self, names: dict[str, str]) -> "Model":
        """Classes that get the same name become one."""
        for old, new in names.items():
            if problem := name_problem(new) if old in self.classes else unknown("class", old, self.classes):
                raise InputError(problem)
        states = [state.model_copy(update={"name": names.get(state.name, state.name)}) for state in self.states]
        return self.model_copy(update={"states": states, "edited": True})


def chassis_difference(ours: Robot, other: Robot) -> str | None:
    """The first figure that is too far off for one model to serve both. Calibrating the wheels again is not."""
    theirs = other.model_dump()
    for part, values in ours.model_dump(include=CHASSIS).items():
        for name, value in values.items():
            if abs(value - theirs[part][name]) > (10 if part == "imu" else 0.1 * value):
                return f"{part}.{name} {value:g}, not {theirs[part][name]:g}"
    return None


def load_model(path: Path) -> Model:
    """`path` is the folder that `terrain fit` wrote, or the model's file in it."""
    return read_model(Model, path, FILE, "terrain fit")
