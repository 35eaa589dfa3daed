import csv
import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forestnav_ros.errors import RouteError
from forestnav_ros.limits import ROUTE_BYTES, ROUTE_POINTS, YAML_BYTES
from forestnav_ros.route.files import read_route
from forestnav_ros.route.formats.coordinates import read_point

A, B = (50.936648, -1.40122), (50.937, -1.402)
PLAIN = "lat,lon\n50.936648,-1.40122\n50.937,-1.402\n"
POINTS = '<{0} lat="50.936648" lon="-1.40122"><name>Tür</name></{0}><{0} lat="50.937" lon="-1.402"/>'
TRACK = f"<trk><trkseg>{POINTS.format('trkpt')}</trkseg></trk>"
KML = "<kml><Placemark>{}</Placemark></kml>"
LINE = KML.format("<LineString><coordinates>-1.40122, 50.936648, 0\n-1.402,50.937</coordinates></LineString>")
WPL = "QGC WPL 110\n0\t1\t0\t16\t0\t0\t0\t0\t50\t-1\t0\t1\n" + "".join(
    f"{n}\t0\t3\t{command}\t0\t0\t0\t0\t{lat}\t{lon}\t0\t1\n"
    for n, (command, (lat, lon)) in enumerate([(22, (0, 0)), (16, A), (201, (50, -1)), (16, B)], 1)
)
YAML = "waypoints:\n- latitude: 5056.1989 N\n  longitude: 124.0732 W\n- {Latitude: 50.937, longitude: -1.402, yaw: 1}\n"
GEOJSON = json.dumps({"type": "Feature", "geometry": {"type": "LineString", "coordinates": [A[::-1], B[::-1]]}})


def item(place, command=16, frame=3):
    return {"type": "SimpleItem", "command": command, "frame": frame, "params": [0, 0, 0, None, *place, 5]}


def plan(*items):
    return json.dumps({"fileType": "Plan", "mission": {"items": items}})


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def read(folder, content, name="route"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_route(folder / name)


def test_the_public_files_read_as_their_index_says(data, forestnav):
    for row in csv.DictReader((data / "routes/index.csv").read_text("utf-8").splitlines()):
        path = data / "routes" / row["path"]
        if row["points"] == "0":
            assert f"{path}: the route has no points" in forestnav("route", path, "--json", fails=True)
            continue
        points = json.loads(forestnav("route", path, "--json"))["points"]
        assert len(points) == int(row["points"]), path
        assert points[0] == {"lat": float(row["first_lat"]), "lon": float(row["first_lon"])}, path
        sizes = row["detail"].partition("segments=" if path.suffix == ".gpx" else "parts=")[2]
        if lines := [size for size in json.loads(sizes or "[]") if size > 1]:
            assert list(map(len, read_route(path).tracks)) == lines, path


GOOD = {
    "byte-order mark": f"\ufeff\n<?xml version='1.0'?><gpx>{TRACK}</gpx>",
    "UTF-16 GPX": f"<gpx>{TRACK}</gpx>".encode("utf-16"),
    "Latin-1 GPX": f"<?xml version='1.0' encoding='ISO-8859-1'?><gpx>{TRACK}</gpx>".encode("latin-1"),
    "waypoints only": f"<gpx>{POINTS.format('wpt')}</gpx>",
    "empty first track": f'<gpx><wpt lat="50" lon="-1"/><trk><trkseg/></trk>{TRACK}</gpx>',
    "empty track and a route": f"<gpx><trk/><rte>{POINTS.format('rtept')}</rte></gpx>",
    "KML": LINE,
    "KMZ": zipped("doc.kml", LINE),
    "gx:Track": KML.format(
        "<gx:Track><gx:coord>-1.40122 50.936648 9</gx:coord><gx:coord/><gx:coord>-1.402 50.937 9</gx:coord></gx:Track>"
    ),
    "GeoJSON": GEOJSON,
    "our own JSON": json.dumps({"points": [{"lat": lat, "lon": lon} for lat, lon in (A, B)]}),
    "plan": plan(item((None, None), 22), item(A), item((50, -1), 195), item(B), item((0, 0), 20, 2)),
    "survey": plan({"type": "ComplexItem", "TransectStyleComplexItem": {"Items": [item(A), item(B)]}}),
    "WPL": WPL,
    "YAML": YAML,
    "CSV": PLAIN,
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "UTF-16 JSON": GEOJSON.encode("utf-16"),
    "a name on two lines": 'lat,lon,name\n50.936648,-1.40122,"Gate\nto field 2"\n50.937,-1.402,b',
    "YAML with colons": "waypoints:\n- {lat: 50:56:11.934, lon: -1:24:04.392}\n- {lat: 50.937, lon: -01.402}",
    "decimal commas": "sep=;\n" + PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'lat,lon\n"50,936648","-1,40122"\n"50,937","-1,402"',
    "titles": "Site 2: latitude, longitude\n,,\nName,Longitude (°),gpsLat\na,-1.40122,50.936648\n\n#2,-1.402,50.937\n",
    "units": "lon,lat\n(deg),(deg)\n-1.40122,50.936648\n-1.402,50.937",
    "errors beside": "lat error,lat,lon\n1,50.936648,-1.40122\n# 1,2,3\n1,50.937,-1.402",
    "no header": "Walk 3\n1,50.936648,-1.40122,12.5\n2,50.937,-1.402,13",
    "no header, decimal commas": "50,936648;-1,40122\n50,937;\u22121,402",
    "no header, spaces": "50.936648 -1.40122\n50.937   -1.402",
    "the paper's": "5056.1989 N, 124.0732 W\n5056.22 N, 124.12 W",
    "the paper's, with spaces": "5056.1989 N 124.0732 W\n5056.22N 00124.12W",
    "NMEA cells": "lat,ns,lon,ew\n5056.1989,N,00124.0732,W\n5056.22,N,00124.12,W",
    "longitude first": "W 1.40122,N 50.936648\nW 1° 24.12',N 50° 56.22'",
    "seconds": "lat;lon\n50°56'11.934\"N;1°24'04.392\"W\n50 56 13,2;-1:24:07.2".encode("cp1252"),
}


@pytest.mark.parametrize("case", GOOD)
def test_one_route_in_every_form(tmp_path, case):
    (track,) = read(tmp_path, GOOD[case]).tracks
    assert [(point.lat, point.lon) for point in track] == [pytest.approx(A, abs=1e-6), pytest.approx(B, abs=1e-6)]


BAD = {
    "no points": "lat,lon\n",
    "point 3 .* look swapped": PLAIN + "-1.403,50.938",
    "point 1 .* look swapped": "lat,lon\n-1.403,50.938\n" + PLAIN[8:],
    "point 2 .* look swapped": "lat,lon\n50.9,-1.4\n-1.4,50.9",
    r"point 2 \('gate'.* longitude seems to have the wrong sign": "lat,lon,name\n50.9,-1.4\n50.9,1.4,gate\n50.9,-1.401",
    "point 1 .* beyond 90°": "lat,lon\n-122.4,37.8",
    "point 3 .* no fix": PLAIN + "0,0",
    "point 3 .* not on earth": PLAIN + "nan,1",
    "need their letters": "lat,lon\n5056.1989,-124.0732",
    "line 2 .* look swapped": "lat,lon\n1.4 W,50.9 N",
    "line 4 .* below 60": PLAIN + "5066.1 N,124.1 W",
    "line 4 .* the longitude should be": PLAIN + "50.9,-1.4 W",
    "could be degrees or minutes": "5056.1989 N,1.40122 W",
    "line 4 needs a latitude": PLAIN + "50.9,",
    "decimal commas": "lat,lon\n50,9366,-1,4012",
    "needs a header": "50,9366,-1,4012",
    "header line": "12.345,50.9366,-1.4012",
    "line 1 .'#REF!'": "#REF!,-1.401\n50.937,-1.402",
    "line 2 .'n/a'": "lon,lat\nn/a,n/a\n-1.402,50.937",
    "laid out differently": "12:30:05,50.937,-1.4\n12.5,50.937,-1.402",
    "could be metres": "x,y\n1.5,2.5",
    "name the same thing": "lat,latitude,lon\n1,2,3",
    "not valid XML: .* line 1": f"<gpx>{TRACK}",
    "begins with <html>": "<html/>",
    "point 1 needs a latitude": '<gpx><wpt lat="5"/></gpx>',
    "entities": '<!DOCTYPE gpx [<!ENTITY a "aa">]><gpx>&a;</gpx>'.encode("utf-16"),
    "levels of nesting": "<gpx>" * 100,
    "placemark 1, point 1": LINE.replace(".", ","),
    "not valid JSON": "[" * 100_000,
    "'coordinates' is missing": '{"type": "LineString"}',
    "item 1 is a 'StructureScan'": plan({"type": "ComplexItem", "complexItemType": "StructureScan"}),
    "item 2 is in MAVLink frame 1": plan(item(A), item((3, 4), frame=1)),
    "line 7 should have": WPL + "5\t0\t3",
    "point 1 needs `latitude:`": "waypoints:\n- pose: [1, 2, 0]",
    "not valid YAML": YAML + "- !!int x",
    "save it as CSV UTF-8": PLAIN.replace(",", "\t").encode("utf-16"),
    "line 2: a quote is opened": 'lat,lon,name\n50.9,-1.4,"Gate\n50.91,-1.4,oak\n50.92,-1.4,end\n',
    "line 3: a quote is opened": 'lat,lon,name\n50.9,-1.4,track\n50.91,-1.4,"\n50.92,-1.4,"\n',
    "longitude first": "Länge;Breite\n11,4012;48,9366\n11,4024;48,9371".encode("cp1252"),
    "no KMZ": zipped("xl/workbook.xml", ""),
    "200,000 points": KML.format(f"<LineString><coordinates>{'1,2 ' * (ROUTE_POINTS + 1)}</coordinates></LineString>"),
    "bytes of YAML": YAML + "#" * YAML_BYTES,
}


@pytest.mark.parametrize("words", BAD)
def test_a_mistake_is_named(tmp_path, words):
    with pytest.raises(RouteError, match=words):
        read(tmp_path, BAD[words])


def test_a_file_that_is_missing_or_huge(tmp_path, forestnav):
    assert "cannot read" in forestnav("route", tmp_path / "route", fails=True)
    with (tmp_path / "route").open("wb") as file:
        file.truncate(ROUTE_BYTES + 1)
    assert "32,000,000 bytes" in forestnav("route", tmp_path / "route", fails=True)


def test_a_longitude_is_packed_only_beside_a_packed_latitude():
    assert read_point("50.9 N", "124.0732 W", "").lon == -124.0732
    assert read_point("117.5 N", "10351.0 E", "").lat == pytest.approx(1 + 17.5 / 60)


def test_the_table(tmp_path, forestnav):
    read(tmp_path, f"<gpx>{TRACK}{TRACK}</gpx>")
    table = forestnav("route", tmp_path / "route")
    assert "50.9366480" in table and "Tür" in table and "points: 4, tracks: 2, length: 134 m" in table


@given(st.integers(-89 * 360_000, 89 * 360_000), st.integers(-179 * 360_000, 179 * 360_000))
def test_every_notation_gives_the_same_place(lat, lon):
    def spellings(hundredths, sides, width):
        side, (whole, rest) = sides[hundredths < 0], divmod(abs(hundredths), 360_000)
        yield f"{whole:0{width}}{rest / 6000:09.6f} {side}"
        yield f"{side}{whole}° {rest / 6000:.6f}'"
        yield f"{'-' * (hundredths < 0)}{whole} {rest // 6000} {rest % 6000 / 100}"

    for texts in zip(spellings(lat, "NS", 2), spellings(lon, "EW", 3), strict=True):
        point = read_point(*texts, "")
        assert (point.lat, point.lon) == pytest.approx((lat / 360_000, lon / 360_000), abs=1e-7)


@given(st.integers(0, 400), st.integers(0, 9), st.sampled_from([*'\0\n,;"<>[]{}:-.9', "null", "1e999", "²", ""]))
def test_a_damaged_file_gives_a_route_or_a_message(tmp_path_factory, at, cut, put):
    folder = tmp_path_factory.getbasetemp()
    for content in GOOD.values():
        whole = content.encode() if isinstance(content, str) else content
        place = at % len(whole)
        with suppress(RouteError):
            read(folder, whole[:place] + put.encode() + whole[place + cut :])
