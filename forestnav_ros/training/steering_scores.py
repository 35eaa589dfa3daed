"""Scores an exported steering model."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from forestnav_ros.steering.classifier import SteeringClassifier
from forestnav_ros.steering.confusion import confusion_scores
from forestnav_ros.vision.pixels import Array, Picture, resize

CONFIDENCE_BINS = 10


def calibration_error(probabilities: Array, truth: Array) -> float:
    """The mean gap between confidence and the share of right answers, over bins of confidence."""
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    bins = np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(truth))


def score_steering(model: Path, cases: Iterable[tuple[Picture, int]]) -> dict[str, Any]:
    classify = SteeringClassifier(model)
    answers, actions, seconds = [], [], []
    for picture, action in cases:
        small, start = resize(picture, classify.network.size), time.perf_counter()
        answers.append(classify(small).probabilities)
        seconds.append(time.perf_counter() - start)
        actions.append(action)
    probabilities, truth = np.array(answers), np.array(actions)
    confusion = np.zeros((probabilities.shape[1],) * 2, int)
    np.add.at(confusion, (truth, probabilities.argmax(axis=1)), 1)
    return {
        **confusion_scores(confusion),
        "log_loss": float(-np.log(np.maximum(probabilities[np.arange(len(truth)), truth], 1e-7)).mean()),
        "calibration_error": calibration_error(probabilities, truth),
        "size_mb": model.stat().st_size / 1e6,
        "latency_ms": 1000 * float(np.median(seconds)),
    }
