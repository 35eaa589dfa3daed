import re
import runpy
from pathlib import Path

import pytest

from forestnav_ros.errors import SettingsError
from forestnav_ros.parameters import Parameters, load_parameters
from forestnav_ros.robot import Robot, load_robot

CHECKOUT = Path(__file__).parents[1]
PROFILE = "platform: driven\ncamera:\n  height: 0.25\nlimits:\n  speed: 1\n"


def test_the_shipped_files_hold_the_defaults():
    assert (load_robot(), load_parameters()) == (Robot(), Parameters())


def test_the_reference_tables_are_current():
    for path, text in runpy.run_path(str(CHECKOUT / "tools/write_reference.py"))["texts"]().items():
        assert path.read_text() == text, "run tools/write_reference.py"


def test_every_link_in_the_docs_leads_somewhere():
    for page in [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.parametrize(
    "content",
    [
        PROFILE.replace("\n", "\r\n").encode("utf-8-sig"),
        PROFILE.encode("utf-16"),
        f"# My rover\n\n---\n{PROFILE.upper()}\n\n".encode(),
        PROFILE.replace("0.25", "'0.25'").encode(),
        PROFILE.replace("0.25", "25e-2").encode(),
        PROFILE.replace("height: 0.25", "<<: {height: 3}\n  height: 0.25\n  fov_deg: 045").encode(),
    ],
)
def test_a_profile_as_people_save_it(tmp_path, content):
    (tmp_path / "robot.yaml").write_bytes(content)
    assert load_robot(tmp_path / "robot.yaml") == Robot.parse({"camera": {"height": 0.25}, "limits": {"speed": 1}}, "")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("camera:\n  hieght: 0.2", "did you mean 'camera.height'"),
        ("camera:\n  height: 18", "camera.height is 18, but input should be less than or equal to 4"),
        ("camera:\n  height: 0,18", "camera.height is '0,18'"),
        ("camera:\n  height: .nan", "camera.height is '.nan'"),
        ("camera:\n  height: 0.2\n  Height: 0.3", "Height is given twice"),
        ("camera:\n\theight: 0.2", r"line 2 \('\\theight"),
        ("platform:\xa0driven\ncamera:\n  height: 1", r"line 1 \('platform:\\xa0"),
        ("just words", "name: value"),
        ("[" * 5000, "nesting"),
        ("camera:\n  height: yes", "camera.height is 'yes'"),
        ("camera:\n  pitch_deg: 1:05", "camera.pitch_deg is '1:05'"),
        ("camera:\nheight: 0.2", "did you mean 'camera.height'"),
        ("limits.speed: 0.2", "did you mean 'limits.speed'"),
    ],
)
def test_a_mistake_in_a_profile_is_named(tmp_path, content, words):
    (tmp_path / "robot.yaml").write_text(content)
    with pytest.raises(SettingsError, match=words):
        load_robot(tmp_path / "robot.yaml")


@pytest.mark.parametrize("section", ["/**/pilot:\n ros__parameters:", "/rover/pilot:\n ros__parameters:", "pilot:"])
def test_a_parameter_file(tmp_path, section):
    (tmp_path / "params.yaml").write_text(f"{section}\n  smoothing: 1\nindicator:\n")
    assert load_parameters(tmp_path / "params.yaml") == Parameters().changed({"pilot.smoothing": "1"})


@pytest.mark.parametrize("heading", ["ros__parameters:\n smoothing: 1", "ros_parameters:\n  smoothing: 1"])
def test_a_value_that_is_not_under_ros__parameters_is_not_passed_over(tmp_path, heading):
    (tmp_path / "params.yaml").write_text(f"pilot:\n {heading}\n")
    with pytest.raises(SettingsError, match="`ros__parameters:` and its values under it"):
        load_parameters(tmp_path / "params.yaml")


@pytest.mark.parametrize("name", ["pilot.smothing", "pilto.smoothing", "smoothing", "camera.smoothing"])
def test_a_misspelled_parameter(name):
    with pytest.raises(SettingsError, match=r"did you mean 'pilot(\.smoothing)?'"):
        Parameters().changed({name: 1})
