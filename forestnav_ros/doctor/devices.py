"""The devices and the disk. A device that something else has open is left alone."""

import grp
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

from forestnav_ros.doctor.findings import Finding, Level
from forestnav_ros.doctor.survey import Survey
from forestnav_ros.errors import DeviceError
from forestnav_ros.hardware.disk import free_mb
from forestnav_ros.hardware.encoder_link import EncoderLink, find_board
from forestnav_ros.hardware.settings import CameraSettings, EncoderSettings, RecorderSettings
from forestnav_ros.hardware.webcam import Webcam, find_camera, is_device
from forestnav_ros.parameters import Parameters
from forestnav_ros.stock import motors, sensors
from forestnav_ros.vision.health import Blindness, CameraHealth

BOARD_MODEL = Path("/sys/firmware/devicetree/base/model")
BOOT_CONFIG = Path("/boot/firmware/config.txt")
SPI = Path("/dev/spidev0.0")
GAMEPADS = Path("/dev/input/by-id")
FRAMES = 15
BOARD_WAIT_S = 2.0
ROOM_TO_RECORD_MB = 2000


def check_devices(parameters: Parameters, survey: Survey) -> Iterator[Finding]:
    if not (survey.frames() or survey.runs("camera")):
        yield check_camera(parameters.camera)
    if not survey.runs("encoders"):
        yield check_encoders(parameters.encoders)
    if parameters.indicator.device:
        yield check_rings()
    stock = [("motors", Path(motors.PORT)), ("GPS", Path(sensors.GPS_PORT))]
    if _board():
        stock.append(("IMU bus", Path(f"/dev/i2c-{sensors.IMU_BUS}")))
        stock += [("gamepad", path) for path in GAMEPADS.glob("*-event-joystick")]
    for name, path in stock:
        if path.exists():
            yield _forbidden(name, path) or Finding(name, Level.OK, f"{path} may be opened")
    yield check_disk(parameters.recorder)


def check_camera(settings: CameraSettings) -> Finding:
    if not is_device(settings.source):
        if Path(settings.source).expanduser().exists():
            return Finding("camera", Level.OK, f"plays {settings.source}")
        return Finding("camera", Level.FAULT, f"{settings.source} does not exist", "Correct camera.source.")
    try:
        path = find_camera(settings.source)
    except DeviceError as error:
        level = Level.FAULT if settings.source or _board() else Level.NOTE
        return Finding("camera", level, str(error), "To drive or collect, plug one in or set camera.source.")
    return _probe("camera", path, lambda: _watch(settings), "Plug it in again, or set camera.source to another.")


def _watch(settings: CameraSettings) -> Finding:
    with closing(Webcam(settings)) as webcam:
        webcam.read()  # The first frame is slow to come.
        start = time.monotonic()
        for _ in range(FRAMES):
            picture, _age = webcam.read()
        rate = FRAMES / (time.monotonic() - start)
    found = f"{webcam.path}: {picture.shape[1]}×{picture.shape[0]} at {rate:.0f} Hz"
    if CameraHealth().check(picture, 0.0):
        return Finding("camera", Level.WARNING, f"{found}, but {Blindness.COVERED}", "Uncover it.")
    if rate < settings.fps / 2:
        return Finding("camera", Level.WARNING, found, "Give it more light, its own USB port or a smaller size.")
    return Finding("camera", Level.OK, found)


def check_encoders(settings: EncoderSettings) -> Finding:
    try:
        path = find_board(settings.port)
    except DeviceError:
        return Finding("encoders", Level.NOTE, "no ItsyBitsy", "If the rover has one, plug it in or set encoders.port.")
    if not path.exists():
        return Finding("encoders", Level.FAULT, f"nothing at {path}", "Plug the board in, or correct encoders.port.")
    return _probe("encoders", path, lambda: _count(settings), "Copy firmware/*.py to the board, and press its reset.")


def _count(settings: EncoderSettings) -> Finding:
    with closing(EncoderLink(settings.port)) as link:
        end = time.monotonic() + BOARD_WAIT_S
        while time.monotonic() < end:
            for ticks in link.read():
                return Finding("encoders", Level.OK, f"{link.path}: left {ticks.left}, right {ticks.right} ticks")
    raise DeviceError(f"{link.path} sends no encoder lines")


def check_rings() -> Finding:
    """Nothing is sent to them, since that would spoil the pattern that a running node shows."""
    if not (board := _board()):
        return Finding("rings", Level.NOTE, "this is no Raspberry Pi", "See their pattern on indicator/image.")
    if not SPI.exists():
        fix = f"Put dtparam=spi=on in {BOOT_CONFIG} and reboot; with no rings, set indicator.device to false."
        return Finding("rings", Level.WARNING, f"there is no {SPI}", fix)
    if missing := [module for module in ("neopixel_spi", "gpiod") if not find_spec(module)]:
        fix = 'In the checkout, run `pip install ".[rings]"`.'
        return Finding("rings", Level.WARNING, f"{missing[0]} is not installed", fix)
    if forbidden := _forbidden("rings", SPI):
        return forbidden
    if "Pi 4" in board and not re.search(r"^(core_freq_min=500|force_turbo=1)\b", _text(BOOT_CONFIG), re.MULTILINE):
        fix = f"Put core_freq=500 and core_freq_min=500 in {BOOT_CONFIG} and reboot."
        return Finding("rings", Level.WARNING, "the SPI clock slows when the Pi idles, which garbles colours", fix)
    return Finding("rings", Level.OK, f"{SPI} may be opened")


def check_disk(settings: RecorderSettings) -> Finding:
    folder = Path(settings.folder).expanduser().absolute()
    free = free_mb(folder)
    found, fix = f"{free / 1000:.1f} GB free for {folder}", "Make room, or set recorder.folder to another disk."
    if free < settings.keep_free_mb:
        return Finding("disk", Level.FAULT if _board() else Level.WARNING, f"{found}: too little to record", fix)
    if free < settings.keep_free_mb + ROOM_TO_RECORD_MB:
        return Finding("disk", Level.WARNING, found, fix)
    return Finding("disk", Level.OK, found)


def _probe(check: str, path: Path, read: Callable[[], Finding], fix: str) -> Finding:
    if forbidden := _forbidden(check, path):
        return forbidden
    if process := _holder(path):
        return Finding(check, Level.NOTE, f"{path} is in use by process {process}", "To test it, stop that first.")
    try:
        return read()
    except DeviceError as error:
        return Finding(check, Level.FAULT, str(error), fix)


def _forbidden(check: str, path: Path) -> Finding | None:
    if os.access(path, os.R_OK | os.W_OK):
        return None
    status, fix = path.stat(), "Install config/99-forestnav.rules, as docs/rover.md says."
    if status.st_gid and status.st_gid not in os.getgroups():
        with suppress(KeyError):
            fix = f"Run `sudo usermod -aG {grp.getgrgid(status.st_gid).gr_name} $USER`, and log in again."
    return Finding(check, Level.FAULT, f"this user may not open {path}", fix)


def _holder(path: Path) -> str | None:
    """The id of a process that has it open, among those that this user may see."""
    device = path.resolve()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            for descriptor in (process / "fd").iterdir():
                with suppress(OSError):
                    if descriptor.readlink() == device:
                        return process.name
    return None


def _board() -> str:
    """The Raspberry Pi's model, or nothing on another computer."""
    model = _text(BOARD_MODEL)
    return model if "Raspberry Pi" in model else ""


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
