"""Teaches a classifier from the near ground in labelled photographs. The shipped defaults are made this way."""

from collections.abc import Iterable

import numpy as np

from forestnav_ros.labelling.classes import ROAD, Label
from forestnav_ros.terrain.sight.learner import BATCH, Learner, Terrain, usual_look
from forestnav_ros.terrain.sight.methods import Method
from forestnav_ros.terrain.sight.patches import ROWS, WORKING_SIZE, covered
from forestnav_ros.terrain.sight.shape import with_shape
from forestnav_ros.vision.pixels import Array, Picture, resize

GROUNDS = {"trail": (0.05, ROAD), "vegetation": (0.2, (Label.GRASS, Label.LOW_VEGETATION))}
"""Each class's cost and labels. No photograph says how ground feels, so both costs are too low to move the pilot."""
STEPS = 3000


def learn_from_photos(method: Method, photos: Iterable[tuple[Picture, Array]], steps: int = STEPS) -> Learner:
    """`photos` are pictures with each pixel's `Label`. Only the bottom third of each is looked at."""
    features, masks = [], []
    for picture, labels in photos:
        near = resize(picture, WORKING_SIZE)[-WORKING_SIZE[1] // 3 :]
        features.append(with_shape(method.describer()(near)))
        masks.append([covered(np.isin(labels, wanted))[-ROWS // 3 :].ravel() for _, wanted in GROUNDS.values()])
    learner, rows = Learner(method), np.vstack(features)
    examples = [rows[chosen] for chosen in np.hstack(masks)]
    for step in range(steps):
        learner.study(examples, np.full(len(GROUNDS), BATCH // len(GROUNDS)), 1 - step / steps)
    learner.terrains = [
        Terrain(name, cost, own[:0], usual_look(own), len(own))
        for (name, (cost, _)), own in zip(GROUNDS.items(), examples, strict=True)
    ]
    return learner
