"""Scores the classifier's answers against what the person who drove did."""

from pathlib import Path
from typing import Any

import numpy as np

from forestnav_ros.labelling.motion import Motion
from forestnav_ros.stack import Result
from forestnav_ros.steering.actions import CLASSES, Action
from forestnav_ros.steering.classifier import SteeringClassifier
from forestnav_ros.steering.confusion import confusion_scores
from forestnav_ros.vision.pixels import Picture


class Agreement:
    def __init__(self, motion: Motion | None, classifier: SteeringClassifier, compare: Path | None) -> None:
        self._motion, self._second = motion, SteeringClassifier(compare) if compare else None
        self._models = [model.network.path for model in (classifier, self._second) if model]
        self._confusions = np.zeros((len(self._models), len(CLASSES), len(CLASSES)), int)

    def judge(self, stamp: float, picture: Picture, result: Result) -> dict[str, object]:
        """The frame's further columns. Frames that `forestnav label` would leave out are not scored."""
        answers, columns = [result.steering], dict[str, object]()
        if self._second:
            answers.append(self._second(picture))
            columns |= {"compared_action": answers[1].action, "compared_confidence": answers[1].confidence}
        if self._motion:
            columns["driver"] = None
            if isinstance(action := self._motion.action_at(stamp), Action):
                columns["driver"] = action
                for confusion, answer in zip(self._confusions, answers, strict=True):
                    confusion[CLASSES.index(action), CLASSES.index(answer.action)] += 1
        return columns

    def scores(self) -> list[dict[str, Any]]:
        """For each model, if any frame was scored. Its `accuracy` is the agreement."""
        scored = zip(self._models, self._confusions, strict=True)
        return [{"model": str(model), **confusion_scores(confusion)} for model, confusion in scored if confusion.any()]
