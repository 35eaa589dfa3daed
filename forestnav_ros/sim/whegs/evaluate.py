"""How high a step the learned back clears, and each fixed angle, on the same chassis and from the same starts."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from forestnav_ros.replay import report
from forestnav_ros.replay.folder import run_folder, write_summary
from forestnav_ros.replay.report import jpeg_url
from forestnav_ros.sim.whegs.course import Attempt, Ending, course_for
from forestnav_ros.sim.whegs.picture import draw_attempt
from forestnav_ros.tables import write_table
from forestnav_ros.whegs.chassis import Chassis
from forestnav_ros.whegs.controller import Controller, Genes
from forestnav_ros.workers import Workers, in_parallel

COMMAND, TABLE, PICTURE = "whegs evaluate", "attempts.csv", "climb.png"
NEEDED_PERCENT = 80
RUNGS_PER_RADIUS = 8


class Ladder(NamedTuple):
    height: float
    """It clears this step from enough of the starts, and every lower one too."""
    attempts: list[tuple[float, int, Attempt]]
    """With the height and the seed."""


def climb_ladder(chassis: Chassis, seeds: Sequence[int], back: Genes | float) -> Ladder:
    """Ever higher steps, until so many attempts at one have failed that the rest cannot make up for them."""
    cleared, attempts = 0.0, []
    for rung in count(1):
        height, failures = round(rung * chassis.wheg_radius / RUNGS_PER_RADIUS, 6), 0
        for seed in seeds:
            attempts.append((height, seed, attempt := course_for(chassis).attempt(back, height, seed)))
            failures += attempt.ending is not Ending.CLEARED
            if 100 * (len(seeds) - failures) < NEEDED_PERCENT * len(seeds):
                return Ladder(cleared, attempts)
        cleared = height
    raise AssertionError


def sweep(chassis: Chassis, seeds: Sequence[int], every: int, jobs: Workers) -> dict[int, Ladder]:
    """By degrees: over the joint's whole range, and then each degree around the best."""
    most = int(chassis.bend_deg)

    def measure(angles: set[int]) -> dict[int, Ladder]:
        radians = [math.radians(angle) for angle in sorted(angles)]
        ladders = in_parallel(partial(climb_ladder, chassis, seeds), radians, "fixed angles", jobs)
        return dict(zip(sorted(angles), ladders, strict=True))

    ladders = measure({most, -most, *range(0, most, every), *range(0, -most, -every)})
    best = _best(ladders)
    ladders |= measure({a for a in range(best - every, best + every) if abs(a) <= most} - ladders.keys())
    return dict(sorted(ladders.items()))


def evaluate(controller: Controller, seeds: Sequence[int], every: int, out: Path, jobs: Workers) -> dict[str, Any]:
    chassis = controller.chassis
    with run_folder(out, COMMAND, (TABLE, PICTURE, report.NAME)) as draft:
        fixed, learned = sweep(chassis, seeds, every, jobs), climb_ladder(chassis, seeds, controller.genes)
        best = _best(fixed)
        figures = {
            "simulated": True,
            "learned_height_m": learned.height,
            "fixed_height_m": fixed[best].height,
            "fixed_angle_deg": best,
            "ratio": learned.height / fixed[best].height if fixed[best].height else None,
            "fixed_heights_m": {angle: ladder.height for angle, ladder in fixed.items()},
            "starts": len(seeds),
            "chassis": chassis.model_dump(),
        }
        ladders = {"learned": learned} | {str(angle): ladder for angle, ladder in fixed.items()}
        write_table(draft / TABLE, (_row(name, *one) for name, ladder in ladders.items() for one in ladder.attempts))
        height, seed, _ = next((a for a in learned.attempts[::-1] if _shows(a, learned)), learned.attempts[-1])
        backs: dict[str, Genes | float] = {"learned": controller.genes, f"fixed at {best} deg": math.radians(best)}
        picture = np.vstack([draw_attempt(course_for(chassis), b, height, seed, name) for name, b in backs.items()])
        (draft / PICTURE).write_bytes(cv2.imencode(".png", picture)[1].tobytes())
        shown = {"picture": jpeg_url(picture), "shown_height": height, "needed": NEEDED_PERCENT}
        report.write_page(draft, "whegs_evaluate.html", title="Climbing a step", run=figures, chassis=chassis, **shown)
        return write_summary(draft, COMMAND, figures)


def _best(ladders: dict[int, Ladder]) -> int:
    """Of equals, the one that held out longest at the next step."""
    return max(ladders, key=lambda angle: (ladders[angle].height, len(ladders[angle].attempts)))


def _shows(one: tuple[float, int, Attempt], ladder: Ladder) -> bool:
    return one[0] == ladder.height and one[2].ending is Ending.CLEARED


def _row(back: str, height: float, seed: int, attempt: Attempt) -> dict[str, object]:
    figures = {"seconds": attempt.seconds, "tilt_deg": math.degrees(attempt.tilt)}
    return {"back": back, "height_m": height, "seed": seed, "ending": attempt.ending, **figures}
