"""Figures from a confusion matrix, with a row for each true action and a column for each answer."""

from typing import Any

import numpy as np

from forestnav_ros.vision.pixels import Array

GS, TL, TR, GB = range(4)


def confusion_scores(confusion: Array) -> dict[str, Any]:
    """Precision, recall and F1 are means over the actions that occur; that recall is the balanced accuracy."""
    right, true, answered = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    each = {
        "precision": right / np.maximum(answered, 1),
        "recall": right / np.maximum(true, 1),
        "f1": 2 * right / np.maximum(true + answered, 1),
    }
    return {
        "pictures": int(true.sum()),
        "accuracy": float(right.sum() / true.sum()),
        **{name: float(values[true > 0].mean()) for name, values in each.items()},
        "wrong_way": float((confusion[TL, TR] + confusion[TR, TL]) / max(true[TL] + true[TR], 1)),
        "blind_straight": float(confusion[GB, GS] / max(true[GB], 1)),
        "by_action": {name: values.tolist() for name, values in each.items()},
        "confusion": confusion.tolist(),
    }
