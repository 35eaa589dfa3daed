"""The track that GPS and odometry give together, and its map."""

import numpy as np
import pytest

from forestnav_ros.field.track import TrackLog
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.replay.track_map import Line, Map, Mark, draw_map
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.readings import NO_FIX, Fix

WOOD = LocalFrame(50.9366, -1.4012)
TIMES = np.arange(0, 240, 0.2)
YAWS = 2 + 0.8 * np.sin(TIMES / 25)
TRUTH = np.cumsum(0.1 * np.exp(1j * YAWS))


def logged(odometry_until=240, gps=True, reset_at=None):
    """Odometry starts at its own zero, runs 2% long and veers by 25°. GPS is 1 m out, drops out, and is once wild."""
    yaws = YAWS - YAWS[0] + np.radians(25) * TIMES / 240
    wheels, noise = np.cumsum(0.102 * np.exp(1j * yaws)), np.random.default_rng(0).normal(0, 1, (len(TIMES), 2))
    if reset_at:
        wheels[reset_at:] = (wheels[reset_at:] - wheels[reset_at]) * np.exp(-1j * yaws[reset_at])
        yaws[reset_at:] -= yaws[reset_at]
    lats, lons = WOOD.to_degrees(TRUTH.real + noise[:, 0], TRUTH.imag + noise[:, 1])
    lats[0] += 1
    log, places = TrackLog(), []
    for n, time in enumerate(TIMES):
        if time < odometry_until:
            log.add_pose(time, Odometry(wheels[n].real, wheels[n].imag, yaws[n]))
        if gps and n % 5 == 0:
            log.add_fix(time, NO_FIX if 100 < time < 130 else Fix(lats[n], lons[n], 1.0))
        places += [log.place] * (n % 100 == 75)
    return log.track(places)


def misses(track):
    east, north = WOOD.to_metres(*track.frame.to_degrees(*track.places.T))
    return np.abs(east + 1j * north - TRUTH[75::100])


@pytest.mark.parametrize("reset_at", [None, 600])
def test_the_fused_track_beats_both_of_its_sources(reset_at):
    track = logged(reset_at=reset_at)
    assert track.source == "GPS and odometry" and misses(track).max() < 0.8
    assert np.linalg.norm(np.diff(track.points, axis=0), axis=1).sum() == pytest.approx(120, rel=0.03)


@pytest.mark.parametrize("odometry_until", [0, 60])
def test_gps_alone_is_drawn_without_its_wild_fix(odometry_until):
    track = logged(odometry_until)
    assert track.source == "GPS" and np.median(misses(track)) < 2 and np.abs(track.points).max() < 120


def test_odometry_alone_has_no_north_and_nothing_has_no_track():
    assert (logged(gps=False).source, logged(gps=False).frame) == ("odometry", None)
    assert logged(0, gps=False) is None


def test_a_long_trial_makes_a_small_drawing_whose_scale_is_true():
    points = np.column_stack([np.linspace(0, 9000, 20_000), np.zeros(20_000)])
    marks = [Mark(kind="stop", x=x, y=y) for x, y in points[::10]]
    lines = [Line(name="route", points=points, kind="route"), Line(name="wild", points=[(1e6, 0)], kind="faint")]
    drawing = draw_map(Map(lines=lines, marks=marks, trunks=[(5, 5, 0.2), (0, 1e5, 1)]))
    (left, _), (right, _) = drawing["waypoints"]
    assert drawing["scale"] == {"label": "2 km", "length": pytest.approx((right - left) * 2 / 9, abs=0.1)}
    assert len(drawing["lines"][0][1]) < 15_000 and len(drawing["marks"]) == 200 and len(drawing["trunks"]) == 1
    assert draw_map(Map(lines=[]))["scale"]["label"] == "1 m"
