"""The firmware's own file, run with stand-ins for CircuitPython's modules, on one end of a real pty."""

import builtins
import contextlib
import os
import pty
import threading
import time
import tty
from pathlib import Path
from types import SimpleNamespace

FIRMWARE = Path(__file__).parents[1] / "firmware"
FIRST_TICKS_MS = 2**29 - 1500
"""On a real board the clock first wraps about 65 s after boot."""


class PowerCut(Exception):
    pass


class Board:
    def __init__(self, link, wheels, line=lambda data: [data]):
        """`wheels` gives both total counts just now. `line` gives the pieces in which a line reaches the host."""
        self.link, self._wheels, self.line = link, wheels, line
        self._powered, self._thread, self._ends = False, None, None

    def plug(self):
        self._ends = pty.openpty()
        tty.setraw(self._ends[1])
        os.set_blocking(self._ends[0], False)
        self.link.symlink_to(os.ttyname(self._ends[1]))
        self.boot()

    def unplug(self):
        self.halt()
        if self._ends:
            with contextlib.suppress(BlockingIOError):  # Nobody has been reading.
                os.write(self._ends[0], b"$1,2,3,9999")
            self.link.unlink()
            for end in self._ends:
                os.close(end)
        self._ends = None

    def boot(self):
        self._powered, self._thread = True, threading.Thread(target=self._run, args=[self._wheels()])
        self._thread.start()

    def halt(self):
        self._powered = False
        if self._thread:
            self._thread.join()

    def _run(self, at_boot):
        board, started = self, time.monotonic()

        class IncrementalEncoder:
            def __init__(self, pin_a, pin_b, divisor=4):
                self._side, self._divisor = {("D9", "D10"): 0, ("D11", "D12"): 1}[pin_a, pin_b], divisor

            @property
            def position(self):
                return round(board._wheels()[self._side] - at_boot[self._side]) // self._divisor

        def write(data):
            if not self._powered:
                raise PowerCut
            for piece in self.line(data):
                try:
                    os.write(self._ends[0], piece)
                except BlockingIOError:
                    return

        def enable(*, console, data):
            modules["usb_cdc"].data = SimpleNamespace(connected=True, write=write) if data else None

        modules = {
            "board": SimpleNamespace(**{f"D{pin}": f"D{pin}" for pin in range(9, 14)}),
            "os": SimpleNamespace(urandom=os.urandom),
            "rotaryio": SimpleNamespace(IncrementalEncoder=IncrementalEncoder),
            "supervisor": SimpleNamespace(
                ticks_ms=lambda: (FIRST_TICKS_MS + int(1000 * (time.monotonic() - started))) % 2**29
            ),
            "time": SimpleNamespace(sleep=time.sleep),
            "usb_cdc": SimpleNamespace(enable=enable),
        }
        only_the_board_s = {**vars(builtins), "__import__": lambda name, *_: modules[name]}
        try:
            for file in ("boot.py", "code.py"):
                exec((FIRMWARE / file).read_text(), {"__builtins__": only_the_board_s})
        except PowerCut:
            pass
