import csv
import json
import math
import textwrap

import cv2
import numpy as np
import pyproj
import pytest
import yaml
from orchards import FIRST, hedges, lane_y, lanes_crossed
from PIL import Image, ImageDraw

from forestnav_ros.errors import InputError
from forestnav_ros.robot import Robot
from forestnav_ros.route.files import read_route
from forestnav_ros.route.geo import LocalFrame, metres_apart
from forestnav_ros.route.manager import WaypointManager
from forestnav_ros.route.settings import RouteSettings
from forestnav_ros.rows.fields import make_field
from forestnav_ros.rows.map_files import Hints, read_map
from forestnav_ros.rows.writing import is_writing

CROP = hedges()
GREY = np.where(CROP, 0, 255).astype(np.uint8)
UTM, CORNER = 32632, (400_000.0, 5_000_000.0)
WORLD_FILE = f"0.2\n0\n0\n-0.2\n{CORNER[0] + 0.1}\n{CORNER[1] - 0.1}\n"
NAV2 = "image: map.pgm\nmode: trinary\nresolution: 0.2\norigin: [10, -5, {yaw}]\nnegate: 0\nfree_thresh: 0.25\n"


def saved(path, pixels=GREY, **options):
    Image.fromarray(pixels).save(path, **options)
    return path


def geotiff(path, scale=(0.2, 0.2), corner=CORNER, keys=(1024, 0, 1, 1, 3072, 0, 1, UTM)):
    tags = {33550: (*scale, 0.0), 33922: (0.0, 0.0, 0.0, *corner, 0.0), 34735: (1, 1, 0, len(keys) // 4, *keys)}
    return saved(path, tiffinfo=tags)


def nav2_map(folder, pixels=GREY, yaw=0):
    saved(folder / "map.pgm", np.minimum(pixels, 254))
    (folder / "map.yaml").write_text(NAV2.format(yaw=yaw))
    return folder / "map.yaml"


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def points(path):
    return np.array([[float(row["x"]), float(row["y"])] for row in table(path)])


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("inverse.png", ~GREY),
        ("bits.png", ~CROP),
        ("ones.tif", CROP.astype(np.uint8)),
        ("deep.png", CROP * np.uint16(4000)),
        ("float.tif", np.where(CROP, 0.9, np.nan).astype(np.float32)),
        ("numbered.png", cv2.connectedComponents(CROP.view(np.uint8))[1].astype(np.uint8)),
        ("colours.png", np.where(CROP[..., None], (20, 200, 30), (90, 40, 0)).astype(np.uint8)),
        ("overlay.png", np.dstack([0 * GREY] * 3 + [~GREY])),
        ("faint.png", np.dstack([0 * GREY] * 3 + [~GREY // 3])),
        ("two-colours.png", np.dstack([~GREY * (np.arange(240) < 99), 0 * GREY, 0 * GREY, ~GREY])),
        ("no-data.tif", np.where(np.arange(240) < 12, -9999, CROP).astype(np.float32)),
        ("lossy.jpg", GREY),
        ("blurred.bmp", cv2.GaussianBlur(GREY, (0, 0), 0.7)),
    ],
)
def test_a_mask_is_read_however_it_was_saved(tmp_path, name, pixels):
    assert np.array_equal(read_map(saved(tmp_path / name, pixels)).crop, CROP)


@pytest.mark.parametrize("flip", [0, 255])
def test_crop_that_covers_most_of_the_picture_is_still_the_crop(tmp_path, flip):
    crop = cv2.dilate(CROP.view(np.uint8), np.ones((9, 1), np.uint8))[28:132, 34:206]
    path = saved(tmp_path / "dense.png", (crop * 255) ^ flip)
    assert crop.mean() > 0.6 and np.array_equal(read_map(path).crop, crop)
    assert np.array_equal(read_map(path, Hints(light_crop=bool(flip))).crop, 1 - crop)


def stripes(width, first=0):
    """From edge to edge, 20 pixels apart."""
    return np.tile((np.arange(200)[:, None] - first) % 20 < width, 240)


def margined():
    """Thick rows from edge to edge, with open ground on both sides."""
    return np.pad(stripes(14)[:194], ((20, 20), (0, 0)))


def clipped(crop):
    """With a collar of the crop's shade."""
    parcel = np.array([[20, 22], [220, 8], [228, 180], [12, 192]])
    return crop | (cv2.fillPoly(np.zeros(crop.shape, np.uint8), [parcel], 1) == 0)


def round_ended():
    crop = np.zeros((160, 240), np.uint8)
    for y in range(10, 160, 28):
        cv2.line(crop, (9, y), (230, y), 1, 20)
    return crop > 0


@pytest.mark.parametrize("crop", [stripes(5), stripes(6), margined(), round_ended(), clipped(stripes(5))])
def test_dark_rows_may_be_thick_or_reach_the_edge_or_have_a_collar(tmp_path, crop):
    assert np.array_equal(read_map(saved(tmp_path / "field.png", ~crop)).crop, crop)


@pytest.mark.parametrize("crop", [stripes(4), margined(), round_ended()])
def test_light_rows_are_found_by_their_width_margins_or_ends(tmp_path, crop):
    assert np.array_equal(read_map(saved(tmp_path / "field.png", crop)).crop, crop)


@pytest.mark.parametrize(
    "crop", [stripes(9, 5), stripes(10), stripes(12), stripes(6, -3), stripes(6)[:186], clipped(stripes(5))]
)
def test_a_mask_that_reads_both_ways_is_refused_until_its_crop_is_named(tmp_path, crop):
    with pytest.raises(InputError, match="--crop dark or --crop light"):
        read_map(path := saved(tmp_path / "field.png", crop))
    assert np.array_equal(read_map(path, Hints(light_crop=True)).crop, crop)


@pytest.mark.parametrize(("size", "turned", "flip"), [(14, 0, 0), (24, 7, 255), (18, 90, 0)])
def test_a_page_of_text_is_refused_unless_it_is_said_to_be_crop(tmp_path, size, turned, flip):
    lines = textwrap.wrap("The quick brown fox jumps over the lazy dog, and sleeps in the orchard. " * 9, 700 // size)
    ImageDraw.Draw(page := Image.new("L", (460, 460), 255)).text((40, 40), "\n".join(lines[:12]), font_size=size)
    path = saved(tmp_path / "page.png", np.asarray(page.rotate(turned, Image.BILINEAR, fillcolor=255)) ^ flip)
    with pytest.raises(InputError, match="lines of text"):
        read_map(path)
    assert read_map(path, Hints(light_crop=bool(flip))).crop.any()


@pytest.mark.parametrize("trees", [False, True])
def test_a_mask_full_of_holes_is_not_taken_for_text(trees):
    for rng in map(np.random.default_rng, range(700_000, 700_006)):
        crop = make_field(rng, 400, pitch=16, trees=trees).crop
        assert not is_writing(crop & (rng.random(crop.shape) > 0.3))


@pytest.mark.parametrize(
    ("name", "colour"), [("grey.png", 150), ("pond.jpg", (0, 160, 255)), ("hue.png", (250, 150, 200))]
)
def test_an_obstacle_in_a_third_shade_is_closed_in_a_blurred_mask(tmp_path, name, colour):
    pixels = cv2.GaussianBlur(np.dstack([np.minimum(GREY, 200)] * 3), (3, 3), 0)
    pixels[59:69, 100:116] = colour
    field = read_map(saved(tmp_path / name, pixels, quality=90))
    closed = field.crop | field.unknown
    assert closed[60:68, 101:115].all()
    closed[56:72, 96:120] = CROP[56:72, 96:120]
    assert np.array_equal(closed, CROP)


def test_a_plain_mask_gives_waypoints_a_path_and_a_picture(forestnav, tmp_path):
    forestnav("rows", saved(tmp_path / "field.png"), "--out", tmp_path / "out")
    folder = tmp_path / "out/field"
    assert {file.name for file in folder.iterdir()} == {"waypoints.csv", "path.csv", "lanes.csv", "plan.png"}
    assert json.loads((tmp_path / "out/summary.json").read_text())["maps"]["field"]["crop"] == "dark"
    assert list(table(folder / "waypoints.csv")[0])[:3] == ["x", "y", "confidence"]
    assert points(folder / "waypoints.csv")[0] == pytest.approx((FIRST + 1.5, lane_y(1)), abs=1.5)
    assert lanes_crossed(points(folder / "path.csv")) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("kind", ["geotiff", "world file", "prj", "degrees", "mercator"])
def test_a_map_with_a_position_gives_a_route(forestnav, tmp_path, kind):
    lon, lat = pyproj.Transformer.from_crs(UTM, 4326, always_xy=True).transform(*CORNER)
    mask, words, turned = tmp_path / "field.tif", [], 0.0
    if kind == "degrees":
        geotiff(mask, (0.2 / 111_130 / math.cos(math.radians(lat)), 0.2 / 111_130), (lon, lat), (1024, 0, 1, 2))
    elif kind == "mercator":
        corner = pyproj.Transformer.from_crs(UTM, 3857).transform(*CORNER)
        geotiff(mask, [0.2 / math.cos(math.radians(lat))] * 2, corner, (3072, 0, 1, 3857))
    else:
        turned = math.radians((9 - lon) * math.sin(math.radians(lat)))  # UTM's grid is not square to north.
        if kind == "geotiff":
            geotiff(mask)
        else:
            saved(mask).with_suffix(".tfw").write_text(WORLD_FILE)
            words = ["--crs", f"epsg:{UTM}"] * (kind == "world file")
        if kind == "prj":
            mask.with_suffix(".prj").write_text(pyproj.CRS(UTM).to_wkt("WKT1_ESRI"))
    forestnav("rows", mask, "--out", tmp_path, *words)
    x, y = (points(tmp_path / "field/path.csv")[0] + 0.5) * 0.2
    first = complex(x, -y) * complex(math.cos(turned), math.sin(turned))
    for name in ("route.geojson", "route.yaml"):
        route = read_route(tmp_path / "field" / name)
        start = route.points[0]
        assert all(point.planned for point in route.points)
        assert metres_apart(start.lat, start.lon, *LocalFrame(lat, lon).to_degrees(first.real, first.imag)) < 0.05
        assert 5 * 31 < WaypointManager(Robot(), RouteSettings(), route).progress.metres_left < 5 * 31 + 4 * 7
    waypoints = yaml.safe_load((tmp_path / "field/route.yaml").read_text())["waypoints"]
    assert set(waypoints[1]) == {"latitude", "longitude", "yaw"}
    assert waypoints[1]["yaw"] == pytest.approx(turned, abs=0.02)


def test_crs_may_repeat_a_files_own_system_but_not_contradict_it(tmp_path):
    saved(mask := tmp_path / "field.png").with_suffix(".pgw").write_text(WORLD_FILE)
    mask.with_suffix(".prj").write_text(pyproj.CRS(UTM).to_wkt("WKT1_ESRI"))
    for file in (mask, geotiff(tmp_path / "field.tif")):
        assert read_map(file, Hints(crs=f"EPSG:{UTM}")).to_earth
        with pytest.raises(InputError, match="coordinate system of its own"):
            read_map(file, Hints(crs=f"EPSG:{UTM + 1}"))
    mask.with_suffix(".prj").write_text("damaged")
    assert read_map(mask, Hints(crs=f"EPSG:{UTM}")).to_earth


def test_a_negated_nav2_map_has_the_same_unknown_ground(tmp_path):
    pixels = GREY.copy()
    pixels[:8] = pixels[60:68, 100:110] = 205
    plain = read_map(described := nav2_map(tmp_path, pixels))
    nav2_map(tmp_path, ~pixels).write_text(described.read_text().replace("negate: 0", "negate: 1"))
    negated = read_map(described)
    assert np.array_equal(negated.unknown, pixels == 205) and np.array_equal(negated.crop, plain.crop)


def test_oblong_pixels_keep_the_true_clearance(forestnav, tmp_path):
    """The lanes are 12 pixels of 0.1 m, though a pixel is only 0.05 m the other way."""
    mask = geotiff(tmp_path / "field.tif", (0.05, 0.1))
    forestnav("rows", mask, "--out", tmp_path / "a", "--set", "row_planner.margin=0.35")
    assert lanes_crossed(points(tmp_path / "a/field/path.csv")) == [1, 2, 3, 4, 5]
    said = forestnav("rows", mask, "--out", tmp_path / "a", "--set", "row_planner.margin=0.5", fails=True)
    assert "lane 5 is too narrow" in said and "needs 1.30 m" in said
    assert not (tmp_path / "a/field/route.yaml").exists() and not table(tmp_path / "a/field/path.csv")


def test_a_nav2_map_gives_poses_in_its_frame_and_keeps_off_unknown_ground(forestnav, tmp_path):
    pixels = GREY.copy()
    pixels[:, 215:] = pixels[60:68, 100:110] = 205
    forestnav("rows", nav2_map(tmp_path, pixels, math.pi / 2), "--out", tmp_path / "out", "--datum", "50.9,-1.4")
    path, folder = points(tmp_path / "out/map/path.csv"), tmp_path / "out/map"
    assert lanes_crossed(path) == [1, 3, 4, 5] and path[:, 0].max() < 213
    assert [row["status"] for row in table(folder / "lanes.csv")] == ["driven", "blocked", *["driven"] * 3]
    first = yaml.safe_load((folder / "poses.yaml").read_text())["poses"][0]
    place = 10 - 0.2 * (179.5 - path[0, 1]), -5 + 0.2 * (path[0, 0] + 0.5)
    assert first["header"]["frame_id"] == "map"
    assert tuple(first["pose"]["position"].values()) == pytest.approx(place, abs=0.01)
    start = json.loads(forestnav("route", folder / "route.yaml", "--json"))["points"][0]
    assert LocalFrame(50.9, -1.4).to_metres(start["lat"], start["lon"]) == pytest.approx(place, abs=0.01)
    with pytest.raises(InputError, match=r"name map\.yaml"):
        read_map(tmp_path / "map.pgm")


@pytest.mark.parametrize(
    ("name", "content", "words", "cause"),
    [
        ("field.png", b"\x89PNG\r\n", (), "not a whole PNG"),
        ("field.pgm", b"P5 20000 8000 255 ", (), "outside the limits"),
        ("field.pgw", b"0.2\n0\n", (), "six numbers"),
        ("field.pgw", b"0\n0\n0\n0\n400000\n5000000\n", (), "a pixel would be"),
        ("field.pgw", WORLD_FILE.encode(), ("--crs", "nonsense"), "not a known coordinate system"),
        ("field.pgw", WORLD_FILE.encode(), ("--crs", "EPSG:4326"), "not on the earth"),
        ("field.pgw", WORLD_FILE.encode(), ("--resolution", "1"), "a scale of its own"),
        ("field.yaml", b"waypoints: []", (), "no `image:`"),
        ("field.yaml", NAV2.format(yaw=0).encode(), (), "its image map.pgm"),
        ("other", b"", ("--datum", "50,1"), "--datum needs"),
        ("other", b"", ("--datum", "150,1"), "should be as"),
    ],
)
def test_bad_input_is_named(forestnav, tmp_path, name, content, words, cause):
    mask = saved(tmp_path / "field.png")
    (tmp_path / name).write_bytes(content)
    given = tmp_path / name if name.endswith((".yaml", ".pgm")) else mask
    assert cause in forestnav("rows", given, "--out", tmp_path / "out", *words, fails=True)
    assert not (tmp_path / "out").exists()


def test_a_picture_with_no_rows_does_not_stop_the_others(forestnav, tmp_path, frames):
    saved(tmp_path / "field.png"), saved(tmp_path / "photo.jpg", frames[0]), saved(tmp_path / "blank.png", 0 * GREY)
    said = forestnav("rows", tmp_path, "--out", tmp_path / "out", fails=True)
    assert "photo.jpg: it holds no rows" in said and "blank.png: it holds no rows" in said
    assert {file.name for file in (tmp_path / "out").iterdir()} == {"field", "summary.json"}


def test_maps_of_one_name_keep_their_own_folders_from_run_to_run(forestnav, tmp_path):
    for name, rows in (("a", 6), ("b", 4), ("b", 3)):
        (tmp_path / name).mkdir(exist_ok=True)
        forestnav("rows", saved(tmp_path / name / "mask.png", ~hedges(rows)), "--out", tmp_path / "out")
    lanes = {file.parent.name: len(table(file)) for file in tmp_path.glob("out/*/lanes.csv")}
    assert lanes == {"mask": 5, "mask-2": 2}


def test_the_results_of_a_map_that_now_fails_are_set_aside(forestnav, tmp_path):
    words = "rows", saved(mask := tmp_path / "field.png"), "--out", tmp_path / "out", "--resolution", 0.2
    forestnav(*words)
    poses = (route := tmp_path / "out/field/poses.yaml").read_text()
    saved(mask, 0 * GREY)
    for _ in range(2):
        assert "now end in .outdated" in forestnav(*words, fails=True)
        assert not route.exists() and route.with_suffix(".yaml.outdated").read_text() == poses
    saved(mask)
    forestnav(*words)
    assert route.exists() and not list(route.parent.glob("*.outdated"))


def test_a_users_file_is_never_overwritten(forestnav, tmp_path):
    forestnav("rows", mask := saved(tmp_path / "field.png"), "--out", tmp_path / "out")
    (own := tmp_path / "out/field/poses.yaml").write_text("mine")
    assert "would be overwritten" in forestnav("rows", mask, "--out", tmp_path / "out", "--resolution", 1, fails=True)
    assert own.read_text() == "mine"
