import json
from collections import Counter

import cv2
import numpy as np
import pytest
from drives import Drive, Move, pushes, teleoperation
from makers import START, message, rows

from forestnav_ros import messages
from forestnav_ros.errors import InputError
from forestnav_ros.labelling.dataset import read_labels
from forestnav_ros.labelling.motion import Dropped, Motion

PAUSE, STRAIGHT = Move("", 0, 0, 1), Move("GS", 0.5, 0, 1.2)


def plain(action, number):
    return np.full((24, 32, 3), number % 256, np.uint8)


def actions(*moves, smooth=False):
    """The labels of the middle move, at 30 frames a second."""
    drive = Drive([PAUSE, STRAIGHT, PAUSE, *moves, PAUSE, STRAIGHT], smooth)
    motion = Motion(drive.times[::4], np.diff(drive.distance[::4]), np.diff(drive.yaw[::4]))
    return [motion.action_at(3.2 + time) for time in np.arange(0, sum(move.seconds for move in moves), 1 / 30)]


@pytest.mark.parametrize(("wheels", "rate"), [("odometry", 50), ("joints", 50), ("odometry", 10)])
@pytest.mark.parametrize("style", [pushes, teleoperation])
def test_labels_on_known_motion(forestnav, tmp_path, style, wheels, rate):
    rng = np.random.default_rng(rate)
    drive = Drive(style(rng, 60), style is teleoperation, rng)
    forestnav("label", drive.record(tmp_path / "bag", plain, wheels, rate), "--out", tmp_path / "set")
    table = rows(tmp_path / "set/labels.csv")
    assert np.mean([row["action"] == drive.truth_at(row["time"]) for row in table]) >= 0.97
    kept, true = Counter(row["action"] for row in table), Counter(drive.truth[::20])
    assert all(
        kept[action] > share * true[action] for action, share in (("GS", 0.6), ("TL", 0.35), ("TR", 0.35), ("GB", 0.1))
    )
    for action, column, low, high in (
        ("GS", "speed", 0.3, 0.7),
        ("TL", "turn_rate", 0.2, 0.9),
        ("TR", "turn_rate", -0.9, -0.2),
    ):
        assert low < np.median([float(row[column]) for row in table if row["action"] == action]) < high


def test_the_start_of_a_turn_round_is_not_a_small_turn_and_the_end_of_either_is_dropped():
    small, round_ = actions(Move("TL", 0, 15, 0.8)), actions(Move("GB", 0, 180, 3))
    assert (small[8], small[17], round_[12], round_[45]) == ("TL", Dropped.ENDING, "GB", Dropped.ENDING)
    assert "TL" not in round_


def test_a_regrip_but_not_many_small_turns_or_a_wide_bend_is_a_turn_round():
    def labels(*moves):
        return {action for action in actions(*moves) if not isinstance(action, Dropped)}

    assert labels(Move("GB", 0, -90, 1.5), PAUSE, Move("GB", 0, -90, 1.5)) == {"GB"}
    assert labels(*[Move("TR", 0, -15, 0.7), Move("", 0, 0, 0.5)] * 12) == {"TR"}
    assert labels(*[Move("GB", 0, 36, 1), Move("", 0, 0, 0.5)] * 5) == {"GB"}
    assert labels(Move("GB", 0, 90, 1.5), Move("GB", -0.07, 0, 0.5), Move("GB", 0, 90, 1.5)) == {"GB"}
    assert labels(Move("TR", -0.034, -15, 0.5)) == {"TR"}
    assert labels(Move("TL", 4, 180, 10)) == {"TL"}
    assert labels(Move("GB", -0.5, 0, 2)) == {"GB"}
    assert labels(PAUSE) == set()


@pytest.mark.parametrize(("rate", "noise"), [(5, 0), (50, 0.003), (10, 0.006)])
def test_slow_or_noisy_odometry(forestnav, tmp_path, rate, noise):
    rng = np.random.default_rng(1)
    drive = Drive(pushes(rng, 60))
    drive.x, drive.y, drive.yaw = (v + rng.normal(0, noise, len(v)) for v in (drive.x, drive.y, drive.yaw))
    forestnav("label", drive.record(tmp_path / "bag", plain, rate=rate), "--out", tmp_path / "set")
    table = rows(tmp_path / "set/labels.csv")
    assert np.mean([row["action"] == drive.truth_at(row["time"]) for row in table]) >= 0.97
    assert len({row["action"] for row in table}) == 4


def test_gaps_and_turns_that_they_cut_are_left_out(forestnav, tmp_path):
    drive = Drive([Move("GS", 2, 0, 5), PAUSE, Move("GB", 0, 180, 3), PAUSE])
    bag = drive.record(tmp_path / "bag", plain, heard=lambda time: not (2 < time < 3 or 7.1 < time < 8))
    forestnav("label", bag, "--out", tmp_path / "set")
    table = rows(tmp_path / "set/labels.csv")
    assert {row["action"] for row in table} == {"GS"}
    assert not [row for row in table if 2 <= float(row["time"]) - START < 3]
    assert json.loads((tmp_path / "set/summary.json").read_text())["dropped"][Dropped.CUT_OFF] > 0


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["arm", "right_wheel", "left_wheel"], (2, 1)),
        (["front_left_wheel", "front_right_wheel", "rear_left_wheel", "rear_right_wheel", "left_caster_wheel"], (1, 2)),
        (["wheel_l_joint", "wheel_r_joint"], (0, 1)),
        (["elbow", "wrist"], None),
    ],
)
def test_other_robots_joint_names(names, expected):
    wheels = messages.read_wheels(message("sensor_msgs/JointState", name=names, position=range(len(names))))
    assert (wheels and wheels[:2]) == expected


@pytest.fixture
def labelled(forestnav, tmp_path):
    drive = Drive([PAUSE, STRAIGHT, *pushes(np.random.default_rng(0), 8)])
    forestnav("label", bag := drive.record(tmp_path / "bag", plain), "--out", tmp_path / "set")
    return bag, tmp_path / "set"


SAVED_AS = {
    "plain": lambda text: text,
    "European spreadsheet": lambda text: (
        "\ufeff" + text.replace(",", ";").replace("1700000", "1,7E+").replace("\n", "\r\n")
    ),
    "tabs and a title": lambda text: (
        "Forest labels\n\n" + text.replace(",", "\t").replace("action", "Action") + "\t\t\n"
    ),
    "sorted": lambda text: "\n".join(text.splitlines()[:1] + sorted(text.splitlines()[1:], reverse=True)),
}


@pytest.mark.parametrize("saved", SAVED_AS)
def test_corrections_survive_labelling_again(forestnav, labelled, tmp_path, saved):
    bag, folder = labelled
    before, (head, *lines) = rows(folder / "labels.csv"), (folder / "labels.csv").read_text().splitlines()
    assert {row["action"] for row in before[:3]} == {"GS"}
    lines[:3] = [lines[0].replace(",GS,", ", tr ,") + ",a log", lines[1].replace(",GS,", ",,")]
    (folder / "labels.csv").write_text(SAVED_AS[saved]("\n".join([head + ",note", *lines, ""])))
    assert [label.action for label in sorted(read_labels(folder), key=lambda label: label.file)][:1] == ["TR"]

    for again in (bag.rename(tmp_path / "renamed"), tmp_path / "renamed"):
        forestnav("label", again, "--out", folder)
        after = rows(folder / "labels.csv")
        assert [row["action"] for row in after] == ["TR", "", "", *(row["action"] for row in before[3:])]
        assert [row["time"] for row in after] == [row["time"] for row in before] and after[0]["note"] == "a log"


def test_another_bag_is_added_and_each_class_has_a_sheet(forestnav, labelled, tmp_path):
    _, folder = labelled
    before = rows(folder / "labels.csv")
    other = Drive([PAUSE, STRAIGHT]).record(tmp_path / "=other", lambda *_: np.full((480, 640, 3), 9, np.uint8))
    assert "gone" in forestnav("label", other, tmp_path / "gone", "--out", folder, fails=True)
    after = rows(folder / "labels.csv")
    assert [row for row in after if row["bag"] != "./=other"] == before and len(after) > len(before)
    assert all((folder / row["file"]).is_file() for row in after)
    assert all(cv2.imread(str(folder / f"sheets/{action}.jpg")).shape[1] == 1536 for action in ("GS", "TL", "TR", "GB"))


def test_a_trimmed_copy_and_unnamed_columns_lose_nothing(forestnav, labelled, tmp_path):
    _, folder = labelled
    head, *lines = (folder / "labels.csv").read_text().splitlines()
    (folder / "labels.csv").write_text("\n".join([head + ",,", *(line + ",wet,dark" for line in lines)]))
    forestnav("label", Drive([PAUSE, STRAIGHT]).record(tmp_path / "start", plain), "--out", folder)
    assert [list(row.values())[-2:] for row in rows(folder / "labels.csv")] == [["wet", "dark"]] * len(lines)


def test_a_mistyped_correction_is_named_and_nothing_is_lost(forestnav, labelled):
    bag, folder = labelled
    (folder / "labels.csv").write_text(text := (folder / "labels.csv").read_text().replace(",GS,", ",GZ,", 1))
    assert "line 2: 'GZ'" in forestnav("label", bag, "--out", folder, fails=True)
    assert (folder / "labels.csv").read_text() == text


def test_a_changed_file_name_is_not_taken_for_a_deleted_row(forestnav, labelled):
    bag, folder = labelled
    (folder / "labels.csv").write_text((folder / "labels.csv").read_text().replace(".jpg", ".JPEG", 1))
    assert "not in the data set" in forestnav("label", bag, "--out", folder, fails=True)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("time,label\n1,GS", "no header line"),
        ("file,action\na,GS\na,TL", "line 3"),
        ("file,action\na,GS,0,5", "more cells"),
    ],
)
def test_ambiguous_tables(tmp_path, content, words):
    (tmp_path / "labels.csv").write_text(content)
    with pytest.raises(InputError, match=words):
        read_labels(tmp_path)


def test_bags_that_cannot_be_labelled(forestnav, tmp_path):
    for name, heard, words in (("deaf", False, "no Odometry"), ("still", True, "for standstill")):
        bag = Drive([PAUSE]).record(tmp_path / name, plain, heard=lambda time, heard=heard: heard)
        assert words in forestnav("label", bag, "--out", tmp_path / "set", fails=True)
    assert not (tmp_path / "set").exists()


def test_a_spreadsheet_s_changes_to_the_automatic_table_are_named(tmp_path):
    (tmp_path / "labels.csv").write_text("file,action\na.jpg,GS\n")
    (tmp_path / "automatic.csv").write_text("file;action;path_m\na.jpg;GS;0,05\n")
    with pytest.raises(InputError, match=r"the path_m of a\.jpg is '0,05'"):
        read_labels(tmp_path)


def test_a_stray_quote_does_not_delete_the_rows_after_it(tmp_path):
    (tmp_path / "labels.csv").write_text('file,action,note\n1.jpg,GS,"log\n2.jpg,TL,\n3.jpg,TL,\n')
    with pytest.raises(InputError, match="line 2: a quote is opened"):
        read_labels(tmp_path)
