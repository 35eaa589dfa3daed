"""The steering paper's trials, as seeded worlds."""

import math
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from forestnav_ros.errors import SettingsError
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.settings import unknown
from forestnav_ros.sim.hills import hills
from forestnav_ros.sim.land import Trail, make_land, with_patches
from forestnav_ros.sim.obstacles import Kind, Obstacles, to_segments
from forestnav_ros.sim.paths import shortest_path
from forestnav_ros.sim.plantation import plantation
from forestnav_ros.sim.stands import Species, direction, scatter, spread
from forestnav_ros.sim.world import World
from forestnav_ros.vision.pixels import Array

SLENDER = Species(Kind.TREE, 0.3, (0.03, 0.11))
LARGE = Species(Kind.TREE, 0.08, (0.18, 0.45))
STUMP = Species(Kind.STUMP, 0.05, (0.12, 0.3), (0.15, 0.5))
LOG = Species(Kind.LOG, 0.035, (0.08, 0.2), length=(1.2, 3.5))
BUSH = Species(Kind.BUSH, 0.02, (0.25, 0.6), (0.45, 1.2))
SITE_A = (SLENDER, replace(STUMP, density=0.01, radius=(0.08, 0.15)), replace(LOG, density=0.008), BUSH)
SITE_B = (LARGE, STUMP, LOG, BUSH)
OPEN_FOREST = (replace(SLENDER, density=0.04), replace(LARGE, density=0.01))
WAYSIDE = (
    replace(SLENDER, density=0.1),
    replace(LARGE, density=0.03),
    replace(STUMP, density=0.015),
    replace(LOG, density=0.012),
    replace(BUSH, density=0.09),
)
ON_TRAIL = (
    replace(SLENDER, radius=(0.05, 0.2)),
    replace(STUMP, radius=(0.1, 0.22)),
    replace(LOG, radius=(0.08, 0.14), length=(0.6, 1.2)),
    replace(BUSH, radius=(0.2, 0.35)),
)

WAY = 0.7
"""Every world has a way through that is this wide."""
CLEARING = 0.8
"""The open ground round a waypoint."""
LEG, SHORT_LEG = (17.0, 19.0), (8.0, 10.0)
TRAIL_LENGTH, TRAIL_STEP, LEAD_IN, BRANCH_LENGTH = 120.0, 0.2, 8.0, 20.0
OBSTACLES_ON_TRAIL = 8
PATCHWORK_LEG, PATCH_DENSITY, PATCH_RADIUS = 45.0, 0.04, (0.9, 1.8)
WOODED = 26.0
"""How far from the straight line the forest goes on."""


def _site(rng: np.random.Generator, stand: tuple[Species, ...], slope_deg: float) -> World:
    """Uphill to the goal and back, with three obstacles on the straight line beside those that chance puts there."""
    heading = rng.uniform(-math.pi, math.pi)
    ends = np.outer([0, rng.uniform(*LEG)], direction(heading))
    land = make_land(rng, ends, math.tan(math.radians(slope_deg)) * direction(heading), [], hills=0.3)
    while True:
        places = np.outer(rng.uniform((0.2, 0.45, 0.7), (0.3, 0.55, 0.8)), ends[1]) + rng.uniform(-0.04, 0.04, (3, 2))
        obstacles = scatter(rng, land, stand) + stand[0].at(rng, places)
        obstacles = obstacles[obstacles.gaps(ends).min(axis=0) > CLEARING]
        if shortest_path(obstacles, ends[0], ends[1], WAY / 2) is not None:
            start = Odometry(0.0, 0.0, heading + rng.uniform(-0.5, 0.5))
            return World(land, [], obstacles, start, ends[1], round_trip=True, corridor=10.0)


def _three_points(rng: np.random.Generator) -> World:
    """Through the trees of site A to three waypoints, with a bend at each and a trunk on every straight line."""
    headings = rng.uniform(-math.pi, math.pi) + np.cumsum(rng.choice([-1, 1], 3) * rng.uniform(0.6, 1.4, 3))
    places = np.vstack([np.zeros(2), (rng.uniform(*SHORT_LEG, (3, 1)) * direction(headings)).cumsum(axis=0)])
    land = make_land(rng, places, np.zeros(2), [], hills=0.3)
    while True:
        in_the_way = places[:-1] + rng.uniform(0.3, 0.7, (3, 1)) * np.diff(places, axis=0)
        obstacles = scatter(rng, land, SITE_A) + SLENDER.at(rng, in_the_way)
        obstacles = obstacles[obstacles.gaps(places).min(axis=0) > CLEARING]
        if all(shortest_path(obstacles, *leg, WAY / 2) is not None for leg in pairwise(places)):
            start = Odometry(0.0, 0.0, headings[0] + rng.uniform(-0.5, 0.5))
            return World(
                land, [], obstacles, start, places[-1], round_trip=False, corridor=10.0, via=list(places[1:-1])
            )


def _patchwork(rng: np.random.Generator) -> World:
    """A long round trip through open forest, with patches of stones and mud on the straight line and all round it."""
    heading = rng.uniform(-math.pi, math.pi)
    ends = np.outer([0, PATCHWORK_LEG], direction(heading))
    land = make_land(rng, ends, np.zeros(2), [], hills=0.3)
    centres = spread(rng, land, PATCH_DENSITY)
    in_the_way = np.outer((np.arange(5) + rng.uniform(0.8, 1.2, 5)) / 6, ends[1]) + rng.normal(0, 0.4, (5, 2))
    apart = np.linalg.norm(centres[:, None] - np.vstack([ends, in_the_way]), axis=2).min(axis=1) > 2 * PATCH_RADIUS[1]
    centres = np.vstack([centres[apart], in_the_way])
    land = with_patches(rng, land, centres, rng.uniform(*PATCH_RADIUS, len(centres)))
    obstacles = scatter(rng, land, OPEN_FOREST)
    obstacles = obstacles[obstacles.gaps(ends).min(axis=0) > CLEARING]
    return World(land, [], obstacles, Odometry(0.0, 0.0, heading), ends[1], round_trip=True, corridor=10.0)


def _winding(rng: np.random.Generator, along: Array) -> Array:
    """Headings with long bends and short ones."""
    waves = (rng.uniform(35, 55), rng.uniform(0.3, 0.45)), (rng.uniform(12, 18), rng.uniform(0.12, 0.22))
    return np.asarray(sum(swing * np.sin(math.tau * (along / length + rng.random())) for length, swing in waves))


def _trail(rng: np.random.Generator, origin: Array, headings: Array) -> Trail:
    along = np.arange(len(headings)) * TRAIL_STEP
    half_width = 0.75 + 0.25 * np.sin(math.tau * (along / rng.uniform(25, 45) + rng.random()))
    return Trail(origin + TRAIL_STEP * direction(headings).cumsum(axis=0), half_width)


def _trail_world(rng: np.random.Generator, blocked: bool = False, length: float = TRAIL_LENGTH) -> World:
    along = np.arange(-LEAD_IN, length + LEAD_IN, TRAIL_STEP)
    first, last = round(LEAD_IN / TRAIL_STEP), round((LEAD_IN + length) / TRAIL_STEP)
    headings = rng.uniform(-math.pi, math.pi) + _winding(rng, along)
    main = _trail(rng, -TRAIL_STEP * direction(headings[: first + 1]).sum(axis=0), headings)
    ends = main.line[[first, last]]

    # The wrong branch leaves on the side away from the goal, and in some worlds it is the straighter one.
    fork = round(first + rng.uniform(0.25, 0.55) * (last - first))
    to_goal = math.atan2(*(ends[1] - main.line[fork])[::-1])
    side = math.copysign(1, math.remainder(headings[fork + 10] - to_goal, math.tau))
    opening = np.minimum(np.arange(round(BRANCH_LENGTH / TRAIL_STEP)) * TRAIL_STEP / 1.5, 1)
    away = headings[fork] + opening * (headings[fork + 10] + side * rng.uniform(0.6, 0.9) - headings[fork])
    trails = [main, _trail(rng, main.line[fork], away)]

    land = make_land(rng, np.vstack([trail.line for trail in trails]), rng.normal(0, 0.02, 2), trails, hills=1)
    obstacles = scatter(rng, land, WAYSIDE)
    obstacles = obstacles[to_segments(obstacles.centre, ends[0], ends[1]) < WOODED]
    spine = np.linspace(obstacles.start, obstacles.end, 9)
    obstacles = obstacles[land.from_trail(spine).min(axis=0) > obstacles.radius]

    count = max(3, round(OBSTACLES_ON_TRAIL * length / TRAIL_LENGTH))
    for number, share in enumerate((np.arange(count) + rng.uniform(0.3, 0.7, count)) / count):
        at = round(first + share * (last - first))
        species = ON_TRAIL[number % len(ON_TRAIL)]
        obstacles = _put_on_trail(rng, obstacles, species, main.line[at], headings[at], main.half_width[at])
    start = Odometry(0.0, 0.0, headings[first] + rng.uniform(-0.2, 0.2))
    world = World(land, trails, obstacles, start, ends[1], round_trip=False, corridor=15.0)
    at = round(first + rng.uniform(0.68, 0.8) * (last - first))
    return _block(rng, world, main.line[at], math.atan2(*(ends[1] - ends[0])[::-1])) if blocked else world


def _put_on_trail(
    rng: np.random.Generator, others: Obstacles, species: Species, centre: Array, heading: float, half_width: float
) -> Obstacles:
    """In the way of a rover that keeps to the middle, with room to pass on one side."""
    across = direction(heading + math.pi / 2) * rng.choice([-1, 1])
    new = species.at(rng, centre[None], heading + math.pi / 2 + rng.uniform(-0.4, 0.4))
    extent = abs(float((new.end - new.centre)[0] @ across)) + float(new.radius[0])
    shift = rng.uniform(max(0, extent - half_width / 2), extent)
    new = replace(new, start=new.start - shift * across, end=new.end - shift * across)
    way = centre + (extent - shift + WAY / 2) * across + np.outer([-1, 1], direction(heading))
    return others[others.gaps_along(way[0], way[1]) > WAY / 2] + new


def _block(rng: np.random.Generator, world: World, place: Array, heading: float) -> World:
    """A fallen tree across the trail, and thicket from its ends to beyond the corridor."""
    trunk = replace(LOG, radius=(0.2, 0.26), length=(7, 9)).at(rng, place[None], heading + math.pi / 2)
    offsets = np.outer([-1, 1], np.arange(3.4, WOODED, 0.6)).reshape(-1, 1)
    thicket = replace(BUSH, radius=(0.45, 0.6)).at(rng, place + offsets * direction(heading + math.pi / 2))
    return replace(world, obstacles=world.obstacles + thicket + trunk, barriers=len(thicket) + 1)


SCENARIOS: dict[str, Callable[[np.random.Generator], World]] = {
    "trail": _trail_world,
    "blocked-trail": partial(_trail_world, blocked=True),
    "short-trail": partial(_trail_world, length=25.0),
    "patchwork": _patchwork,
    "site-a": partial(_site, stand=SITE_A, slope_deg=1.0),
    "site-b": partial(_site, stand=SITE_B, slope_deg=8.0),
    "hills": partial(hills, stand=OPEN_FOREST, way=WAY),
    "plantation": plantation,
    "three-points": _three_points,
}


def stream(scenario: str, seed: int, purpose: str) -> np.random.Generator:
    """Random numbers for one part of a run, which no other part's draws disturb."""
    return np.random.default_rng([seed, zlib.crc32(f"{scenario} {purpose}".encode())])


def check_scenario(name: str) -> None:
    if name not in SCENARIOS:
        raise SettingsError(unknown("scenario", name, SCENARIOS))


def make_world(scenario: str, seed: int) -> World:
    check_scenario(scenario)
    return SCENARIOS[scenario](stream(scenario, seed, "world"))
