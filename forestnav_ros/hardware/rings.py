"""Two concentric NeoPixel rings on the SPI data line, which needs no root."""

from typing import Any

import numpy as np

from forestnav_ros.errors import DeviceError
from forestnav_ros.hardware.settings import RingSettings
from forestnav_ros.vision.pixels import Array


class Rings:
    def __init__(self, settings: RingSettings, spi: Any = None) -> None:
        self._settings = settings
        try:
            import neopixel_spi

            if spi is None:
                import board

                spi = board.SPI()
            self._pixels = neopixel_spi.NeoPixel_SPI(
                spi,
                settings.outer + settings.inner,
                pixel_order=settings.order,
                brightness=settings.brightness,
                auto_write=False,
            )
        except ImportError as error:
            raise DeviceError(f"the rings' driver is missing ({error}); install the `rings` extra") from error
        except Exception as error:  # Blinka raises many kinds of error on a board that it does not know.
            cause = str(error).strip().partition("\n")[0]
            raise DeviceError(f"the rings' SPI bus cannot be opened ({cause}); on a Pi, enable SPI") from error

    def show(self, colours: list[Array]) -> None:
        """Takes the outer ring and the inner one, each clockwise from straight ahead."""
        s = self._settings
        wiring = ((s.outer_ahead, s.outer_clockwise), (s.inner_ahead, s.inner_clockwise))
        rings = [
            ring[(np.arange(len(ring)) - ahead) * (1 if clockwise else -1) % len(ring)]
            for ring, (ahead, clockwise) in zip(colours, wiring, strict=True)
        ]
        self._pixels[:] = [tuple(pixel) for pixel in np.vstack(rings if s.outer_first else rings[::-1]).tolist()]
        try:
            self._pixels.show()
        except OSError as error:
            raise DeviceError(f"the rings' SPI bus failed ({error})") from error

    def darken(self) -> None:
        self.show([np.zeros((count, 3), np.uint8) for count in (self._settings.outer, self._settings.inner)])
