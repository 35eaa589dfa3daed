"""What a run can leave behind beside its track: a few pictures, a bag and a video."""

from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from forestnav_ros import overlay
from forestnav_ros.errors import InputError
from forestnav_ros.field.bag import TrialBag
from forestnav_ros.field.track import thinned
from forestnav_ros.hardware.conditions import Conditions
from forestnav_ros.outgoing import JPEG_QUALITY
from forestnav_ros.replay.highlights import Thinned
from forestnav_ros.replay.recording import Frame
from forestnav_ros.replay.report import jpeg_url
from forestnav_ros.sim.hills import hazard_outlines
from forestnav_ros.sim.loop import Loop, Step
from forestnav_ros.sim.obstacles import Kind
from forestnav_ros.sim.simulator import EPOCH, FRAME_RATES
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.pixels import Array, Picture, Size

STILLS = 6
VIEW, PLAN_SIDE, PIXELS_PER_M = (480, 360), 360, 45
GROUND, TRAIL, TRACK, ROVER = (214, 228, 222), (176, 204, 222), (178, 114, 0), (40, 40, 200)
COLOURS = {Kind.TREE: (48, 62, 84), Kind.STUMP: (70, 96, 130), Kind.LOG: (70, 96, 130), Kind.BUSH: (80, 140, 80)}
HAZARDS = {"steep": (150, 176, 200), "water": (226, 190, 140)}


class Output(Protocol):
    def add(self, step: Step) -> None: ...


def _annotated(step: Step, picture: Picture, size: Size) -> Picture:
    picture = cv2.resize(picture, size)
    return overlay.draw_road(picture, step.seen.road) if step.seen else picture


class Stills:
    def __init__(self) -> None:
        self._steps, self._count = Thinned[Step](4 * STILLS, lambda pair: pair[0]), 0

    def add(self, step: Step) -> None:
        if step.picture is not None:
            if self._steps.starts_stretch(self._count):
                self._steps.items.append(step)
            self._count += 1

    def few(self) -> list[dict[str, object]]:
        steps = [self._steps.items[number] for number in thinned(np.arange(len(self._steps.items)), STILLS)]
        return [
            {
                "time": step.time,
                "reason": step.decision.reason,
                "url": jpeg_url(_annotated(step, step.picture, (256, 192))),
            }
            for step in steps
            if step.picture is not None
        ]


class BagOutput:
    """As `field.launch.py` records a trial."""

    def __init__(self, folder: Path, loop: Loop, group: str, depth: bool, quality: int = JPEG_QUALITY) -> None:
        self._loop, self._depth, world = loop, depth, loop.simulator.world
        conditions = Conditions(site="simulated", group=group, route=world.route(), round_trip=world.round_trip)
        self._bag = TrialBag(folder, loop.simulator.robot, conditions, quality)

    def add(self, step: Step) -> None:
        now: list[object] = [self._loop.method.goal] if self._loop.method.goal else []
        if step.picture is not None:
            depth = step.depth or (Depth(self._loop.simulator.camera.depth()) if self._depth else None)
            now += [*([depth] if depth else []), Frame(step.picture)]
        for time, reading in [*step.readings, *((step.time, reading) for reading in [*now, step.decision])]:
            self._bag.add(EPOCH + time, reading)

    def close(self) -> None:
        self._bag.close()


class VideoOutput:
    """The camera with what the stack makes of it, beside the true world from above."""

    def __init__(self, path: Path, loop: Loop) -> None:
        self._world, self._robot = loop.simulator.world, loop.simulator.robot
        self._circles, self._track = self._world.obstacles.circles(), list[tuple[float, float]]()
        self._hazards = hazard_outlines(self._world.land)
        self._view = np.zeros((*VIEW[::-1], 3), np.uint8)
        size, rate = (VIEW[0] + PLAN_SIDE, PLAN_SIDE), FRAME_RATES[self._robot.platform]
        self._writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, size)
        if not self._writer.isOpened():
            raise InputError(f"OpenCV cannot write the video {path}")

    def add(self, step: Step) -> None:
        self._track.append((step.truth.x, step.truth.y))
        if step.picture is not None:
            self._view = _annotated(step, step.picture, VIEW)
        view = overlay.draw_label(
            self._view.copy(), f"{step.decision.action}: {step.decision.reason}".replace("°", " deg")
        )
        self._writer.write(
            np.hstack([view, overlay.draw_label(self._from_above(step), f"simulated, {step.time:.0f} s")])
        )

    def _from_above(self, step: Step) -> Picture:
        centre = np.array(self._track[-1])

        def pixels(points: Array) -> Array:
            return np.asarray((PLAN_SIDE / 2 + (points - centre) * (PIXELS_PER_M, -PIXELS_PER_M)) * 16, np.int32)

        def disc(point: Array, radius: float, colour: tuple[int, int, int]) -> None:
            if np.abs(point - centre).max() - radius < PLAN_SIDE / 2 / PIXELS_PER_M:
                cv2.circle(
                    plan, pixels(point).tolist(), round(radius * PIXELS_PER_M * 16), colour, cv2.FILLED, cv2.LINE_AA, 4
                )

        plan = np.full((PLAN_SIDE, PLAN_SIDE, 3), GROUND, np.uint8)
        for kind, outline in self._hazards:
            cv2.fillPoly(plan, [pixels(outline)], HAZARDS[kind], cv2.LINE_AA, 4)
        for trail in self._world.trails:
            near = np.abs(trail.line - centre).max(axis=1) < PLAN_SIDE / PIXELS_PER_M
            for point, half_width in zip(trail.line[near], trail.half_width[near], strict=True):
                disc(point, half_width, TRAIL)
        for circle in self._circles[np.abs(self._circles[:, :2] - centre).max(axis=1) < PLAN_SIDE / PIXELS_PER_M]:
            disc(circle[:2], circle[2], COLOURS[Kind(int(circle[3]))])
        cv2.polylines(plan, [pixels(np.array(self._track[-1000:]))], False, TRACK, 2, cv2.LINE_AA, 4)
        outline = (
            np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])
            * (self._robot.footprint.length, self._robot.footprint.width)
            / 2
        )
        cv2.fillConvexPoly(plan, pixels(step.truth.to_world(outline)), ROVER, cv2.LINE_AA, 4)
        return plan

    def close(self) -> None:
        self._writer.release()
