"""What training and `evaluate` leave behind: a card for each model, a summary and a report."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from forestnav_ros.files import write_whole
from forestnav_ros.replay import report
from forestnav_ros.replay.folder import write_summary
from forestnav_ros.steering.actions import CLASSES
from forestnav_ros.training.job import Job
from forestnav_ros.vision.network import FORMAT_VERSION

Scores = Mapping[str, Any]
FIGURES = {
    "pictures": ("pictures", "d"),
    "accuracy": ("accuracy", ".3f"),
    "recall": ("balanced accuracy (recall)", ".3f"),
    "precision": ("precision", ".3f"),
    "f1": ("F1", ".3f"),
    "log_loss": ("log-loss", ".3f"),
    "calibration_error": ("calibration error", ".3f"),
    "wrong_way": ("wrong way", ".3f"),
    "blind_straight": ("blind straight", ".3f"),
    "mean_iou": ("mean IoU", ".3f"),
    "mask_f1": ("mask F1", ".3f"),
    "centre_error": ("centre error", ".4f"),
    "box_precision": ("box precision", ".3f"),
    "box_recall": ("box recall", ".3f"),
    "box_f1": ("box F1", ".3f"),
    "box_map50": ("box mAP50", ".3f"),
    "ap8": ("waypoint AP within 8 px", ".3f"),
    "ap4": ("waypoint AP within 4 px", ".3f"),
    "ap2": ("waypoint AP within 2 px", ".3f"),
    "coverage": ("lanes driven", ".3f"),
    "length": ("path over the lanes' length", ".3f"),
    "clear": ("paths clear of rows", ".3f"),
    "size_mb": ("size, MB", ".2f"),
    "latency_ms": ("latency, ms", ".2f"),
}


def as_table(columns: Mapping[str, Scores]) -> list[list[str]]:
    """A row of heads, then a row for each figure that the scores have."""
    rows = [
        [label, *(format(scores[key], style) for scores in columns.values())]
        for key, (label, style) in FIGURES.items()
        if all(key in scores for scores in columns.values())
    ]
    return [["", *columns], *rows]


def write_card(model: Path, job: Job, facts: Mapping[str, str], scores: Mapping[str, Scores]) -> None:
    facts = {
        **facts,
        "Data": facts.get("Data")
        or ", ".join(f"`{folder}`" for folder in job.data)
        + "".join(f", `{folder}` (simulated)" for folder in job.simulated)
        + (f"; tested on `{job.test}`" if job.test else ""),
        "Credit": job.credit or "none given (`--credit`)",
        "Format version": str(FORMAT_VERSION),
    }
    # Latency belongs to the machine, not to the model.
    heads, *rows = as_table({name: {k: v for k, v in s.items() if k != "latency_ms"} for name, s in scores.items()})
    lines = [
        f"# {model.name}\n",
        *(f"- **{name}:** {value}" for name, value in facts.items()),
        f"\n## Command\n\n```sh\n{job.command}\n```\n\n## Scores of this file\n",
        *("| " + " | ".join(row) + " |" for row in (heads, ["---"] * len(heads), *rows)),
    ]
    write_whole(model.with_suffix(".md"), "\n".join(lines) + "\n")


def write_results(folder: Path, command: str, models: Mapping[str, Scores], notes: Iterable[str]) -> dict[str, Any]:
    """Each model has `scores`, and may have `start` and `folds`."""
    summary = write_summary(folder, command, {"models": models, "notes": list(notes)})
    heads, *rows = as_table({name: model["scores"] for name, model in models.items()})
    table = list(zip(heads, *rows, strict=True))
    values = {"table": table, "figures": FIGURES, "actions": CLASSES}
    report.write_page(folder, "models.html", title=command, **values, **summary)
    return summary
