import pytest

from forestnav_ros.errors import RouteError
from forestnav_ros.route.files import read_route


def first_point(tmp_path, text):
    (tmp_path / "route.csv").write_text(text)
    point = read_route(tmp_path / "route.csv").points[0]
    return point.lat, point.lon


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("Latitude (N),Longitude (W)\n50.9366,1.4012", (50.9366, -1.4012)),
        ("Lat (°S);Lon (east)\n33,9366;18,4", (-33.9366, 18.4)),
        ("lat N/S,lon E/W\n50.9366,-1.4012", (50.9366, -1.4012)),
        ("Lat error,Lon error,Lat,Lon\n2,3,50.9366,-1.4012", (50.9366, -1.4012)),
    ],
)
def test_what_the_heads_say_counts(tmp_path, text, place):
    assert first_point(tmp_path, text) == place


@pytest.mark.parametrize(
    ("text", "message"),
    [("lat,lon (W)\n50.9366,-1.4012", "either side"), ("5O.9366,-l.4012\n50.9367,-1.4013", "line 1.*50.93665 N")],
)
def test_a_doubtful_point_is_not_guessed_or_dropped(tmp_path, text, message):
    with pytest.raises(RouteError, match=message):
        first_point(tmp_path, text)
