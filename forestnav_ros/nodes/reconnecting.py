"""A thread that reads a device, and opens it again whenever it is lost."""

import threading
from collections.abc import Callable

from forestnav_ros.errors import DeviceError

RETRY_S = 0.5


class Reconnecting:
    def __init__(self, work: Callable[[threading.Event], None]) -> None:
        """`work` runs until its event is set or it raises `DeviceError`. When it returns, the thread ends."""
        self.trouble, self._stop = "", threading.Event()
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)

    def start(self) -> None:
        self._thread.start()

    @property
    def ended(self) -> bool:
        return not self._thread.is_alive()

    def _run(self, work: Callable[[threading.Event], None]) -> None:
        while not self._stop.is_set():
            try:
                return work(self._stop)
            except DeviceError as error:
                self.trouble = str(error)
                self._stop.wait(RETRY_S)

    def close(self) -> None:
        self._stop.set()
        self._thread.join(timeout=2)
