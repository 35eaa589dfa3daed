"""Undoes the compression of files, chunks and single messages. Input that is cut short gives what it holds."""

import bz2
from collections.abc import Iterator
from pathlib import Path

import lz4.frame  # type: ignore[import-untyped]
import zstandard

from forestnav_ros.limits import BAG_CHUNK_BYTES, at_most

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_PIECE = 1 << 22


def inflate(method: str, data: bytes) -> bytes:
    pieces, size = [], 0
    for piece in _pieces(method, data):
        pieces.append(piece)
        at_most(size := size + len(piece), BAG_CHUNK_BYTES, "bytes", of="a chunk")
    return b"".join(pieces)


def _pieces(method: str, data: bytes) -> Iterator[bytes]:
    match method:
        case "" | "none":
            yield data
        case "zstd":
            yield from zstandard.ZstdDecompressor().read_to_iter(data)
        case "lz4" | "bz2":
            unpacker = lz4.frame.LZ4FrameDecompressor() if method == "lz4" else bz2.BZ2Decompressor()
            while not unpacker.eof and (piece := unpacker.decompress(data, _PIECE)):
                yield piece
                data = b""
        case _:
            raise ValueError(f"unknown compression {method!r}")


def unpack_file(source: Path, target: Path) -> bool:
    """Unpack a zstd file as far as it goes, and return whether it was sound."""
    with source.open("rb") as packed, target.open("wb") as unpacked:
        reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
        try:
            while piece := reader.read(zstandard.BLOCKSIZE_MAX):
                unpacked.write(piece)
        except zstandard.ZstdError:
            return False
    return True
