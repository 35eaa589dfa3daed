import bz2
import struct
import zlib
from pathlib import Path

import cv2
import lz4.frame
import numpy as np
import pytest
import zstandard
from bag_writing import STRING, chatter, contents, write_mcap
from makers import colour_model, raw

from forestnav_ros import limits
from forestnav_ros.errors import ForestnavError
from forestnav_ros.replay.bag import Bag, compression
from forestnav_ros.replay.media import Video
from forestnav_ros.replay.pictures import read_picture
from forestnav_ros.route.files import read_route
from forestnav_ros.rows.map_files import read_map
from forestnav_ros.tables import read_table
from forestnav_ros.training.photos import read_mask
from forestnav_ros.vision.decode import decode_image
from forestnav_ros.vision.network import Network
from forestnav_ros.whegs.controller import load_controller
from forestnav_ros.yaml_files import read_yaml


def refused(limit):
    return pytest.raises(ForestnavError, match=f"{limit:,} ")


def png_header(side):
    """With no pixels, so that only a refusal from the header can name the limit."""
    fields = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + fields + struct.pack(">I", zlib.crc32(fields)) + b"\0\0\0\0IDAT"


def aliases(levels, body):
    """Each anchor's `body` refers to the one before."""
    return "a0: &a0 {x: y}\n" + "".join(f"a{n + 1}: &a{n + 1} {body.replace('*', f'*a{n}')}\n" for n in range(levels))


def table(path):
    return read_table(path, ["a"])


def mask(path):
    return read_mask(path, (1, 1))


def test_the_docs_give_every_limit():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text()
    for name, limit in vars(limits).items():
        if name.isupper():
            size = f"{limit // 10**6} MB" if limit >= 10**6 else f"{limit // 1000} kB"
            assert (size if name.endswith("BYTES") else f"{limit:,} ") in page, name


@pytest.mark.parametrize(
    ("read", "limit"),
    [
        (read_picture, limits.PICTURE_BYTES),
        (read_route, limits.ROUTE_BYTES),
        (read_yaml, limits.YAML_BYTES),
        (table, limits.LABEL_BYTES),
        (load_controller, limits.JSON_MODEL_BYTES),
        (Network, limits.NETWORK_BYTES),
    ],
)
def test_a_file_that_is_too_long(tmp_path, read, limit):
    with (tmp_path / "file").open("wb") as file:
        file.truncate(limit + 1)
    with refused(limit):
        read(tmp_path / "file")


TOO_MUCH = {
    "picture": (read_picture, png_header(8001), limits.PICTURE_PIXELS),
    "vast picture": (read_picture, png_header(10**6), limits.PICTURE_PIXELS),
    "mask": (mask, png_header(8001), limits.PICTURE_PIXELS),
    "map": (read_map, png_header(10_001), limits.MAP_PIXELS),
    "vast map": (read_map, png_header(10**6), limits.MAP_PIXELS),
    "video": (lambda path: Video(path, 30), b"YUV4MPEG2 W8002 H8002 F30:1\nFRAME\n", limits.PICTURE_PIXELS),
    "route's points": (read_route, b"QGC WPL 110" + b"\n1" * (limits.ROUTE_POINTS + 1), limits.ROUTE_POINTS),
    "route's line": (read_route, b"lat,lon" + b"," * limits.ROUTE_LINE, limits.ROUTE_LINE),
    "route's elements": (read_route, b"[" * (limits.ROUTE_ELEMENTS + 1), limits.ROUTE_ELEMENTS),
    "XML": (read_route, b"<gpx>" * 65, limits.NESTING),
    "GeoJSON": (read_route, b'{"type": "Feature", "geometry":' * 66 + b"1" + b"}" * 66, limits.NESTING),
    "YAML": (read_yaml, b"[" * 65 + b"]" * 65, limits.NESTING),
    "nested aliases": (read_yaml, aliases(70, "[*]").encode(), limits.NESTING),
    "endless alias": (read_yaml, b"&a [*a]", limits.NESTING),
    "doubling aliases": (read_yaml, aliases(40, "[*, *]").encode(), limits.YAML_VALUES),
    "doubling merges": (read_yaml, aliases(25, "{<<: [*, *]}").encode(), limits.YAML_VALUES),
    "a long text's aliases": (read_yaml, b"[&a " + b"x" * 10**5 + b", *a" * 400 + b"]", limits.YAML_VALUES),
    "columns": (table, b"a" + b",b" * limits.TABLE_COLUMNS, limits.TABLE_COLUMNS),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_a_small_file_that_asks_for_too_much(tmp_path, case):
    read, content, limit = TOO_MUCH[case]
    (tmp_path / "file").write_bytes(content)
    with refused(limit):
        read(tmp_path / "file")


def test_yaml_just_within_the_limit_and_with_aliases(tmp_path):
    (tmp_path / "file").write_text("[" * 64 + "]" * 64)
    assert read_yaml(tmp_path / "file")
    (tmp_path / "file").write_text(aliases(3, "{<<: *, X: z}"))
    assert read_yaml(tmp_path / "file")["a3"] == {"x": "z"}


def test_a_raw_image():
    with refused(limits.PICTURE_PIXELS):
        decode_image(raw(np.zeros((1, 1), np.uint8), "mono8", width=8001, height=8001, step=8001))


def test_a_world_file(tmp_path):
    cv2.imwrite(str(tmp_path / "map.png"), np.zeros((9, 9), np.uint8))
    (tmp_path / "map.pgw").write_text("1\n" * limits.SIDECAR_BYTES)
    with refused(limits.SIDECAR_BYTES):
        read_map(tmp_path / "map.png")


def test_a_network_that_would_take_all_the_memory(tmp_path):
    path = colour_model(tmp_path / "model.tflite", np.eye(4, 3))
    path.write_bytes(path.read_bytes().replace(struct.pack("<2i", 96, 128), struct.pack("<2i", 20_000, 20_000)))
    with refused(limits.TENSOR_VALUES):
        Network(path)


@pytest.mark.parametrize(("method", "packer"), [("zstd", zstandard), ("lz4", lz4.frame), ("bz2", bz2)])
def test_a_chunk_is_unpacked_only_up_to_the_limit(monkeypatch, method, packer):
    monkeypatch.setattr(compression, "_PIECE", 1000)
    monkeypatch.setattr(compression, "BAG_CHUNK_BYTES", 300_000)
    whole = bytes(range(250)) * 1200
    assert compression.inflate(method, packer.compress(whole)) == whole
    with refused(300_000):
        compression.inflate(method, packer.compress(whole + b"x"))


def test_a_bag_names_the_limit_and_gives_its_other_chunks(monkeypatch, tmp_path):
    monkeypatch.setattr(compression, "BAG_CHUNK_BYTES", 5000)
    with Bag(write_mcap(tmp_path / "x.mcap", [("/a", 1, "x" * 5000), *chatter(9)])) as bag:
        assert contents(bag) == chatter(9) and "5,000 bytes" in bag.notes[0]


def test_a_type_whose_parts_are_shared_at_every_level(tmp_path):
    parts = "".join(f"{'=' * 80}\nMSG: p/T{n}\np/T{n + 1}[] a\np/T{n + 1}[] b\n" for n in range(30))
    definition = f"p/T0[] data\n{parts}{'=' * 80}\nMSG: p/T30\nbool a\n".encode()
    with Bag(write_mcap(tmp_path / "x.mcap", chatter(1), schema=(STRING, "ros2msg", definition))) as bag:
        assert bag.topics["/a"].readable
