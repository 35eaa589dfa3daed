"""`forestnav evaluate`: scores exported models, with no training library."""

from pathlib import Path
from typing import Any

from forestnav_ros.errors import ModelError
from forestnav_ros.progress import track
from forestnav_ros.replay import report
from forestnav_ros.replay.folder import distinct, run_folder
from forestnav_ros.training.photos import load_photos
from forestnav_ros.training.results import write_results
from forestnav_ros.training.road_scores import score_road
from forestnav_ros.training.steering_scores import score_steering
from forestnav_ros.training.views import Examples, load_examples
from forestnav_ros.vision.network import Network


def evaluate(models: list[Path], data: Path, out: Path) -> dict[str, Any]:
    """Returns the summary."""
    shapes = [Network(model).output_shapes for model in models]
    steering = {len(outputs[0]) == 2 for outputs in shapes}
    if len(steering) > 1:
        raise ModelError("steering models and road models are scored on different data; evaluate each kind alone")
    with run_folder(out, "evaluate", [report.NAME]) as draft:
        if steering.pop():
            examples = Examples(load_examples([data]))
            scores = (score_steering(model, examples.cases()) for model in models)
        else:
            photos = load_photos(data)
            scores = (
                score_road(model, photos, len(outputs) > 1) for model, outputs in zip(models, shapes, strict=True)
            )
        names = distinct([model.stem for model in models])
        results = {
            name: {"file": str(model), "scores": figures}
            for name, model, figures in zip(names, models, track(scores, "scoring", len(models)), strict=True)
        }
        return write_results(draft, "evaluate", results, [f"Scored on all of {data}."])
