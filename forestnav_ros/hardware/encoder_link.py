"""The serial link to the wheel encoders' board. `firmware/code.py` describes its lines."""

import binascii
import re
import select
from pathlib import Path
from typing import NamedTuple

import serial

from forestnav_ros.errors import DeviceError

BY_ID = Path("/dev/serial/by-id")
LINE = re.compile(rb"\$(\d{1,10},\d{1,5},\d{1,10},-?\d{1,19},-?\d{1,19})\*([0-9A-F]{4})")
LONGEST_LINE = 80


class Ticks(NamedTuple):
    boot: int
    sequence: int
    milliseconds: int
    left: int
    right: int


class LineReader:
    """Finds whole, sound lines in bytes that arrive in any pieces."""

    def __init__(self) -> None:
        self._rest = b""

    def feed(self, data: bytes) -> list[Ticks]:
        text, end, found = self._rest + data, 0, []
        for match in LINE.finditer(text):
            end = match.end()
            if binascii.crc_hqx(match[1], 0) == int(match[2], 16):
                found.append(Ticks(*map(int, match[1].split(b","))))
        self._rest = text[end:][-LONGEST_LINE:]
        return found


def find_board(port: str) -> Path:
    """With no `port`, the board is found again under whatever number it comes back with."""
    if port:
        return Path(port).expanduser()
    if not (boards := sorted(path for path in BY_ID.glob("*") if "itsybitsy" in path.name.lower())):
        raise DeviceError(f"no ItsyBitsy is plugged in (none in {BY_ID}); for another board, set encoders.port")
    return boards[0]


class EncoderLink:
    def __init__(self, port: str) -> None:
        self.path, self._lines = find_board(port), LineReader()
        if not self.path.exists():
            raise DeviceError(f"there is no encoder board at {self.path}")
        try:
            self._serial = serial.Serial(str(self.path), 115200, timeout=0, exclusive=True)
        except OSError as error:
            hint = "is it in use, and is this user in the `dialout` group?"
            raise DeviceError(f"{self.path} cannot be opened: {hint}") from error

    def read(self) -> list[Ticks]:
        """Waits a tenth of a second at most."""
        try:
            select.select([self._serial], [], [], 0.1)
            return self._lines.feed(self._serial.read(4096))
        except OSError as error:
            raise DeviceError(f"the encoder board at {self.path} was unplugged") from error

    def close(self) -> None:
        self._serial.close()
