"""Measures terrain by sight, on one thread. Exits non-zero on a miss.

Usage: python benchmarks/terrain_sight.py photos FOREST [--validate]
       python benchmarks/terrain_sight.py patchwork [--seeds 0 9] [--feel-model MODEL]
       python benchmarks/terrain_sight.py speed FOREST
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LP_NUM_THREADS="1")

import argparse
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import KDTree
from sklearn.svm import SVC

from forestnav_ros.errors import ForestnavError
from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.grid import ORDINARY
from forestnav_ros.replay.stopwatch import Stopwatch
from forestnav_ros.robot import Robot
from forestnav_ros.sim.land import Ground
from forestnav_ros.sim.look import make_light
from forestnav_ros.sim.loop import Loop, Step
from forestnav_ros.sim.simulator import Simulator
from forestnav_ros.terrain.sight.learner import Learner
from forestnav_ros.terrain.sight.methods import METHODS, Method
from forestnav_ros.terrain.sight.patches import COLUMNS, ROWS, WORKING_SIZE, covered, middles
from forestnav_ros.terrain.sight.photos import GROUNDS, learn_from_photos
from forestnav_ros.terrain.sight.settings import SightSettings
from forestnav_ros.terrain.sight.shape import with_shape
from forestnav_ros.terrain.sight.sight import Seen, Sight
from forestnav_ros.training.photos import Photo, load_photos
from forestnav_ros.vision.body import Body
from forestnav_ros.vision.pixels import Array, Picture, resize, size_of

ACCURACY, SPEED_RATIO = 0.9, 10
DEFAULT = SightSettings().classifier
FOLDS = 3
FRAME = (640, 480)
GROUND_KINDS = [Ground.FLOOR, Ground.STONES, Ground.MUD]
RELIGHT_M, RECOVERY_M, LONGEST_M = 30, 10, 60
FELT_M, DRIVEN_WITHIN = 2.0, 0.2
DISTANCES = np.linspace(0.3, 3, 55)


def verdict(what: str, figure: float, target: float) -> bool:
    print(f"{what}: {figure:.3f} (target {target}{'' if figure >= target else ': MISSED'})")
    return bool(figure >= target)


def balanced(counts: Array) -> float:
    """From rows of wrong and right answers, one for each class. Classes that never came up are left out."""
    present = counts[counts.sum(axis=1) > 0]
    return float(np.mean(present[:, 1] / present.sum(axis=1))) if len(present) else np.nan


def recalls(counts: Array) -> str:
    return " ".join(f"{balanced(row[None]):7.3f}" for row in counts)


def features_of(method: Method, picture: Picture) -> Array:
    return with_shape(method.describer()(resize(picture, WORKING_SIZE)))


def taught(method: Method, photos: list[Photo]) -> Learner:
    return learn_from_photos(method, [(photo.picture, photo.labels) for photo in photos])


def judge_photos(method: Method, learner: Learner, photos: list[Photo]) -> Array:
    """Every labelled pixel above the bottom third, with a forced choice between the two classes."""
    counts = np.zeros((len(GROUNDS), 2), int)
    for photo in photos:
        scores = learner.classifier.scores(features_of(method, photo.picture))
        answers = cv2.resize((scores[:, 1] - scores[:, 0]).reshape(ROWS, COLUMNS), size_of(photo.labels)) > 0
        far = np.s_[: 2 * len(answers) // 3]
        for number, (_, labels) in enumerate(GROUNDS.values()):
            counts[number] += np.bincount(answers[far][np.isin(photo.labels[far], labels)] == number, minlength=2)
    return counts


def photos(arguments: argparse.Namespace) -> bool:
    train = load_photos(arguments.forest / "train")
    if arguments.validate:
        folds = [[int(photo.scene) % FOLDS == fold for photo in train] for fold in range(FOLDS)]
        splits = [
            [[p for p, held in zip(train, fold, strict=True) if held == side] for side in (0, 1)] for fold in folds
        ]
    else:
        splits = [[train, load_photos(arguments.forest / "test")]]
    print("           balanced   trail   vegetation")
    results = {}
    for name, method in METHODS.items():
        results[name] = counts = np.sum([judge_photos(method, taught(method, a), b) for a, b in splits], axis=0)
        print(f"{name:10} {balanced(counts):8.3f} {recalls(counts)}")
    return verdict(f"photographs, {DEFAULT}", balanced(results[DEFAULT]), ACCURACY)


class Drive:
    """The default classifier steers. The others ride along, and learn from the same frames."""

    def __init__(self, simulator: Simulator, parameters: Parameters) -> None:
        self._simulator, self._land, robot = simulator, simulator.world.land, simulator.robot
        self._loop, self._feel = Loop(simulator, parameters), parameters.terrain_feel.load(robot)
        self._body, self._mount = Body(robot), Body(robot).camera("", FRAME)
        self._sights = [
            sight for name in METHODS if (sight := SightSettings.parse({"classifier": name}, "").load(robot))
        ]
        self._track: list[tuple[float, float]] = []
        self.driven = np.zeros(len(Ground))
        self.patches, self.cells = np.zeros((2, len(METHODS), 3, 2, len(Ground), 2), int)
        """By classifier, stretch of the drive, whether that ground has been felt, ground, and right or wrong."""
        self.milliseconds: list[float] = []

    def run(self, seed: int) -> str:
        """Returns how it ended."""
        relit = False
        for step in self._loop:
            place = np.array([step.truth.x, step.truth.y])
            self.driven[self._land.ground(place)] += np.hypot(*(place - self._track[-1])) if self._track else 0
            self._track.append((step.truth.x, step.truth.y))
            self._judge(step)
            if self.driven.sum() > RELIGHT_M and not relit:
                self._simulator.camera.relight(make_light(np.random.default_rng(seed)))
                relit = True
            if self.driven.sum() > LONGEST_M:
                break
        return self._loop.ending or "far enough"

    def _judge(self, step: Step) -> None:
        readings = list(step.readings)
        for stamp, reading in step.readings:
            self._body.feed(reading, stamp)  # type: ignore[arg-type]
            readings.append((stamp, self._feel.feed(reading, stamp)))
        answers = [self._look(sight, step, readings) for sight in self._sights]
        if not (step.seen and answers[0]):
            return
        points, in_range = self._points_seen()
        driven, shown = KDTree(self._track), points[chosen := in_range & covered(step.seen.road.free).ravel()]
        for number, seen in enumerate(filter(None, answers)):
            self._count(self.patches[number], shown, 100 * seen.costs.ravel()[chosen], driven)
            known = seen.patch.cells >= 0
            cells = step.truth.to_world(seen.patch.centres(known))
            self._count(self.cells[number], cells, seen.patch.cells[known], driven)

    def _look(self, sight: Sight, step: Step, readings: list[tuple[float, object]]) -> Seen | None:
        assert step.seen and step.picture is not None
        camera, start = self._body.camera("", size_of(step.picture)), time.thread_time()
        for stamp, reading in readings:
            sight.feed(reading, stamp)
        seen = sight.look(step.picture, step.seen.road.free, camera, step.time)
        if sight is self._sights[list(METHODS).index(DEFAULT)]:
            self.milliseconds.append(1000 * (time.thread_time() - start))
        return seen

    def _points_seen(self) -> tuple[Array, Array]:
        """Where the ray through each patch's middle meets the true land, and whether it does within 3 m."""
        physics, mount = self._simulator.physics, self._mount
        rays = mount.lens.rays(middles()) @ (physics.rotation @ mount.rotation).T
        along = physics.position + physics.rotation @ mount.position + rays[:, None] * DISTANCES[:, None]
        under = along[..., 2] < self._land.height(along[..., :2])
        return along[np.arange(len(rays)), under.argmax(axis=1), :2], under.any(axis=1)

    def _count(self, counts: Array, points: Array, costs: Array, driven: KDTree) -> None:
        """Right is cheap on the forest floor, and costly enough to move the pilot elsewhere. Unknown is wrong."""
        ground, fresh = self._land.ground(points), driven.query(points)[0] > DRIVEN_WITHIN
        right = (costs >= 0) & ((costs > ORDINARY) == (ground != Ground.FLOOR))
        stretch = np.digitize(self.driven.sum(), (RELIGHT_M, RELIGHT_M + RECOVERY_M))
        np.add.at(counts[stretch], tuple(np.array([self.driven[ground] >= FELT_M, ground, right])[:, fresh]), 1)


def patchwork(arguments: argparse.Namespace) -> bool:
    parameters, drives = Parameters().changed({"terrain_feel.model": arguments.feel_model}), []
    default = list(METHODS).index(DEFAULT)
    for seed in range(arguments.seeds[0], arguments.seeds[1] + 1):
        with closing(Simulator("patchwork", seed, Robot())) as simulator:
            ending = (drive := Drive(simulator, parameters)).run(seed)
        drives.append((drive.patches, drive.cells, drive.milliseconds))
        metres, score = drive.driven[GROUND_KINDS].round(1), balanced(drive.patches[default, :, 1].sum(axis=0))
        print(f"seed {seed}: {score:.3f}; metres of floor, stones and mud {metres}; {ending}", file=sys.stderr)
    patches, cells = np.sum([drive[:2] for drive in drives], axis=0)[..., GROUND_KINDS, :]
    print("           balanced   floor  stones     mud  before  change   after   cells  unfelt too")
    for name, counts, laid in zip(METHODS, patches, cells, strict=True):
        felt = counts[:, 1].sum(axis=0)
        others = *counts[:, 1], laid[:, 1].sum(axis=0), counts.sum(axis=(0, 1))
        print(f"{name:10} {balanced(felt):8.3f} {recalls(felt)}", *(f"{balanced(c):7.3f}" for c in others))
    times = np.concatenate([drive[2] for drive in drives])
    print(f"{DEFAULT}: {times.mean():.2f} ms a frame with learning; 99.9% under {np.percentile(times, 99.9):.1f} ms")
    whole = verdict("ground not yet driven", balanced(patches[default, :, 1].sum(axis=0)), ACCURACY)
    return verdict(f"{RECOVERY_M} m after the light changes", balanced(patches[default, 2, 1]), ACCURACY) and whole


def opencv_histograms(frame: Picture) -> Array:
    lab, (width, height) = cv2.cvtColor(frame, cv2.COLOR_BGR2Lab), np.divide(FRAME, (COLUMNS, ROWS)).astype(int)
    patches = (
        lab[y : y + height, x : x + width] for y in range(0, FRAME[1], height) for x in range(0, FRAME[0], width)
    )
    return np.array([cv2.calcHist([patch], [1, 2], None, [16, 16], [96, 160] * 2).ravel() for patch in patches]) / 512


def speed(arguments: argparse.Namespace) -> bool:
    """Each gives a class for the same 600 patches of a whole frame. The SVC learns from only 2,000 patches."""
    sample = load_photos(arguments.forest / "train")[::10]
    frames = [cv2.resize(photo.picture, FRAME) for photo in sample]
    masks = np.hstack([[covered(np.isin(p.labels, labels)).ravel() for _, labels in GROUNDS.values()] for p in sample])
    chosen = np.random.default_rng(0).choice(np.flatnonzero(masks.any(axis=0)), 2000, replace=False)
    svc = SVC().fit(np.vstack([opencv_histograms(frame) for frame in frames])[chosen], masks[1, chosen])

    def ours(method: Method) -> Callable[[Picture], object]:
        learner, describe = taught(method, sample), method.describer()
        return lambda frame: learner.judge(with_shape(describe(resize(frame, WORKING_SIZE))))

    runners = {name: ours(method) for name, method in METHODS.items()}
    runners["SVC"], watch = lambda frame: svc.predict(opencv_histograms(frame)), Stopwatch()
    for frame in frames:
        for name, run in runners.items():
            run(frame)
            watch.lap(name)
    times = {name: figures["median"] for name, figures in watch.milliseconds().items()}
    for name, ms in times.items():
        print(f"{name:10} {ms:7.2f} ms {1000 / ms:6.0f} Hz {times['SVC'] / ms:6.1f}x")
    print(f"the SVC has {len(svc.support_)} support vectors")
    return verdict(f"{DEFAULT} against the SVC", times["SVC"] / times[DEFAULT], SPEED_RATIO)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands, parsers = parser.add_subparsers(required=True), {}
    for run in (photos, patchwork, speed):
        parsers[run] = commands.add_parser(run.__name__)
        parsers[run].set_defaults(run=run)
    for run in (photos, speed):
        parsers[run].add_argument("forest", type=Path, help="has train/, test/ and index.csv")
    parsers[photos].add_argument("--validate", action="store_true", help="judge held-out scenes of train, not test")
    parsers[patchwork].add_argument("--seeds", type=int, nargs=2, default=(0, 9), metavar=("FIRST", "LAST"))
    parsers[patchwork].add_argument("--feel-model", default="", help="from `forestnav terrain fit`")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    return bool(arguments.run(arguments))


if __name__ == "__main__":
    try:
        sys.exit(0 if main() else 1)
    except ForestnavError as error:
        sys.exit(f"error: {error}")
