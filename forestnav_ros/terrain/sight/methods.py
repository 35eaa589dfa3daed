"""Each way of classifying: its features, and what learns from them."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from forestnav_ros.terrain.sight import features
from forestnav_ros.terrain.sight.classifiers import Classifier, Ferns, Network, Svm
from forestnav_ros.terrain.sight.patches import WORKING_SIZE, with_neighbours
from forestnav_ros.terrain.sight.shape import SHAPE_FEATURES
from forestnav_ros.vision.pixels import Array, Picture

Describer = Callable[[Picture], Array]
JUST_AHEAD = np.s_[-10:-2, 6:14]
USUAL_OVER = 60
"""In frames looked at."""


class _InContext:
    """A patch's moments, its neighbours', and how those differ from the ground that has lately been just ahead."""

    def __init__(self) -> None:
        self._lately = deque[Array](maxlen=USUAL_OVER)

    def __call__(self, picture: Picture) -> Array:
        own = features.moments(picture)
        around = with_neighbours(own)
        self._lately.append(own[JUST_AHEAD].mean(axis=(0, 1)))
        usual = np.sort(np.array(self._lately), axis=0)[len(self._lately) // 2]
        return np.dstack([own, around, around - usual])


@dataclass(frozen=True)
class Method:
    describer: Callable[[], Describer]
    """Makes one for each run of frames."""
    classifier: Callable[[int, np.random.Generator], Classifier]

    @property
    def width(self) -> int:
        return int(self.describer()(np.zeros((*WORKING_SIZE[::-1], 3), np.uint8)).shape[2]) + SHAPE_FEATURES


METHODS = {
    "network": Method(_InContext, Network),
    "histogram": Method(lambda: features.histograms, Svm),
    "gabor": Method(lambda: features.colour_and_gabors, partial(Svm, waves=128)),
    "ferns": Method(lambda: lambda picture: with_neighbours(features.moments(picture)), Ferns),
}
