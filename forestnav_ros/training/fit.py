"""The training loop, which resumes from its last checkpoint."""

import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from forestnav_ros.files import write_whole
from forestnav_ros.progress import track

CHECKPOINT_EVERY_S = 60
Loss = Callable[[np.random.Generator], Tensor]


@dataclass(frozen=True)
class Optimiser:
    """Adam, whose rate warms up over the first twentieth of the run and then falls along a cosine."""

    batch: int
    rate: float
    decay: float


def fit(net: nn.Module, loss: Loss, samples: int, settings: Optimiser, seed: int, checkpoint: Path) -> None:
    """`loss` draws a batch with the generator that it is given, so that a resumed run sees the same batches."""
    net.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=settings.decay, fused=True)
    steps = math.ceil(samples / settings.batch)
    done = _restore(net, optimiser, checkpoint) if checkpoint.exists() else 0
    if done:
        print(f"going on from step {done} of {steps}", file=sys.stderr)
    saved = time.monotonic()
    for step in track(range(done, steps), "training", steps - done):
        share = min(20 * (step + 1) / steps, (1 + math.cos(math.pi * step / steps)) / 2)
        optimiser.param_groups[0]["lr"] = settings.rate * share
        rng = np.random.default_rng([seed, step])
        torch.manual_seed(int(rng.integers(2**32)))
        optimiser.zero_grad()
        loss(rng).backward()
        optimiser.step()
        if time.monotonic() - saved > CHECKPOINT_EVERY_S or step + 1 == steps:
            _save(net, optimiser, step + 1, checkpoint)
            saved = time.monotonic()
    net.eval()


def _save(net: nn.Module, optimiser: torch.optim.Optimizer, step: int, path: Path) -> None:
    tensors = {f"net/{name}": value for name, value in net.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{number}/{name}": value for name, value in state.items()}
    tensors = {name: value.contiguous() for name, value in tensors.items()}
    write_whole(path, save({"step": torch.tensor(step), **tensors}))


def _restore(net: nn.Module, optimiser: torch.optim.Optimizer, path: Path) -> int:
    tensors, state, parameters = load_file(path), optimiser.state_dict(), list(net.parameters())
    net.load_state_dict({name[4:]: value for name, value in tensors.items() if name.startswith("net/")})
    for name, value in tensors.items():
        if name.startswith("optimiser/"):
            _, number, key = name.split("/")
            # The fused optimiser needs its state laid out in memory as the parameter is.
            laid_out = torch.empty_like(parameters[int(number)]).copy_(value) if value.dim() else value
            state["state"].setdefault(int(number), {})[key] = laid_out
    optimiser.load_state_dict(state)
    return int(tensors["step"])
