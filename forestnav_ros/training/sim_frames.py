"""`forestnav simulate`: a data set of simulated frames, each with its true mask and the expert's action."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from forestnav_ros.errors import InputError
from forestnav_ros.labelling.classes import FREE
from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.replay.folder import run_folder, write_summary
from forestnav_ros.road.extractor import WORKING_SIZE
from forestnav_ros.robot import CameraMount, Robot
from forestnav_ros.sim.camera import SimCamera
from forestnav_ros.sim.look import Look
from forestnav_ros.sim.loop import Loop
from forestnav_ros.sim.physics import standing
from forestnav_ros.sim.scenarios import make_world, stream
from forestnav_ros.sim.settings import FRAME_WIDTH, TRAINING_SEEDS
from forestnav_ros.sim.simulator import Simulator
from forestnav_ros.sim.stands import direction
from forestnav_ros.sim.world import World
from forestnav_ros.steering.actions import Action
from forestnav_ros.tables import Table
from forestnav_ros.training.expert import expert_action
from forestnav_ros.training.photos import load_photos
from forestnav_ros.training.sim_looks import Wardrobe
from forestnav_ros.training.simulated import SIMULATED
from forestnav_ros.vision.pixels import Array, Picture
from forestnav_ros.vision.rotations import about
from forestnav_ros.workers import Workers, in_parallel
from forestnav_ros.workers.fingerprint import model_files

SCENARIOS = (*("short-trail", "site-a", "short-trail", "site-b") * 2, "patchwork")
FRAMES_PER_WORLD = 40
PATCH = 4.0
"""Poses lie this near one place, so that few tiles have to be made."""
DRIVE_S, LEAST_APART_S = 25.0, 0.35
WRONG_PIXELS = 0.03
KEPT_IF_RIGHT = (0.7, 0.25)
"""The share of other frames, and of those that call for GS."""
Shot = tuple[Odometry, Picture, Array]


@dataclass(frozen=True)
class Source:
    textures: Path | None
    photos: Path | None
    learner: Parameters | None
    """With the models that drive, so that the frames show where they get to. Without, poses are drawn at random."""


def simulate(source: Source, seeds: range, out: Path, jobs: Workers) -> dict[str, Any]:
    """Returns the summary."""
    if (out / SIMULATED).exists():
        raise InputError(f"{out} already holds a data set, which is never overwritten; choose another --out")
    _wardrobe(source.textures, source.photos)  # Bad input is reported before any worker starts.
    models = model_files(source.learner.model_dump()) if source.learner else []
    actions, reads = Counter[str](), [*filter(None, (source.textures, source.photos)), *models]
    with run_folder(out, "simulate", ["images", "labels", SIMULATED]) as draft:
        for folder in ("images", "labels"):
            (draft / folder).mkdir()
        with closing(Table(draft / SIMULATED)) as table:
            for rows in in_parallel(partial(_one_world, source, draft), seeds, "simulating", jobs, reads, draft):
                for row in rows:
                    table.add(row)
                    actions[row["action"] or "none"] += 1
        return write_summary(draft, "simulate", {"worlds": len(seeds), "actions": actions})


@cache
def _wardrobe(textures: Path | None, photos: Path | None) -> Wardrobe:
    return Wardrobe(textures, load_photos(photos) if photos else [])


def _one_world(source: Source, folder: Path, seed: int) -> list[dict[str, str]]:
    scenario = SCENARIOS[seed % len(SCENARIOS)]
    rng, rows, mount = stream(scenario, TRAINING_SEEDS + seed, "frames"), [], CameraMount()
    look = _wardrobe(source.textures, source.photos).look(rng)
    if source.learner:
        simulator = Simulator(scenario, TRAINING_SEEDS + seed, Robot(), look=look)
        world, shots = simulator.world, _driven(Loop(simulator, source.learner), rng)
    else:
        world, mount = make_world(scenario, TRAINING_SEEDS + seed), mount if rng.random() < 0.6 else _other_mount(rng)
        shots = _posed(world, look, mount, rng)
    for number, (pose, picture, labels) in enumerate(shots):
        name = f"{seed:06}_{number:03}"
        (folder / "images" / f"{name}.jpg").write_bytes(
            cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
        )
        (folder / "labels" / f"{name}.png").write_bytes(cv2.imencode(".png", labels)[1].tobytes())
        rows.append({"id": name, "scene": f"world {seed}", "action": expert_action(world.obstacles, pose, mount) or ""})
    return rows


def _other_mount(rng: np.random.Generator) -> CameraMount:
    return CameraMount(height=rng.uniform(0.13, 0.32), pitch_deg=rng.uniform(-1, 18), fov_deg=rng.uniform(42, 70))


def _posed(world: World, look: Look, mount: CameraMount, rng: np.random.Generator) -> Iterator[Shot]:
    with closing(SimCamera(world, look, mount, FRAME_WIDTH, rng)) as camera:
        for pose, _ in zip(_poses(world, mount.height, rng), range(FRAMES_PER_WORLD), strict=False):
            position, rotation = standing(world.land, pose)
            rotation = rotation @ about(rng.normal(0, 0.015, 3))
            picture = camera.frame(position, rotation, rng.normal(0, (0, 0.1, 0.4)), rng.uniform(0, 0.5))
            yield pose, picture, camera.labels(position, rotation)


def _poses(world: World, camera_height: float, rng: np.random.Generator) -> Iterator[Odometry]:
    """Along a trail, facing an obstacle, or anywhere."""
    middle = (
        rng.choice(world.trails[1].line[:1] if rng.random() < 0.5 else world.trails[0].line)
        if world.trails
        else world.goal / 2
    )
    around = world.obstacles[world.obstacles.gaps(middle) < 2 * PATCH]
    near = around[around.gaps(middle) < PATCH]
    while True:
        yaw, kind = rng.uniform(0, math.tau), rng.random()
        place = middle + rng.uniform(-PATCH, PATCH, 2)
        if world.trails and kind < 0.55:
            line = world.trails[0].line
            at = rng.choice(np.flatnonzero(np.hypot(*(line[:-1] - middle).T) < 1.5 * PATCH))
            place = line[at] + rng.normal(0, 0.35, 2)
            yaw = math.atan2(*(line[at + 1] - line[at])[::-1]) + rng.normal(0, 0.3) + math.pi * (rng.random() < 0.3)
        elif kind < (0.9 if world.trails else 0.7) and len(near):
            at = rng.integers(len(near))
            aim = near.start[at] + rng.random() * (near.end[at] - near.start[at])
            place = aim - direction(yaw) * (near.radius[at] + 0.12 + camera_height * rng.uniform(0.8, 9))
            yaw += rng.normal(0, 0.22)
        if around.gaps(place).min(initial=np.inf) > 0.2:
            yield Odometry(place[0], place[1], yaw)


def _driven(loop: Loop, rng: np.random.Generator) -> Iterator[Shot]:
    """Mostly the frames that the learner gets wrong."""
    simulator, kept = loop.simulator, -math.inf
    with closing(simulator):
        for step in takewhile(lambda step: step.time < DRIVE_S, loop):
            if step.time - kept < LEAST_APART_S:
                continue
            assert step.seen and step.picture is not None
            labels = simulator.camera.labels(simulator.physics.position, simulator.physics.rotation)
            free = np.isin(cv2.resize(labels, WORKING_SIZE, interpolation=cv2.INTER_NEAREST_EXACT), FREE)
            action = expert_action(simulator.world.obstacles, step.truth, simulator.robot.camera)
            mistaken = (
                action not in (None, step.seen.steering.action) or (free != step.seen.road.free).mean() > WRONG_PIXELS
            )
            kept = step.time
            if mistaken or rng.random() < KEPT_IF_RIGHT[action is Action.GS]:
                yield step.truth, step.picture, labels
