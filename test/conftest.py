import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

DOMAIN = 93 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID=str(DOMAIN), ROS_PYTHON_CHECK_FIELDS="1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
sys.path.insert(0, str(Path(__file__).parent))

CHECKOUT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def data():
    folder = CHECKOUT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def frames():
    """The sample bag's pictures."""
    from forestnav_ros.replay.inputs import open_recording
    from forestnav_ros.replay.recording import Choices, Frame

    events = open_recording(CHECKOUT / "bags/sample", Choices()).events()
    return [reading.picture for _, reading in events if isinstance(reading, Frame)]


@pytest.fixture
def forestnav(capsys, monkeypatch):
    """Runs the command in this process. Returns its standard output, or its standard error if it is meant to fail."""
    from forestnav_ros.cli import main

    def run(*words, fails=False):
        monkeypatch.setattr(sys, "argv", ["forestnav", *map(str, words)])
        capsys.readouterr()
        try:
            code = main()
        except SystemExit as end:
            code = end.code
        output = capsys.readouterr()
        assert bool(code) == fails, output.err
        return output.err if fails else output.out

    return run


@pytest.fixture
def ros(request):
    """A node of the test's own, in a namespace of the test's own, that starts ours as separate processes."""
    from ros_harness import Harness

    harness = Harness(request.node.originalname)
    yield harness
    harness.close()
