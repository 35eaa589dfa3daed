"""A terrain model's folder: the model, the evidence for it, and the report that is made of both."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from forestnav_ros.errors import InputError, ModelError
from forestnav_ros.files import write_whole
from forestnav_ros.replay import report
from forestnav_ros.replay.folder import SUMMARY, read_summary, run_folder, write_summary
from forestnav_ros.replay.terrain_trace import NO_CLASS, Trace, colours_of, draw_trace
from forestnav_ros.terrain.feel.cost import Costs
from forestnav_ros.terrain.feel.features import BAND_EDGES, band_middles
from forestnav_ros.terrain.feel.model import FILE, Model, load_model
from forestnav_ros.terrain.feel.sensors import WHEELS

COMMAND = "terrain fit"
MOST_MAPS, MOST_STRIPS, MOST_PICTURES = 4, 60, 4
Spectrum = Annotated[list[float], Field(min_length=len(BAND_EDGES) - 1, max_length=len(BAND_EDGES) - 1)]


class Signature(BaseModel):
    spectra: tuple[Spectrum, Spectrum]
    """The accelerometers' and then the gyros' log power in each band."""
    motion: tuple[float, float, float]
    """The means of the wheel rate, the turning and the current."""
    pictures: list[str]


class Evidence(BaseModel):
    labelled: bool
    curve: list[dict[str, Any]]
    stable: float
    """The least stability that was accepted."""
    signatures: list[Signature]
    """One for each of the model's states."""
    traces: dict[str, Trace]
    notes: list[str]

    def is_of(self, model: Model) -> bool:
        kinds = {kind for trace in self.traces.values() for kind in trace.kinds}
        return len(self.signatures) == len(model.states) and kinds <= {NO_CLASS, *range(len(model.states))}


@contextmanager
def model_folder(out: Path) -> Iterator[Path]:
    """Yields a draft. A new fit replaces an earlier one, unless the user has put work into that."""
    with suppress(ModelError):
        if out.is_dir() and load_model(out).edited:
            raise InputError(f"{out} has classes that you named or merged; choose another --out, or remove it first")
    with run_folder(out, COMMAND, [FILE, report.NAME]) as draft:
        yield draft


def write_model(draft: Path, out: Path, model: Model, evidence: Evidence) -> None:
    write_summary(draft, COMMAND, evidence.model_dump())
    write_whole(draft / FILE, model.model_dump_json())
    names = [state.name for state in model.states]
    longest = sorted(evidence.traces, key=lambda path: -evidence.traces[path].seconds)[:MOST_STRIPS]
    drawn = {path: draw_trace(trace, names, "standing") for path, trace in evidence.traces.items() if path in longest}
    report.write_page(
        draft,
        "terrain_model.html",
        title=out.resolve().name,
        place=str(out),
        model=model,
        wheels=WHEELS[model.sensors.wheels],
        evidence=evidence,
        classes=_classes(model, evidence),
        bands=band_middles(model.sensors.imu_hz),
        drawn=drawn,
        mapped=[path for path in longest if drawn[path]["map"]][:MOST_MAPS],
    )


def rename(path: Path, names: dict[str, str]) -> Model:
    """Changes a model where it is, and its report too if it still has one."""
    model, file = load_model(path).renamed(names), path / FILE if path.is_dir() else path
    summary = read_summary(file.parent)
    if file.name != FILE or summary.get("command") != COMMAND:
        write_whole(file, model.model_dump_json())
        return model
    try:
        evidence = Evidence.model_validate(summary)
    except ValidationError:
        evidence = None
    if not (evidence and evidence.is_of(model)):
        raise InputError(f"{file.parent / SUMMARY} is not of this model; remove it to change the model alone")
    with run_folder(file.parent, COMMAND, [FILE, report.NAME]) as draft:
        write_model(draft, file.parent, model, evidence)
    return model


def _classes(model: Model, evidence: Evidence) -> list[dict[str, Any]]:
    """Spectra are in decibels against the mean of all the driving."""
    seconds = np.array([state.seconds for state in model.states])
    spectra = np.array([signature.spectra for signature in evidence.signatures]) * 10 / np.log(10)
    spectra -= np.average(spectra, axis=0, weights=seconds)
    colours, classes = colours_of(list(model.classes)), []
    for name in model.classes:
        own = [place for place, state in enumerate(model.states) if state.name == name]
        signatures = [evidence.signatures[place] for place in own]
        classes.append(
            {
                "name": name,
                "colour": colours[name],
                "seconds": seconds[own].sum(),
                "cost": model.figure(name),
                "costs": {part: model.figure(name, part) for part in Costs._fields},
                "spectra": np.average(spectra[own], axis=0, weights=seconds[own]).tolist(),
                "motion": np.average([s.motion for s in signatures], axis=0, weights=seconds[own]).tolist(),
                "pictures": [picture for signature in signatures for picture in signature.pictures][:MOST_PICTURES],
            }
        )
    return classes
