"""Terrain by sight, from its classifiers to its place in the stack."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from makers import message
from striped_ground import AHEAD, BAD, CAMERA, EASY, FREE, SIZE, STEP, drive, is_bad, picture_at

from forestnav_ros.errors import FrameError, SettingsError
from forestnav_ros.modes import plan
from forestnav_ros.overlay import draw_terrain
from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.grid import ORDINARY
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.replay.pictures import list_pictures, read_picture
from forestnav_ros.robot import Robot
from forestnav_ros.stack import Stack
from forestnav_ros.terrain.sight.learner import CAPACITY
from forestnav_ros.terrain.sight.methods import METHODS
from forestnav_ros.terrain.sight.patches import covered, middles
from forestnav_ros.terrain.sight.saved import Saved
from forestnav_ros.terrain.sight.settings import SightSettings
from forestnav_ros.terrain.sight.state_file import LearningFile
from forestnav_ros.training.photos import read_mask
from forestnav_ros.vision.decode import decode_depth
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.pixels import size_of

ORIGIN = {**SightSettings().origin(Robot()), "camera": "front 160x120"}


def make(**settings):
    return SightSettings(**settings).load(Robot())


def run(sight, frames, picture=picture_at, free=FREE, depth=None):
    """Returns the last answer, and where the rover stood."""
    for stamp, pose, felt in frames:
        for reading in (pose, felt, depth and depth(pose.x)):
            sight.feed(reading, stamp)
        seen = sight.look(picture(pose.x), free, CAMERA, stamp)
    return seen, pose.x


def accuracy(seen, x):
    """Balanced, over the cells ahead. Unknown ones in view count as wrong."""
    centres = seen.patch.centres(seen.patch.cells > -2)
    ahead = (centres[:, 0] > 0.7) & (np.hypot(*centres.T) < 2.5) & (np.abs(centres[:, 1]) < 0.3 * centres[:, 0])
    costs, bad = seen.patch.cells.ravel()[ahead], is_bad(centres[ahead, 0] + x)
    return ((costs[bad] > ORDINARY).mean() + np.isin(costs[~bad], range(ORDINARY)).mean()) / 2


@pytest.fixture(scope="module")
def learned():
    run(sight := make(), drive(0, 13.7))
    return Saved.of(sight.learner, ORIGIN)


@pytest.fixture
def taught(learned):
    sight = make()
    sight.learner = learned.learner(METHODS["network"])
    return sight


@pytest.mark.parametrize("classifier", METHODS)
def test_feel_alone_teaches_the_cost_of_ground_ahead(classifier):
    seen, x = run(make(classifier=classifier), drive(0, 13.7))
    assert accuracy(seen, x) > 0.85
    assert set(np.unique(seen.patch.cells)) == {-1, 100 * EASY, 100 * BAD} and seen.names == ("easy", "hard")
    assert seen.patch.centres(seen.patch.cells >= 0)[:, 0].max() > 2.8


def test_costly_ground_is_learned_even_if_feel_gives_it_the_name_of_easy_ground():
    seen, x = run(make(), drive(0, 13.7, names=("floor", "floor")))
    assert seen.names == ("floor", "hard") and accuracy(seen, x) > 0.85


def test_classes_take_the_names_that_feel_gives():
    seen, _ = run(make(), drive(0, 8.2, names=("moss", "leaves"), costs=(EASY, EASY)))
    assert seen.names == ("moss", "leaves") and (seen.classes[-3:] == 0).mean() > 0.9 and (seen.classes == 1).any()


@pytest.mark.parametrize("classifier", METHODS)
def test_the_default_never_moves_the_pilot(classifier):
    seen, _ = run(make(classifier=classifier), drive(2, 2.5))
    assert seen.names == ("trail", "vegetation") and seen.patch.cells.max() < ORDINARY


def test_the_default_tells_trail_from_vegetation_in_real_photographs(data):
    right = []
    for path in list_pictures(data / "forest/train/images")[::40]:
        picture = read_picture(path)
        labels = read_mask(data / f"forest/train/labels/{path.stem}.png", size_of(picture))
        seen, _ = run(make(), drive(0, STEP), lambda x, picture=picture: picture, np.ones_like(FREE))
        right += [seen.classes[covered(np.isin(labels, kind))] == n for n, kind in enumerate([(1, 3), (2, 6)])]
    assert np.concatenate(right).mean() > 0.8


def test_the_cells_under_the_wheels_have_the_felt_cost():
    seen, _ = run(make(), drive(3.5, 3.7))
    under = seen.patch.centres(seen.patch.cells == 100 * BAD)
    assert len(under) >= 8 and np.abs(under).max() < 0.2


def test_strange_ground_is_unknown(taught):
    seen, _ = run(taught, drive(0, 0.5), lambda x: np.full((*SIZE[::-1], 3), (220, 90, 20), np.uint8))
    assert (seen.costs == -1).all()


def test_obstacles_are_neither_learned_nor_painted(taught):
    hidden = FREE & (np.arange(SIZE[0]) < 16)
    seen, _ = run(taught, drive(3, 5.5), free=hidden)
    assert not taught.lessons and (seen.costs[:, 2:] == -1).all() and (seen.costs[-5:, :2] >= 0).any()


def test_it_recovers_from_a_change_of_light(taught):
    seen, x = run(taught, drive(4, 13.7), lambda x: (picture_at(x) * (0.35, 0.45, 0.7)).astype(np.uint8))
    assert accuracy(seen, x) > 0.85


def test_one_jolt_makes_no_ground_costly():
    frames = list(drive(0, 2.2))
    frames[9] = (*frames[9][:2], replace(frames[9][2], cost=1.0))
    run(sight := make(), frames)
    assert [terrain.name for terrain in sight.learner.terrains] == ["easy"]


def test_standing_still_teaches_nothing_and_rarely_looks(taught):
    (start, pose, felt), looks = next(drive(0, 1)), 0
    for stamp in start + np.arange(60) / 10:
        taught.feed(pose, stamp)
        taught.feed(replace(felt, cost=1.0, moving=False, since=stamp - 1), stamp)
        looks += bool(taught.look(picture_at(0), FREE, CAMERA, stamp))
    assert looks == 3 and not taught.lessons


def test_earlier_frames_are_dropped_when_the_odometry_jumps():
    run(sight := make(), drive(2, 2.5))
    jumped = ((stamp, Odometry(pose.x, 0.0, 3.0), felt) for stamp, pose, felt in drive(2.5, 2.7))
    run(sight, [*jumped, *drive(2.7, 3.7)], free=np.zeros_like(FREE))
    assert not sight.lessons
    sight.feed(Odometry(np.nan, 0, 0), 200)
    assert not sight.is_due(200)


def test_memory_is_bounded(taught):
    for number in range(60):
        taught.learner.add(f"class {number % 20}", 0.5, np.zeros((900, taught.learner.width), np.float32))
    assert len(taught.learner.terrains) == 16 and max(len(t.examples) for t in taught.learner.terrains) == CAPACITY


def test_depth_tells_apart_grounds_that_look_alike_and_may_come_and_go():
    rng, drop = np.random.default_rng(0), -CAMERA.lens.rays(middles(SIZE)) @ CAMERA.rotation[2]

    def depth(x):
        bumps = rng.normal(0, 0.01, FREE.shape) * is_bad(AHEAD + x)
        return Depth((0.18 - bumps) / drop.reshape(FREE.shape)) if round(x / STEP) % 5 else None

    def near_costs(sight, start, end):
        return run(sight, drive(start, end), lambda x: picture_at(x % 0.5 - 6), depth=depth)[0].costs[-8:]

    sight = make()
    assert (near_costs(sight, 0, 10) > 0.5).mean() > 0.9 and (near_costs(sight, 10, 13.2) < 0.5).mean() > 0.9
    assert (run(sight, drive(13.2, 13.5))[0].costs[-8:] >= 0).mean() > 0.9
    assert run(sight, drive(13.5, 13.8), depth=lambda x: Depth(np.full((3, 5), np.nan)))[0]


@pytest.mark.parametrize(("encoding", "kind", "scale"), [("32FC1", "<f4", 1), ("16UC1", ">u2", 1000)])
def test_depth_is_decoded_to_metres(encoding, kind, scale):
    rows = (np.array([[1.5, 0, 9], [0.25, 2, 9]]) * scale).astype(kind)
    fields = {"encoding": encoding, "width": 2, "height": 2, "step": rows[0].nbytes, "is_bigendian": ">" in kind}
    image = message("sensor_msgs/Image", data=rows.view(np.uint8), **fields)
    np.testing.assert_allclose(decode_depth(image), [[1.5, np.nan], [0.25, 2]], 1e-6)
    for wrong, words in (({"height": 3}, "data has"), ({"encoding": "rgb8"}, "use 32FC1 or 16UC1")):
        with pytest.raises(FrameError, match=words):
            decode_depth(replace(image, **wrong))


def save(file, learner):
    assert file.start_writing(learner)
    file.wait()


def test_learning_survives_a_restart(taught, tmp_path):
    file = LearningFile(tmp_path / "new/sight.json", ORIGIN)
    assert not file.read() and not file.problem
    save(file, taught.learner)
    (restarted := make()).learner = LearningFile(tmp_path / "new/sight.json", ORIGIN).read()
    assert accuracy(*run(restarted, drive(1.2, 1.7))) > 0.85


@pytest.mark.parametrize(
    ("change", "words"),
    [
        *(({"origin": {**ORIGIN, name: "other"}}, f"another {name}") for name in ORIGIN),
        ({"version": 2}, "another version"),
        ({"arrays": []}, "damaged"),
        ({"arrays": ["AAAA"]}, "damaged"),
        ({"arrays": ["é"]}, "damaged"),
        ({"terrains": 3}, "damaged"),
    ],
)
def test_stale_or_damaged_learning_is_named_and_set_aside(learned, taught, tmp_path, change, words):
    (path := tmp_path / "sight.json").write_text(text := json.dumps(learned.model_dump() | change))
    file = LearningFile(path, ORIGIN)
    assert not file.read() and words in file.problem
    save(file, taught.learner)
    assert file.read() and not file.problem and (tmp_path / "sight.json.old").read_text() == text


def test_named_classes_are_not_restored_for_an_unknown_feel_model(taught, tmp_path):
    taught.learner.terrains[0].name = "class_1"
    save(file := LearningFile(tmp_path / "sight.json", ORIGIN), taught.learner)
    assert not file.read() and "feel_model does not say which" in file.problem


def test_a_failing_disk_is_named(taught, tmp_path):
    (tmp_path / "file").touch()
    save(file := LearningFile(tmp_path / "file/sight.json", ORIGIN), taught.learner)
    assert "is not being saved" in file.problem


def test_the_stack_gives_the_pilot_the_cost_and_the_overlay_shows_it(taught):
    stack = Stack(Robot(), Parameters())
    stack.sight = taught
    assert stack.step(picture_at(0), 0).terrain is None
    for stamp, pose, _ in drive(1, 2):
        stack.feed(pose, stamp)
        result = stack.step(picture := picture_at(pose.x), stamp)
    assert np.median(stack.pilot.grid.costly(pose)[:, 0]) > 1
    tint = draw_terrain(picture, result.terrain).astype(int) - picture
    assert not tint[:30].any() and tint[-5:, :, 1].mean() > 10 and tint[58:66, :, 2].mean() > 10
    assert (draw_terrain(picture, None) == picture).all()


def test_it_can_be_turned_off():
    assert Stack(Robot(), Parameters().changed({"terrain_sight.enabled": False})).sight is None
    assert "terrain_sight" not in plan("drive", {"terrain_sight.enabled": "false"}).nodes
    with pytest.raises(SettingsError, match="'network', 'histogram', 'gabor' or 'ferns'"):
        plan("drive", {"terrain_sight.classifier": "svm"})


@pytest.mark.parametrize(("mode", "keeps"), [("drive", True), ("replay", False), ("sim", False)])
def test_only_a_rover_keeps_its_learning(mode, keeps):
    planned = plan(mode, {})
    assert "terrain_sight" in planned.nodes and bool(planned.parameters.terrain_sight.state_file) == keeps


def test_the_node_needs_no_scikit_learn():
    check = "import sys, forestnav_ros.nodes.terrain_sight; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
