"""`forestnav train rows`: the waypoint network, on generated fields alone."""

from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from forestnav_ros.files import write_whole
from forestnav_ros.rows.network import CELL, TILE
from forestnav_ros.training.export import export_float
from forestnav_ros.training.fit import Optimiser, fit
from forestnav_ros.training.job import Job
from forestnav_ros.training.results import write_card, write_results
from forestnav_ros.training.rows_network import RowNet
from forestnav_ros.training.rows_samples import SIZE, Sample, make_sample
from forestnav_ros.training.rows_scores import score_rows

OPTIMISER = Optimiser(batch=4, rate=4e-3, decay=0.02)
FIRST_SEED = 10**9
CONFIDENCE_WEIGHT, OFFSET_WEIGHT, ROW_WEIGHT = 3.0, 0.3, 4.0


def train_rows(job: Job, fields: int, scored_fields: int) -> dict[str, Any]:
    """Returns the summary."""
    job.claim([], {"network": "rows", "number of fields": fields})
    torch.manual_seed(job.seed)
    net = RowNet()

    @cache
    def sample(number: int) -> Sample:
        return make_sample(np.random.default_rng([FIRST_SEED + job.seed, number]))

    def loss(rng: np.random.Generator) -> Tensor:
        batch = [sample(number).turned(rng) for number in rng.integers(fields, size=OPTIMISER.batch).tolist()]
        crops = torch.from_numpy(np.stack([one.layers[:1] for one in batch]) / np.float32(255))
        return waypoint_loss(net(crops).movedim(1, -1), torch.from_numpy(np.stack([one.target() for one in batch])))

    fit(net, loss, job.epochs * fields, OPTIMISER, job.seed, job.work / "rows.checkpoint")
    write_whole(model := job.out / "rows.tflite", export_float(net, "rows", (TILE, TILE)))
    scores = {name: score_rows(model, scored_fields, name == "curved") for name in ("straight", "curved")}
    facts = {
        "Job": f"for each {CELL}×{CELL} cell of a {TILE}×{TILE} tile of a row mask, a waypoint's confidence and "
        "offsets, and the rows' centre lines",
        "Network": f"fully convolutional, {sum(weights.numel() for weights in net.parameters()):,} weights, float32",
        "Started from": "random weights",
        "Licence": "Apache-2.0",
        "Data": f"{fields:,} generated fields of {SIZE}×{SIZE} pixels; scored on other generated fields, of 800×800",
    }
    write_card(model, job, facts, scores)
    models = {f"rows, {name}": {"start": facts["Started from"], "scores": part} for name, part in scores.items()}
    summary = write_results(job.out, "train rows", models, ["Trained and scored on generated fields."])
    job.finish()
    return summary


def waypoint_loss(answers: Tensor, targets: Tensor) -> Tensor:
    near = targets[..., 0]
    misplaced = (answers[..., 1:3].tanh() - targets[..., 1:3]).abs().sum(-1)
    return (
        CONFIDENCE_WEIGHT * cross_entropy(answers[..., 0], near)
        + OFFSET_WEIGHT * (misplaced * near).sum() / near.sum().clamp(min=1)
        + ROW_WEIGHT * cross_entropy(answers[..., 3:], targets[..., 3:])
    )
