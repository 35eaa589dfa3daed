"""From windows and their classes, given or discovered, to a model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.signal import lfilter
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression

from forestnav_ros.field.track import thinned
from forestnav_ros.robot import Robot
from forestnav_ros.terrain.feel.cost import Costs, Gauge
from forestnav_ros.terrain.feel.features import crossed
from forestnav_ros.terrain.feel.filter import SMOOTHING, remoteness
from forestnav_ros.terrain.feel.model import Model, State
from forestnav_ros.terrain.feel.window import HOP_S
from forestnav_ros.terrain.fitting.samples import APART, GroundFeatures, Samples, usual_sensors
from forestnav_ros.vision.pixels import Array

INVERSE_PENALTY, TURNING_SCALE, STEADYING = 0.1, 2.5, 0.2
"""Of the logistic regression: its C, the scale of the terms that depend on turning, and its running mean's gain."""
DIRECTIONS, MOST_EXAMPLES, MOST_CHECKED = 40, 200, 1500
"""To tell unknown ground, a class keeps so many examples in so many directions, and measures so many windows."""
ELSEWHERE = round(15 / HOP_S)
"""In windows. An example that is closer in time says too little of how a class varies."""
KNOWN_SHARE, LABELLED_MARGIN, DISCOVERED_MARGIN = 0.98, 1.08, 2.2
"""A class reaches this much farther than that share of its own windows. A discovered one is only part of a ground."""
BRIEF_S = 20
"""A class that was driven for only this long has shown little of itself, and reaches twice as far again."""


def learn(
    samples: Samples, labels: Array, names: Sequence[str], robot: Robot, weight_current: float, margin: float
) -> Model:
    """`labels` are places in `names`."""
    ground = GroundFeatures(samples, labels)
    turning = np.array([[window.turning] for window in samples.windows])
    weights, biases = _likelihoods(crossed(ground.values, TURNING_SCALE * turning), labels, samples.weights(labels))
    weights = weights * crossed(1 / ground.scale, TURNING_SCALE)  # So that they take unscaled features.
    directions = ground.slow_directions()[0][:, :DIRECTIONS]
    gauge = _calibrated(samples, robot, weight_current)
    costs = np.array([gauge.measure(window) for window in samples.windows])
    judged = np.array([gauge.can_judge(window) for window in samples.windows])
    states = []
    for label, name in enumerate(names):
        own = labels == label
        measured = costs[own & judged if (own & judged).sum() >= 2 * APART else own]
        states.append(
            State(
                name=name,
                seconds=own.sum() * HOP_S,
                cost=np.median(measured.max(axis=1)),
                **dict(zip(Costs._fields, np.median(measured, axis=0), strict=True)),
                weights=weights[label].tolist(),
                paces=tuple(np.quantile(samples.circumstances[own, 0], (0.05, 0.95))),
                bias=biases[label],
                **_extent(ground.values[own] @ directions, margin),
            )
        )
    return Model(
        robot=robot,
        sensors=usual_sensors(samples.windows),
        weight_current=gauge.weight_current,
        centre=ground.centre.tolist(),
        effects=ground.effects.tolist(),
        projection=(directions / ground.scale[:, None]).tolist(),
        states=states,
    )


def _likelihoods(values: Array, labels: Array, importance: Array) -> tuple[Array, Array]:
    """With classes weighed alike, a logistic regression's scores are their log likelihoods but for a constant.

    It learns from running means, as the filter adds evidence up: a faint sign that lasts beats a loud one that wavers.
    """
    if not labels.any():
        return np.zeros((1, values.shape[1])), np.zeros(1)
    steady = np.empty_like(values)
    for label in range(labels.max() + 1):
        steady[labels == label] = _running_mean(values[labels == label], STEADYING)
    fitted = LogisticRegression(C=INVERSE_PENALTY, max_iter=500).fit(steady, labels, sample_weight=importance)
    weights, biases = fitted.coef_, fitted.intercept_
    if len(biases) == 1:  # Of two classes it gives only the second's, against the first.
        return np.vstack([0 * weights, weights]), np.append(0.0, biases)
    return weights, biases


def _calibrated(samples: Samples, robot: Robot, weight_current: float) -> Gauge:
    """One that has driven it all once, so that the first class is measured as well as the last."""
    gauge = Gauge(robot, weight_current)
    for window in samples.windows:
        gauge.measure(window)
    return gauge


def _running_mean(rows: Array, gain: float) -> Array:
    middle = rows.mean(axis=0)
    return np.asarray(lfilter([gain], [1, gain - 1], rows - middle, axis=0) + middle)


def _extent(points: Array, margin: float) -> dict[str, Any]:
    """A class's examples, smoothed as the filter will smooth them, and how far from them its ground may lie."""
    points = _running_mean(points, SMOOTHING)
    places = np.arange(len(points))
    examples, checked = thinned(places[::APART], MOST_EXAMPLES), thinned(places, MOST_CHECKED)
    distances = cdist(points[checked], points[examples], "sqeuclidean")
    near = np.abs(checked[:, None] - examples) < min(ELSEWHERE, len(points) // 4)
    distances = remoteness(np.where(near, np.inf, distances))
    margin *= 1 + BRIEF_S / (len(points) * HOP_S)
    reach = margin * max(float(np.quantile(distances, KNOWN_SHARE)), 1.0)
    return {"examples": points[examples].round(3).tolist(), "reach": reach}
