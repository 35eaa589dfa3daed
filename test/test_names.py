"""Names from files, topics and routes stay text on the terminal, in reports and in CSV files."""

import csv
import re
from contextlib import closing

import cv2
import numpy as np
import pytest
from makers import START, colour_model, header, jpeg, message, odometry, write_bag
from orchards import hedges
from terrain_drives import Rig

from forestnav_ros.tables import Table

NAME = "=1+[red]<img src=x onerror=alert(1)>\x1b[2J"
SHOWN = "[red]<img src=x onerror=alert(1)>"
PICTURE = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """Paths are relative, so that a name begins its cell."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


def bag(path):
    records = []
    for step in range(30):
        time = START + step / 10
        fix = message("sensor_msgs/NavSatFix", header=header(time), latitude=50.9 + step * 4e-7, longitude=-1.4)
        records += [(f"/odom{NAME}", time, odometry(time, step / 22, 0, 0)), (f"/fix{NAME}", time, fix)]
        records += [(f"/camera{NAME}", time, jpeg(PICTURE, time))] * (step % 10 == 0)
    write_bag(path, records)
    (path / "conditions.yaml").write_text(f'site: "{NAME}"\nweather: "{NAME}"'.replace("\x1b", "\\e"))
    return path.name


def stays_text(printed, out):
    assert "\x1b" not in printed
    for page in out.rglob("*.html"):
        assert not re.search("<img src=x", page.read_text()), page
    for table in out.rglob("*.csv"):
        cells = [cell for row in csv.reader(table.read_text().splitlines()) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))], table
    return printed + "".join(file.read_text() for kind in ("*.html", "*.csv") for file in out.rglob(kind))


def test_a_bag_its_topics_its_site_and_its_waypoints(forestnav, here):
    name = bag(here / NAME)
    (here / "route.csv").write_text(f"lat,lon,name\n50.9001,-1.4,{NAME}\n50.9002,-1.4,{NAME}\n")
    for words in (["route", "route.csv"], ["inspect", name], ["label", name, "--out", "out"]):
        assert SHOWN in stays_text(forestnav(*words), here / "out")
    options = "--route", "route.csv", "--group-by", "site", "--jobs", 1, "--out", "runs"
    assert "&lt;img src=x" in stays_text(forestnav("replay", name, bag(here / f"{NAME}2"), *options), here / "runs")


def test_pictures_maps_and_models(forestnav, here):
    (here / "data/GS").mkdir(parents=True)
    for file in (f"{NAME}.png", "data/GS/1.png"):
        cv2.imwrite(file, np.where(hedges(), 0, 255).astype(np.uint8))
    colour_model(here / f"{NAME}.tflite", np.eye(4, 3))
    for words in (
        ["predict", f"{NAME}.png"],
        ["rows", f"{NAME}.png"],
        ["evaluate", f"{NAME}.tflite", "--data", "data"],
    ):
        assert SHOWN in stays_text(forestnav(*words, "--out", words[0]), here / words[0])


def test_terrain_classes(forestnav, here):
    rig = Rig(imu_hz=20)
    for folder, ground in ((SHOWN, "sand"), ("paving", "paving")):
        rig.record(here / "grounds" / folder / NAME, rig.drive([ground] * 6, 6))
    assert SHOWN in stays_text(forestnav("terrain", "fit", "--labelled", "grounds", "--out", "model"), here / "model")
    printed = forestnav("replay", f"grounds/paving/{NAME}", "--terrain-model", "model", "--out", "out")
    assert SHOWN in stays_text(printed, here / "out")


@pytest.mark.parametrize("command", ["route", "inspect"])
def test_an_error(forestnav, here, command):
    assert SHOWN in stays_text(forestnav(command, NAME, fails=True), here)


def test_any_text_in_a_table_but_no_number(tmp_path):
    with closing(Table(tmp_path / "a.csv")) as table:
        table.add({"=a": "-2+3", "b": " @x", "c": "-1.5", "d": -2, "e": "-", "f": "a=b"})
    assert (tmp_path / "a.csv").read_text().splitlines() == ["'=a,b,c,d,e,f", "'-2+3,' @x,-1.5,-2,-,a=b"]
