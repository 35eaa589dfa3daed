"""The profile, the parameters and the models. After a fault in a file, the other checks go on with the defaults."""

import math
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from forestnav_ros.doctor.findings import Finding, Level
from forestnav_ros.errors import ForestnavError, ModelError
from forestnav_ros.parameters import Parameters, load_parameters
from forestnav_ros.robot import Robot, load_robot
from forestnav_ros.vision.body import Body
from forestnav_ros.vision.pixels import Array


def check_robot(path: Path | None) -> tuple[Robot, Finding]:
    try:
        robot = load_robot(path)
    except ForestnavError as error:
        return Robot(), Finding("profile", Level.FAULT, str(error), "Correct it; config/robot.yaml shows every name.")
    found = f"{robot.platform}, {robot.wheels.diameter:g} m wheels, camera {robot.camera.height:g} m up"
    return robot, Finding("profile", Level.OK, f"{path or 'the shipped one'}: {found}")


def check_parameters(path: Path | None) -> tuple[Parameters, Finding]:
    try:
        return load_parameters(path), Finding("parameters", Level.OK, str(path or "the shipped ones"))
    except ForestnavError as error:
        return Parameters(), Finding("parameters", Level.FAULT, str(error), "Correct it; see docs/parameters.md.")


def check_models(robot: Robot, parameters: Parameters) -> Iterator[Finding]:
    size = parameters.camera.width, parameters.camera.height
    picture = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 3), np.uint8)

    def steering() -> Callable[[], Array]:
        classify = parameters.steering_classifier.load()
        return lambda: classify(picture).probabilities

    def road() -> Callable[[], Array]:
        extract, camera = parameters.road_centre.load(), Body(robot).camera("", size)
        return lambda: extract(picture, camera).logits

    yield _check_model("steering model", "steering_classifier.model", steering, parameters.pilot.timeout)
    yield _check_model("road model", "road_centre.model", road, parameters.pilot.timeout)
    if parameters.terrain_feel.model:
        yield _check_terrain_model(robot, parameters)


def _check_terrain_model(robot: Robot, parameters: Parameters) -> Finding:
    try:
        model = parameters.terrain_feel.load(robot).model
    except ForestnavError as error:
        return Finding("terrain model", Level.FAULT, str(error), "Set terrain_feel.model to one of this robot's.")
    return Finding("terrain model", Level.OK, ", ".join(model.classes if model else ()))


def _check_model(check: str, parameter: str, load: Callable[[], Callable[[], Array]], timeout: float) -> Finding:
    try:
        answer = load()
        if not math.isfinite(answer().sum()):
            raise ModelError("its answer is not a number")
    except ForestnavError as error:
        return Finding(check, Level.FAULT, str(error), f"Set {parameter} to a sound file, or reinstall forestnav.")
    seconds = min(timeit.repeat(answer, number=1, repeat=5))
    found = f"answers in {1000 * seconds:.1f} ms"
    if seconds > timeout / 2:  # An answer must last until the next one is ready.
        fix = f"That is too slow for a pilot.timeout of {timeout:g} s: take a smaller model, or free the processor."
        return Finding(check, Level.WARNING, found, fix)
    return Finding(check, Level.OK, found)
