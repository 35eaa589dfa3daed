"""How a world looks: its surfaces, its ground cover and its light."""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from forestnav_ros.sim import textures
from forestnav_ros.sim.stands import direction
from forestnav_ros.vision.pixels import Array

BROWNS = np.array([(128, 88, 52), (150, 104, 56), (104, 80, 58), (140, 116, 84), (96, 70, 44), (158, 122, 66)])
GREENS = np.array([(74, 108, 46), (96, 122, 52), (58, 92, 50), (112, 128, 62), (84, 116, 70)])
SOILS = np.array([(150, 132, 108), (168, 152, 128), (140, 134, 124), (132, 112, 90), (158, 150, 142)])
BARKS = np.array([(92, 78, 64), (112, 104, 92), (70, 60, 50), (98, 98, 72), (124, 94, 72), (160, 156, 146)])
GREYS, MUDS = np.array([(132, 132, 130), (150, 146, 138)]), np.array([(62, 50, 40), (78, 66, 52)])
NOON_SUN, DUSK_SUN = np.array([1.0, 0.97, 0.9]), np.array([1.0, 0.68, 0.42])
NOON_SKY, DUSK_SKY = np.array([0.92, 1.0, 1.04]), np.array([0.86, 0.9, 1.12])


class Surface(IntEnum):
    LITTER = 0
    TURF = 1
    TRAIL = 2
    BARK = 3
    OTHER_BARK = 4
    THICKET = 5
    SPRIG = 6
    BLADES = 7
    LEAF = 8
    STONES = 9
    MUD = 10


@dataclass(frozen=True)
class Light:
    dusk: float
    """From 0 at noon to 1 as the light fails."""
    toward_sun: Array
    sun: Array
    sky: Array
    shade: float
    """Where the canopy's shadow begins, from -1 for nearly none to 1 for nearly all."""
    haze: float

    @property
    def shutter_s(self) -> float:
        return float(1 / 250 * 8**self.dusk)


@dataclass(frozen=True)
class Look:
    surfaces: dict[Surface, Array]
    backdrop: Array
    light: Light
    ground_scale: float
    """The metres that one ground texture covers."""
    turf: float
    """From -1 for nearly all litter to 1 for nearly all moss and grass."""
    grass: float
    """Tufts on a square metre, where it grows."""
    leaves: float
    """Loose ones on a square metre."""


def make_light(rng: np.random.Generator) -> Light:
    dusk = rng.random()
    elevation = math.radians(62 - 55 * dusk)
    toward_sun = np.append(direction(rng.uniform(0, math.tau)) * math.cos(elevation), math.sin(elevation))
    clear = rng.uniform(0.5, 1.5) if rng.random() < 0.65 else 0.1
    sun, sky = NOON_SUN + dusk**2 * (DUSK_SUN - NOON_SUN), NOON_SKY + dusk**2 * (DUSK_SKY - NOON_SKY)
    return Light(dusk, toward_sun, clear * sun, 0.6 * sky, rng.uniform(-0.6, 0.6), rng.uniform(0.005, 0.03))


def make_look(rng: np.random.Generator, variety: float = 1.0) -> Look:
    """`variety` scales how far colours stray from the usual ones."""

    def colour(*palettes: Array) -> Array:
        stray = rng.normal(0, 0.1 * variety) + rng.normal(0, 0.035 * variety, 3)
        return np.asarray(rng.choice(np.vstack(palettes)) * np.exp(stray))

    fallen, foliage, trunks = colour(BROWNS), colour(GREENS, GREENS, BROWNS[:2]), colour(BARKS)
    surfaces = {
        Surface.LITTER: textures.litter(rng, fallen),
        Surface.TURF: textures.turf(rng, colour(GREENS)),
        Surface.TRAIL: textures.dirt(rng, colour(SOILS)),
        Surface.BARK: textures.bark(rng, trunks),
        Surface.OTHER_BARK: textures.bark(rng, colour(BARKS)),
        Surface.THICKET: textures.thicket(rng, foliage),
        Surface.SPRIG: textures.sprig(rng, foliage),
        Surface.BLADES: textures.blades(rng, 1.2 * colour(GREENS, GREENS, BROWNS[3:4])),
        Surface.LEAF: textures.leaf(rng, fallen),
        Surface.STONES: textures.stones(rng, colour(GREYS)),
        Surface.MUD: textures.mud(rng, colour(MUDS)),
    }
    light = make_light(rng)
    backdrop = textures.backdrop(rng, foliage, trunks, 420 * light.sky)
    return Look(
        surfaces, backdrop, light, rng.uniform(0.9, 1.5), rng.uniform(-1, 0.7), rng.uniform(2, 10), rng.uniform(10, 60)
    )
