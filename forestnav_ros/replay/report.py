"""Reports: each is one HTML file that works offline."""

import base64
import shlex
from pathlib import Path

import cv2
from jinja2 import Environment, PackageLoader, StrictUndefined

from forestnav_ros.field.statistics import MEASURES
from forestnav_ros.field.wording import figure, significance, spread
from forestnav_ros.vision.pixels import Picture

NAME = "report.html"
JPEG_QUALITY = 70


def write_page(folder: Path, template: str, **values: object) -> None:
    loader = PackageLoader("forestnav_ros.replay")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["percent"] = lambda share: f"{100 * share:.0f}%"
    environment.filters["quoted"] = lambda word: shlex.quote(str(word))
    environment.filters["figure"], environment.filters["spread"] = figure, spread
    environment.filters["significance"], environment.globals["MEASURES"] = significance, MEASURES
    environment.get_template(template).stream(values).dump(str(folder / NAME), "utf-8", "backslashreplace")


def jpeg_url(picture: Picture) -> str:
    data = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
    return "data:image/jpeg;base64," + base64.b64encode(data.data).decode()
