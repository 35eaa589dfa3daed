import csv
import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from makers import SAMPLE, START, colour_model, header, jpeg, message, odometry, quaternion, raw, rows, write_bag

from forestnav_ros.replay import highlights
from forestnav_ros.replay.folder import distinct
from forestnav_ros.vision.rotations import FROM_OPTICAL, from_degrees


@pytest.fixture
def pictures(tmp_path, frames):
    (folder := tmp_path / "pictures").mkdir()
    for number in range(12):
        cv2.imwrite(str(folder / f"frame{number}.{'JPG' if number % 2 else 'png'}"), frames[number])
    return folder


@pytest.fixture
def replay(forestnav, tmp_path):
    def run(*words):
        forestnav("replay", *words, "--out", tmp_path / "run")
        return rows(tmp_path / "run/frames.csv"), json.loads((tmp_path / "run/summary.json").read_text())

    return run


def camera(frames, count=10, topic="/camera/image", rate=10):
    return [(topic, START + n / rate, jpeg(frames[n], START + n / rate)) for n in range(count)]


def test_the_sample_bag_and_again_the_same_on_one_thread(replay):
    table, summary = replay(SAMPLE, "--jobs", 3)
    assert list(table[0])[:5] == ["time", "file", "action", "confidence", "road_centre"]
    assert (summary["format"], summary["frames"], float(table[3]["time"])) == (1, len(table), 1_800_000_000.4)
    assert {row["state"] for row in table} >= {"follow_road", "avoid"} and not summary["stops"]
    assert max(float(row["speed"]) for row in table) == 0.5
    assert summary["trial"]["decisions"] == "recorded" and 5 < summary["trial"]["distance_m"] < 7
    assert replay(SAMPLE, "--jobs", 1)[0] == table


def test_a_folder_in_natural_order_with_a_damaged_picture(replay, pictures):
    (pictures / "frame5.JPG").write_bytes(b"not a picture")
    (pictures / "._frame1.JPG").write_bytes(b"what macOS leaves")
    table, summary = replay(pictures, "--fps", 5)
    assert [row["file"].split(".")[0] for row in table] == [f"frame{n}" for n in range(12) if n != 5]
    assert (table[-1]["time"], summary["dropped_frames"]) == ("2.200000", 1)
    assert "frame5.JPG" in summary["notes"][0]
    assert "no nav_msgs/Odometry" in next(part["why"] for part in summary["parts"] if not part["runs"])


def test_a_video_whole_and_cut_short(replay, frames, tmp_path):
    video = cv2.VideoWriter(str(path := tmp_path / "drive.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 25, (320, 240))
    for frame in frames[:40]:
        video.write(frame)
    video.release()
    assert [float(row["time"]) for row in replay(path)[0]] == pytest.approx(np.arange(40) / 25)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "of the 40 frames" in replay(path)[1]["notes"][0]


def test_a_phone_s_video_is_turned_upright(replay, frames, tmp_path):
    video = cv2.VideoWriter(str(path := tmp_path / "phone.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 10, (240, 320))
    for frame in frames[:5]:
        video.write(cv2.rotate(frame, cv2.ROTATE_90_COUNTERCLOCKWISE))
    video.release()
    content = bytearray(path.read_bytes())
    matrix = content.index(b"tkhd") + 44
    content[matrix : matrix + 20] = (np.array([0, 1, 0, -1, 0]) << 16).astype(">i4").tobytes()
    path.write_bytes(content)
    turned, upright = (float(replay(source)[0][0]["road_centre"]) for source in (path, SAMPLE))
    assert turned == pytest.approx(upright, abs=0.01)


def test_the_view_ahead_is_picked_and_not_given_another_camera_s_lens(replay, frames, tmp_path):
    info = message("sensor_msgs/CameraInfo", header=header(0, "other"), width=9, height=9, k=np.eye(3))
    records = [*camera(frames, 5, "/cam/back/image"), *camera(frames, 4, "/cam/nose/image")]
    table, summary = replay(write_bag(tmp_path / "bag", [*records, ("/cam/camera_info", START, info)]))
    assert len(table) == 4 and not next(p["runs"] for p in summary["parts"] if p["name"] == "lens calibration")


def test_a_bad_frame_is_dropped_and_the_next_works(replay, frames, tmp_path):
    images = [raw(frames[0], time=1), raw(frames[1], time=1.1, step=0), raw(frames[2], time=1.2)]
    table, summary = replay(
        write_bag(tmp_path / "bag", [("/image", 1 + n / 10, image) for n, image in enumerate(images)])
    )
    assert [row["time"] for row in table] == ["1.000000", "1.200000"]
    assert "step is 0" in summary["notes"][0]


@pytest.mark.parametrize("stamp", [lambda n: 0, lambda n: 5, lambda n: 77 + n / 10], ids=["zero", "stuck", "own clock"])
def test_stamps_that_disagree_with_the_log_and_each_other(replay, frames, tmp_path, stamp):
    records = [("/image", START + n / 10, jpeg(frames[n], stamp(n))) for n in range(10)]
    records += [("/odom", START + n / 20, odometry(900 + n / 20, n / 40, 0, 0)) for n in range(20)]
    table, summary = replay(write_bag(tmp_path / "bag", records))
    assert np.diff([float(row["time"]) for row in table]) == pytest.approx(0.1, abs=1e-5)
    assert not summary["stops"] and summary["driver"][0]["pictures"] >= 6


def test_a_gap_clears_the_speed_as_it_would_live(replay, frames, tmp_path):
    records = camera(frames, 25)
    table, summary = replay(write_bag(tmp_path / "bag", records[:12] + records[20:]))
    assert float(table[12]["speed"]) < 0.05 < 0.3 < float(table[11]["speed"])
    assert "Gaps of over 0.3 s" in summary["notes"][0]


def test_a_fault_is_shown_and_scoring_goes_on(replay, frames, tmp_path):
    def imu(n):
        return message("sensor_msgs/Imu", orientation=quaternion(from_degrees(40 if n == 4 else 1, 0, 0)))

    records = camera(frames) + [("/imu", START + n / 10 - 0.01, imu(n)) for n in range(10)]
    table, _ = replay(write_bag(tmp_path / "bag", records))
    assert [row["decision"] for row in table[3:5]] == ["GS", "FAULT"] and table[-1]["decision"] == "GS"


def test_a_bag_s_calibration_and_transform_win_over_the_profile(replay, frames, tmp_path):
    (profile := tmp_path / "robot.yaml").write_text("camera: {height: 0.4, pitch_deg: 12, forward: 0, fov_deg: 90}")
    mount = {"translation": {"z": 0.4}, "rotation": quaternion(from_degrees(0, 12, 0) @ FROM_OPTICAL)}
    link = message(
        "geometry_msgs/TransformStamped", header=header(0, "base_link"), child_frame_id="camera", transform=mount
    )
    info = message("sensor_msgs/CameraInfo", width=320, height=240, k=[160, 0, 159.5, 0, 160, 119.5, 0, 0, 1])
    other = message("sensor_msgs/CameraInfo", width=320, height=240, k=[900, 0, 1, 0, 900, 1, 0, 0, 1])
    extra = [("/tf_static", START + 0.05, message("tf2_msgs/TFMessage", transforms=[link]))]
    extra += [("/camera/camera_info", START + 0.05, info), ("/camera/depth/camera_info", START, other)]
    plain, told = write_bag(tmp_path / "plain", camera(frames)), write_bag(tmp_path / "told", camera(frames) + extra)
    offsets = [
        [float(row["offset_m"]) for row in replay(*words)[0]]
        for words in ([told], [plain, "--robot", profile], [plain])
    ]
    assert offsets[0] == pytest.approx(offsets[1], abs=1e-3)
    assert offsets[0] != pytest.approx(offsets[2], abs=1e-2)


def test_it_picks_the_colour_camera_and_a_flag_picks_another(replay, forestnav, frames, tmp_path):
    grey = camera([frame[..., 1] for frame in frames], 8, "/a/mono")
    depth = [("/a/depth", START + n, raw(np.ones((4, 4), np.uint16), "16UC1")) for n in range(9)]
    bag = write_bag(tmp_path / "bag", grey + depth + camera(frames, 3, "/b/colour"))
    table, summary = replay(bag)
    assert len(table) == 3 and "--image-topic can pick /a/mono instead" in summary["notes"][0]
    assert len(replay(bag, "--image-topic", "a/mono")[0]) == 8
    assert "did you mean '/a/mono'" in forestnav(
        "replay", bag, "--image-topic", "/a/mon", "--out", tmp_path / "x", fails=True
    )


def test_several_inputs_with_one_name_and_one_that_fails(forestnav, pictures, tmp_path):
    twin = shutil.copytree(pictures, tmp_path / "other/pictures")
    error = forestnav("replay", pictures, tmp_path / "gone", twin, "--out", tmp_path / "all", fails=True)
    assert "gone does not exist" in error
    assert [len(rows(tmp_path / "all" / name / "frames.csv")) for name in ("pictures", "pictures-2")] == [12, 12]
    assert "./pictures-2/report.html" in (tmp_path / "all/report.html").read_text()


def test_names_are_made_distinct():
    assert distinct(["a", "A", "a-2", "b", "a"]) == ["a", "A-3", "a-2", "b", "a-4"]


@pytest.mark.parametrize("command", ["replay", "predict"])
@pytest.mark.parametrize(
    ("content", "words"), [(None, "does not exist"), (b"", "input.dat"), (b"text" * 99, "input.dat")]
)
def test_bad_input_gets_a_message_and_leaves_nothing(forestnav, tmp_path, command, content, words):
    if content is not None:
        (tmp_path / "input.dat").write_bytes(content)
    assert words in forestnav(command, tmp_path / "input.dat", "--out", tmp_path / "out", fails=True)
    assert not (tmp_path / "out").exists()


def test_a_bag_with_no_camera_is_no_empty_run(forestnav, tmp_path):
    bag = write_bag(tmp_path / "bag", [("/odom", 1, odometry(1, 0, 0, 0))])
    assert "no camera pictures" in forestnav("replay", bag, "--out", tmp_path / "out", fails=True)
    assert "there is no camera picture" in forestnav("inspect", bag)


@pytest.mark.parametrize(
    ("command", "mine"), [("replay", "frames.csv"), ("replay", "summary.json"), ("predict", "masks/a.png")]
)
def test_a_user_s_files_are_never_overwritten(forestnav, pictures, tmp_path, command, mine):
    (file := tmp_path / "out" / mine).parent.mkdir(parents=True)
    file.write_text("mine")
    assert "choose another --out" in forestnav(command, pictures, "--out", tmp_path / "out", fails=True)
    assert file.read_text() == "mine"


def test_an_interrupted_run_leaves_the_earlier_one_whole(replay, forestnav, pictures, tmp_path, monkeypatch):
    replay(pictures)
    before = {path: path.read_bytes() for path in (tmp_path / "run").iterdir()}

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("forestnav_ros.replay.run_report.write_run", interrupt)
    forestnav("replay", SAMPLE, "--out", tmp_path / "run", fails=True)
    assert {path: path.read_bytes() for path in (tmp_path / "run").iterdir()} == before


def test_predict_judges_each_picture_alone(forestnav, replay, pictures, frames, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("=1+1.png", cv2.resize(frames[0], (501, 333)))
    cv2.imwrite("frame0.png", np.zeros((50, 60), np.uint8))
    forestnav("predict", "pictures", "=1+1.png", "frame0.png", "--out", "out")
    table, columns = rows(tmp_path / "out/frames.csv"), ("action", "confidence", "road_centre")
    assert [[row[c] for c in columns] for row in table[:12]] == [
        [row[c] for c in columns] for row in replay(pictures)[0]
    ]
    assert (table[12]["file"], table[13]["mask"]) == ("./=1+1.png", "masks/frame0-2.png")
    mask = cv2.imread("out/masks/=1+1.png", cv2.IMREAD_UNCHANGED)
    left, right = np.flatnonzero(mask[int(0.75 * 333)])[[0, -1]]
    assert mask.shape == (333, 501) and float(table[12]["road_centre"]) == pytest.approx(
        (left + right) / 1002, abs=0.01
    )


def test_predict_keeps_the_good_pictures_but_fails(forestnav, pictures, tmp_path):
    (pictures / "frame5.JPG").write_bytes(b"")
    assert "frame5.JPG" in forestnav("predict", pictures, "--out", tmp_path / "out", fails=True)
    assert len(rows(tmp_path / "out/frames.csv")) == 11


def test_scores_against_the_driver_for_two_models_and_as_a_check(replay, forestnav, pictures, tmp_path):
    always_left = colour_model(tmp_path / "left.tflite", [[0] * 3, [9] * 3, [0] * 3, [0] * 3])
    table, summary = replay(SAMPLE, "--compare", always_left, "--fail-under", 0.8)
    ours, theirs = summary["driver"]
    scored = [row for row in table if row["driver"]]
    assert ours["accuracy"] == pytest.approx(np.mean([row["driver"] == row["action"] for row in scored]))
    assert [row[1] for row in theirs["confusion"]] == [sum(row) for row in ours["confusion"]]
    out = ("--out", tmp_path / "check", "--fail-under", 0.8)
    assert "is under 0.8" in forestnav("replay", SAMPLE, "--steering-model", always_left, *out, fails=True)
    assert "no wheel motion" in forestnav("replay", pictures, *out, fails=True)


def test_a_long_run_is_thinned_but_hides_no_stop(replay, frames, tmp_path, monkeypatch):
    monkeypatch.setattr(highlights, "MAX_PICTURES", 10)
    monkeypatch.setattr(highlights, "MAX_POINTS", 20)
    covered = [np.zeros_like(frame) if n == 37 else frame for n, frame in enumerate(frames)]
    replay(write_bag(tmp_path / "bag", camera(covered, 90)))
    page = (tmp_path / "run/report.html").read_text()
    shown = json.loads(page.partition('id="data">')[2].partition("</script>")[0])
    assert [moment["frame"] for moment in shown["pictures"]] == list(range(0, 90, 16))
    assert len(shown["points"]) == 12 and [p["frame"] for p in shown["points"] if p["state"] == "hold"] == [37]


def test_inspect_gives_every_public_bag_s_count(forestnav, data):
    with (data / "bags/index.csv").open() as index:
        for row in csv.DictReader(index):
            if row["format"] == "zero-byte file":
                assert (
                    "empty"
                    in forestnav("inspect", data / "bags" / row["path"], "--json", fails=True).rpartition(":")[2]
                )
            else:
                topics = json.loads(forestnav("inspect", data / "bags" / row["path"], "--json"))["topics"]
                assert sum(topics.values()) == int(row["messages"])


@pytest.mark.parametrize(
    ("bag", "count"), [("ros-utils/raw.bag", 1), ("ros-utils/compressed.bag", 1), ("kapture/trimmed_locoffice.bag", 3)]
)
def test_public_ros1_bags(replay, data, bag, count):
    table, summary = replay(data / "bags" / bag)
    assert len(table) == count
    assert "hand_color" in summary["parts"][0]["why"] or count == 3


def test_the_real_drive(replay, data):
    _, summary = replay(data / "forest/drive/images")
    assert summary["road_centre_share"] >= 0.95 and summary["actions"]["GB"] <= 0.05 * summary["frames"]


def test_a_car_s_view_needs_its_own_camera_height(replay, data, tmp_path):
    (tmp_path / "car").mkdir()
    for path in sorted((data / "forest/train/images").iterdir())[::3]:
        (tmp_path / "car" / path.name).symlink_to(path)
    (profile := tmp_path / "robot.yaml").write_text("camera: {height: 0.1}")
    assert "give its height with --robot" in replay(tmp_path / "car", "--robot", profile)[1]["notes"][0]
    profile.write_text("camera: {height: 1.5, fov_deg: 80}")
    assert not replay(tmp_path / "car", "--robot", profile)[1]["notes"]


def test_help_loads_no_heavy_library():
    code = "import sys; from forestnav_ros.cli import main\ntry: main()\nfinally: print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, "--help"], text=True).split()
    assert "typer" in loaded and not {"numpy", "cv2", "pydantic", "rclpy", "torch", "rosbags"} & set(loaded)
