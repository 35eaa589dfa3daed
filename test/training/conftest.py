import pytest


@pytest.fixture(autouse=True)
def few_quantising_pictures(monkeypatch):
    """The tests' pictures are much alike, so a few give the same ranges."""
    monkeypatch.setattr("forestnav_ros.training.export.QUANTISING_PICTURES", 20)
