"""Trains, calibrates and exports one steering network."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional

from forestnav_ros.errors import ModelError
from forestnav_ros.files import write_whole
from forestnav_ros.training.export import export_float, quantise
from forestnav_ros.training.fit import Optimiser, fit
from forestnav_ros.training.job import Job
from forestnav_ros.training.losses import map_loss
from forestnav_ros.training.networks import BACKBONE, SteeringNet
from forestnav_ros.training.paper_networks import WEIGHTS, PaperNet
from forestnav_ros.training.samples import as_tensor, varied
from forestnav_ros.training.views import Example, Examples
from forestnav_ros.vision.network import FORMAT_VERSION, check_format
from forestnav_ros.vision.pixels import Size

DEFAULT = "default"
MIRRORED = [0, 2, 1, 3]
"""The number of each action in a mirrored picture: TL and TR change places."""
OURS = Optimiser(batch=48, rate=6e-4, decay=0.05)
PAPERS = Optimiser(batch=16, rate=1e-3, decay=0)
FEW_PICTURES = 10
Parts = dict[str, Sequence[Example]]
"""Of a split: `train`, `validation` and `test`."""


@dataclass(frozen=True)
class Recipe:
    architecture: str
    size: Size
    start: Path | None = None
    """The weights of an earlier model of ours, to fine-tune."""


def train_steering(recipe: Recipe, parts: Parts, simulated: Sequence[Example], job: Job, out: Path) -> str:
    """Writes the model to `out`, and our network's weights beside it. Returns what the training started from."""
    torch.manual_seed(job.seed)
    net, start = _build(recipe, job.pretrained)
    optimiser = OURS if recipe.architecture == DEFAULT else PAPERS
    sources = [Examples(part, job.seed) for part in (parts["train"], simulated) if part]
    checkpoint = job.work / f"{out.stem}.checkpoint"

    def draw(rng: np.random.Generator) -> tuple[Any, ...]:
        (picture, labels, action), mirror = sources[rng.integers(len(sources))].draw(rng), rng.random() < 0.5
        return *varied(rng, picture, labels, recipe.size, mirror), MIRRORED[action] if mirror else action

    def loss(rng: np.random.Generator) -> Tensor:
        pictures, labels, truth = zip(*(draw(rng) for _ in range(optimiser.batch)), strict=True)
        actions, maps = net(as_tensor(pictures, recipe.size))
        of_actions = functional.cross_entropy(actions, torch.tensor(truth))
        return of_actions if maps is None else of_actions + map_loss(maps, labels)

    fit(net, loss, job.epochs * len(sources) * sources[0].per_epoch, optimiser, job.seed, checkpoint)
    _calibrate(net, Examples(parts["validation"]), recipe.size)
    model = export_float(net, "steering", recipe.size)
    if isinstance(net, SteeringNet):
        rng = np.random.default_rng(job.seed)
        model = quantise(model, "steering", recipe.size, (draw(rng)[0] for _ in count()))
        weights = {name: value.contiguous() for name, value in net.state_dict().items()}
        write_whole(out.with_suffix(".safetensors"), save(weights, {"format": str(FORMAT_VERSION)}))
    write_whole(out, model)
    return start


def _build(recipe: Recipe, pretrained: bool) -> tuple[Any, str]:
    if recipe.start:
        return load_weights(recipe.start, recipe.size), f"the weights of {recipe.start.name}"
    if recipe.architecture == DEFAULT:
        return SteeringNet(recipe.size, pretrained), f"ImageNet (timm/{BACKBONE})" if pretrained else "random weights"
    if pretrained:
        try:
            return PaperNet(recipe.architecture, recipe.size, True), f"ImageNet (timm/{WEIGHTS[recipe.architecture]})"
        except OSError as error:
            cause = str(error).partition("\n")[0]
            print(f"note: no ImageNet weights for {recipe.architecture} can be had: {cause}", file=sys.stderr)
    start = "random weights" + (", as no ImageNet weights could be had" if pretrained else "")
    return PaperNet(recipe.architecture, recipe.size, False), start


def load_weights(path: Path, size: Size) -> SteeringNet:
    net = SteeringNet(size, pretrained=False)
    try:
        with safe_open(path, "pt") as file:
            check_format(path, int((file.metadata() or {}).get("format", 1)))
        net.load_state_dict(load_file(path))
    except (OSError, SafetensorError, RuntimeError, ValueError) as error:
        raise ModelError(f"{path} is not the weights of a default steering model at {size[0]}x{size[1]}") from error
    return net


def _calibrate(net: Any, validation: Examples, size: Size) -> None:
    """Folds into the last layer the temperature and the biases with the least log-loss, each action weighed alike.

    On new places a network leans toward GS, which is the dangerous mistake; the biases take that out.
    """
    with torch.no_grad():
        cases = [(net(as_tensor([picture], size))[0], action) for picture, action in validation.cases(8)]
    logits, truth = torch.stack([answer for answer, _ in cases]), torch.tensor([action for _, action in cases])
    counts = truth.bincount(minlength=logits.shape[1])
    free = torch.zeros(1 + logits.shape[1], requires_grad=True)
    # An action with few validation pictures, or none, must not drag the others far.
    trust = float(counts.min() / (counts.min() + FEW_PICTURES))
    search = torch.optim.LBFGS([free], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        search.zero_grad()
        weights = (1 / counts.clamp(min=1)) ** trust
        value = functional.cross_entropy(logits * free[0].exp() + free[1:] * bool(trust), truth, weights)
        (value := value + free.square().sum() * FEW_PICTURES / len(truth) / 4).backward()
        return value

    search.step(loss)
    with torch.no_grad():
        last = net.head[-1]
        last.weight *= free[0].exp()
        last.bias.copy_(last.bias * free[0].exp() + free[1:])
