"""Undoes the compression of files, chunks and single messages. Input that is cut short gives what it holds."""

import bz2
from pathlib import Path

import lz4.frame  # type: ignore[import-untyped]
import zstandard

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def inflate(method: str, data: bytes) -> bytes:
    match method:
        case "" | "none":
            return data
        case "zstd":
            return zstandard.ZstdDecompressor().decompressobj().decompress(data)
        case "lz4":
            return bytes(lz4.frame.LZ4FrameDecompressor().decompress(data))
        case "bz2":
            return bz2.BZ2Decompressor().decompress(data)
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
