"""Recorded trials in; maps, figures and comparisons out."""

import json
import math
from contextlib import closing

import numpy as np
import pytest
from test_report import HOSTILE, browser, page  # noqa: F401

from forestnav_ros.field.bag import TrialBag
from forestnav_ros.hardware.conditions import Conditions
from forestnav_ros.pilot.readings import Decision, Odometry, State
from forestnav_ros.replay.groups import compare_groups
from forestnav_ros.replay.recording import Frame
from forestnav_ros.robot import Robot
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.readings import Fix
from forestnav_ros.route.route import Point, Route
from forestnav_ros.steering.actions import Action

WOOD = LocalFrame(50.9366, -1.4012)
ROUTE = Route((tuple(Point(*map(float, WOOD.to_degrees(0, north))) for north in (0, 30)),))
WALK = "GS GS TL GS GS TR GS STOP GS LIFT GS GS"


def pushed_trial(folder, actions=WALK, gps=True, odometry=True, decisions=True, camera=True, **conditions):
    """It sets off northward, with an action each second. Frames end early, as when the disk runs low."""
    pose, rng = Odometry(0, 0, 0), np.random.default_rng(0)
    with closing(TrialBag(folder, Robot(platform="pushed"), Conditions(route=ROUTE, **conditions))) as bag:
        for cycle, action in enumerate(map(Action, actions.split()), 1):
            decision = Decision(State.GO_STRAIGHT, action, HOSTILE, cycle=cycle)
            if action is Action.STOP:
                decision = Decision(State.HOLD, action, HOSTILE)
            for time in 100 + cycle + np.arange(5) / 5:
                fix, picture = Fix(*WOOD.to_degrees(-pose.y, pose.x), 0.5), rng.integers(0, 255, (24, 32, 3), np.uint8)
                for reading, wanted in (
                    (pose, odometry),
                    (fix, gps),
                    (Frame(picture), camera and cycle == 1),
                    (decision, decisions),
                ):
                    if wanted:
                        bag.add(time, reading)
                turn = math.radians({"TL": 3, "TR": -3}.get(action, 0))
                pose = Odometry(*pose.to_world(np.array([0.1 * (action is Action.GS), 0])), pose.yaw + turn)
    return folder


@pytest.fixture
def replay(forestnav, tmp_path):
    def run(*words):
        forestnav("replay", *words, "--out", tmp_path / "out")
        return json.loads((tmp_path / "out/summary.json").read_text())

    return run


def test_a_trial_is_scored_on_its_recorded_decisions_and_mapped(replay, tmp_path, page):  # noqa: F811
    summary = replay(pushed_trial(tmp_path / "bag", site=HOSTILE))
    trial = summary["trial"]
    assert [trial[key] for key in ("decisions", "turning_rate", "lifts", "stops")] == ["recorded", 0.25, 1, 1]
    assert trial["distance_m"] == pytest.approx(3.9, abs=0.05) and summary["robot"]["platform"] == "pushed"
    marks = {mark["kind"]: mark["y"] for mark in trial["map"]["marks"]}
    assert [marks[kind] - marks["start"] for kind in ("stop", "lift")] == pytest.approx([2.5, 3], abs=0.2)

    page.goto((tmp_path / "out/report.html").as_uri())
    drawing = page.locator(".map > svg")
    start, lift, goal = (drawing.locator(kind).last.bounding_box() for kind in (".start", ".lift", ".waypoint"))
    assert start["y"] > lift["y"] > goal["y"] > drawing.bounding_box()["y"]
    assert f"stop: {HOSTILE}" in drawing.text_content() and page.get_by_role("cell", name=HOSTILE).count() == 2
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_trial_is_made_of_whatever_was_recorded(replay, tmp_path):
    wheels = replay(pushed_trial(tmp_path / "wheels", gps=False, decisions=False))["trial"]
    assert (wheels["decisions"], wheels["map"]["north_up"], len(wheels["map"]["lines"])) == ("replayed", False, 1)
    gps = replay(pushed_trial(tmp_path / "gps", odometry=False))["trial"]
    assert (gps["distance_m"], gps["map"]["lines"][-1]["name"]) == (None, "track, from GPS")
    assert replay(pushed_trial(tmp_path / "blind", odometry=False, gps=False))["trial"]["map"] is None
    assert replay(pushed_trial(tmp_path / "frames", odometry=False, gps=False, decisions=False))["trial"] is None


@pytest.mark.parametrize(
    ("text", "group"),
    [("format: 1\nsite:\ngroup: 2026-05-01\nmine: 1", "2026-05-01"), ("", ""), ("- a", None), ("route: {", None)],
)
def test_old_edited_and_broken_conditions(replay, tmp_path, text, group):
    (pushed_trial(tmp_path / "bag") / "conditions.yaml").write_text(text)
    summary = replay(tmp_path / "bag/bag_0.mcap")
    assert summary["trial"]["conditions"]["group"] == (group or "")
    assert any("conditions are left out" in note for note in summary["notes"]) == (group is None)


def test_a_route_runs_the_waypoint_manager_and_needs_gps(replay, forestnav, tmp_path):
    (route := tmp_path / "route.csv").write_text("lat,lon\n50.9367,-1.4012\n50.9368,-1.4012\n50.9368,-1.4011\n")
    summary = replay(pushed_trial(tmp_path / "bag"), "--route", route)
    assert summary["progress"]["state"] and len(summary["trial"]["map"]["lines"][1]["points"]) == 3
    bag = pushed_trial(tmp_path / "indoors", gps=False)
    assert "NavSatFix" in forestnav("replay", bag, "--route", route, "--out", tmp_path / "no", fails=True)
    assert "NavSatFix" in forestnav("run", "replay", f"source:={bag}", f"route:={route}", fails=True)
    assert not (tmp_path / "no").exists()


def test_groups_are_compared(replay, tmp_path, page):  # noqa: F811
    bags = [pushed_trial(tmp_path / "A" / f"{n}", "GS " * (n + 3), weather=w) for n, w in enumerate(["Sun", "sun"])]
    bags += [pushed_trial(tmp_path / "B" / f"{n}", "GS TL " * (n + 1), group=HOSTILE) for n in range(2)]
    compared = replay(*bags)["groups"]
    assert list(compared["groups"]) == ["A", HOSTILE] and "rough guide" in compared["notes"][0]
    assert compared["groups"]["A"]["distance_m"] == pytest.approx({"n": 2, "mean": 1.65, "sd": 0.354}, abs=0.001)
    assert compared["tests"]["turning_rate"]["h"] == pytest.approx(3) and compared["tests"]["lifts"] is None
    page.goto((tmp_path / "out/report.html").as_uri())
    assert "1.00 ± 0.00" in page.get_by_role("row", name=HOSTILE).first.text_content()
    assert "p = 0.083" in page.get_by_role("row", name="Kruskal").text_content()

    by_weather = replay(*bags[:3], "--group-by", "weather")["groups"]["groups"]
    assert {name: len(group["trials"]) for name, group in by_weather.items()} == {"Sun": 2, "not noted": 1}


def test_a_trial_with_no_camera_has_its_figures_too(replay, tmp_path, page):  # noqa: F811
    seen = replay(pushed_trial(tmp_path / "seen"))["trial"]
    summary = replay(pushed_trial(tmp_path / "unseen", camera=False))
    assert summary["frames"] == 0 and not (tmp_path / "out/frames.csv").exists()
    assert summary["trial"] == seen | {"conditions": summary["trial"]["conditions"]}
    page.goto((tmp_path / "out/report.html").as_uri())
    assert page.locator(".map > svg .lift").count() == 1

    waits = f"STOP STOP {WALK} STOP STOP"
    trial = replay(pushed_trial(tmp_path / "wheels", waits, camera=False, decisions=False))["trial"]
    assert [trial[key] for key in ("decisions", "lifts", "stops", "actions")] == [
        *("none", None, None),
        {"GS": 8, "TL": 1, "TR": 1, "GB": 0, "WAYPOINT": 0, "LIFT": 0},
    ]
    assert (trial["distance_m"], trial["duration_s"]) == pytest.approx((4, 12), abs=0.25)
    fixes = replay(pushed_trial(tmp_path / "fixes", camera=False, decisions=False, odometry=False))["trial"]
    assert (fixes["duration_s"], fixes["map"]["lines"][-1]["name"]) == (None, "track, from GPS")
    runs = {str(n): {"input": "bag", "trial": one} for n, one in enumerate((seen, trial, fixes))}
    compared = compare_groups(runs, "site")
    group = compared["groups"]["not noted"]
    assert (group["distance_m"]["n"], group["lifts"]["n"]) == (2, 1) and "not all scored alike" in compared["notes"][0]
