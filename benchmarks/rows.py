"""Times the row planner beside the paper's method, in CPU seconds on one thread. Exits non-zero on a miss."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import heapq
import math
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise, product
from statistics import median

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mish

from forestnav_ros.robot import Robot
from forestnav_ros.rows.fields import make_field
from forestnav_ros.rows.row_map import RowMap
from forestnav_ros.rows.settings import RowSettings
from forestnav_ros.vision.pixels import Array

FIELDS, RATIO, SECONDS, AREA, AREA_RATIO = 10, 2, 1.0, 10, 13


class PaperNet(nn.Module):
    """The convolutions of DeepWay at their published size. Leaving out its attention layers can only flatter it."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.head = nn.Conv2d(1, 16, 7, 2, 3), nn.Conv2d(16, 3, 1)
        self.level = nn.ModuleList(nn.Conv2d(16, 16, 5, 1, 2) for _ in range(3))
        self.strided = nn.ModuleList(nn.Conv2d(16, 16, 5, 2, 2) for _ in range(3))
        self.up, self.last = nn.ConvTranspose2d(16, 16, 5, 2, 2, 1), nn.Conv2d(32, 16, 5, 1, 2)

    def forward(self, mask: Tensor) -> Tensor:
        maps = [mish(self.first(mask))]
        for level, strided in zip(self.level, self.strided, strict=True):
            maps.append(mish(strided(maps[-1] + mish(level(maps[-1])))))
        return self.head(mish(self.last(torch.cat([mish(self.up(maps[-1])), maps[-2]], dim=1))))


def plain_a_star(crop: list[list[bool]], start: tuple[int, int], goal: tuple[int, int]) -> None:
    costs, frontier = {start: 0.0}, [(0.0, 0.0, start)]
    while frontier and frontier[0][2] != goal:
        _, cost, (x, y) = heapq.heappop(frontier)
        for step in product((x - 1, x, x + 1), (y - 1, y, y + 1)) if cost == costs[x, y] else ():
            if 0 <= min(step) <= max(step) < len(crop) and not crop[step[1]][step[0]]:
                further = cost + math.dist(step, (x, y))
                if further < costs.get(step, math.inf):
                    costs[step] = further
                    heapq.heappush(frontier, (further + math.dist(step, goal), further, step))


def paper(net: nn.Module, crop: Array, waypoints: Array) -> None:
    """Its network is untrained, so it is given our waypoints, already in order, for nothing."""
    with torch.inference_mode():
        net(torch.from_numpy(crop).float()[None, None])
    cells = crop.tolist()
    for start, goal in pairwise(waypoints.round().astype(int).tolist()):
        plain_a_star(cells, tuple(start), tuple(goal))


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def main() -> int:
    cv2.setNumThreads(1)
    planner, net = RowSettings().load(Robot()), PaperNet().eval()
    plain = partial(make_field, trees=False, clutter=False, blocks=1)
    crops = [plain(np.random.default_rng(seed), curved=seed % 2 == 1).crop for seed in range(FIELDS)]
    ours, theirs = [], []
    for crop in crops:
        plan = planner(RowMap(crop))
        ours.append(seconds(partial(planner, RowMap(crop))))
        waypoints = np.concatenate([visit.way[[0, -1]] for visit in plan.visits if visit.is_driven])
        theirs.append(seconds(partial(paper, net, crop, waypoints)))
    ratio = median(theirs) / median(ours)
    print(f"800x800, mask to path: median {median(ours):.2f} s, slowest {max(ours):.2f} s (target {SECONDS:g} s)")
    print(f"the paper's network size and plain A*: median {median(theirs):.2f} s, {ratio:.1f}x (target {RATIO}x)")

    growth = []
    for crop, small in zip(crops[:3], ours, strict=False):
        growth.append(seconds(partial(planner, RowMap(np.tile(crop, (2, AREA // 2))))) / small)
    print(f"{AREA} such fields in one map: {median(growth):.1f}x as long (target about {AREA}x)")
    one = [plain(np.random.default_rng(0), size, rows=size // 20, pitch=16, curved=False).crop for size in (800, 2530)]
    small, large = (seconds(partial(planner, RowMap(crop))) for crop in one)
    print(f"one field of {AREA}x the area: {large / small:.1f}x as long")
    return int(max(ours) > SECONDS or ratio < RATIO or max(median(growth), large / small) > AREA_RATIO)


if __name__ == "__main__":
    raise SystemExit(main())
