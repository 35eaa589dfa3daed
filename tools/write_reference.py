"""Writes what is derived from the declarations in the code: config/params.yaml, and the tables and rings in docs/.

Usage: python tools/write_reference.py
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from forestnav_ros import topics
from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.rings import PATTERNS, draw_rings, ring_colours
from forestnav_ros.robot import Robot
from forestnav_ros.settings import Settings, limits_of

ROOT = Path(__file__).resolve().parents[1]
HEAD = """\
# Every node's parameters, at their defaults. Copy it, change it, and pass it as params:=FILE or --params FILE.
# What you leave out keeps its default. It is also an ordinary ROS parameter file.
"""


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (heads, ["---"] * len(heads), *rows))


def described(settings: Settings, prefix: str = "") -> Iterator[tuple[str, str, str, str]]:
    """Name, default, range and description."""
    for name, field in type(settings).model_fields.items():
        if isinstance(value := getattr(settings, name), Settings):
            yield from described(value, f"{prefix}{name}.")
        else:
            yield prefix + name, json.dumps(value), limits_of(field), field.description or ""


def parameter_table(settings: Settings) -> str:
    rows = ((f"`{name}`", f"`{default}`", *rest) for name, default, *rest in described(settings))
    return table(("name", "default", "range", "meaning"), rows)


def parameter_file() -> str:
    lines = [HEAD]
    for node, settings in Parameters():
        lines.append(f"\n/**/{node}:\n  ros__parameters:\n")
        for name, default, limits, description in described(settings):
            lines.append(f"    # {description}{f' ({limits})' if limits else ''}\n    {name}: {default}\n")
    return "".join(lines)


def with_tables(page: Path, **tables: str) -> str:
    """Each goes between `<!-- NAME -->` and `<!-- end -->`."""
    return re.sub(
        r"(?s)<!-- (?!end)(\w+) -->\n.*?(?=<!-- end -->)",
        lambda m: f"<!-- {m[1]} -->\n{tables[m[1]]}",
        page.read_text(),
    )


def texts() -> dict[Path, str]:
    rows = ((f"`{topic.name}`", topic.type, topic.qos.value, topic.rate, topic.meaning) for topic in topics.ALL)
    nodes, parameters = ROOT / "docs/nodes.md", ROOT / "docs/parameters.md"
    return {
        ROOT / "config/params.yaml": parameter_file(),
        nodes: with_tables(nodes, topics=table(("topic", "type", "subscribed as", "rate", "notes"), rows)),
        parameters: with_tables(parameters, robot=parameter_table(Robot()), nodes=parameter_table(Parameters())),
    }


def main() -> None:
    for path, text in texts().items():
        path.write_text(text)
    tiles = []
    for pattern in PATTERNS:
        tile = cv2.copyMakeBorder(draw_rings(ring_colours(pattern)), 8, 32, 8, 8, cv2.BORDER_CONSTANT, value=(18,) * 3)
        (width, _), _ = cv2.getTextSize(pattern, cv2.FONT_HERSHEY_SIMPLEX, 0.6, 1)
        tiles.append(
            cv2.putText(
                tile, pattern, (88 - width // 2, 190), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255,) * 3, 1, cv2.LINE_AA
            )
        )
    cv2.imwrite(str(ROOT / "docs/rings.png"), np.vstack([np.hstack(tiles[row : row + 3]) for row in (0, 3, 6)]))


if __name__ == "__main__":
    main()
