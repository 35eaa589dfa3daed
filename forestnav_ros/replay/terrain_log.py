"""A replay's answers by feel: terrain.csv, and their figures."""

from array import array
from pathlib import Path
from typing import Any

import numpy as np

from forestnav_ros.errors import InputError
from forestnav_ros.replay.recording import Recording
from forestnav_ros.replay.terrain_trace import NO_CLASS, Tracer
from forestnav_ros.robot import Robot
from forestnav_ros.tables import Table
from forestnav_ros.terrain.feel.feel import Feel
from forestnav_ros.terrain.feel.window import HOP_S, NEEDS, WINDOW_S
from forestnav_ros.terrain.felt import UNKNOWN, Felt

NAME = "terrain.csv"


class TerrainLog:
    def __init__(self, folder: Path, feel: Feel, robot: Robot) -> None:
        self._path, self._feel, self._tracer = folder / NAME, feel, Tracer(robot)
        self._names = list(feel.model.classes) if feel.model else []
        self._table: Table | None = None
        self._last: Felt | None = None
        self._kinds, self._moving = array("i"), array("b")
        self._misfits, self._misfit = 0, ""

    def add(self, reading: object, time: float, felt: Felt | None) -> None:
        """After each reading, with the newest answer, which may have been given before."""
        self._tracer.feed(reading, time)
        if felt is None or felt is self._last or not self._feel.window:
            return
        self._last, self._table = felt, self._table or Table(self._path)
        answer = {"terrain": felt.terrain, "confidence": felt.confidence, "cost": felt.cost}
        self._table.add({"time": f"{time:.6f}", **answer, "moving": int(felt.moving)})
        self._tracer.add(self._feel.window, felt.cost)
        self._kinds.append(NO_CLASS if felt.terrain == UNKNOWN else self._names.index(felt.terrain))
        self._moving.append(felt.moving)
        if self._feel.misfit:
            self._misfits, self._misfit = self._misfits + 1, self._misfit or self._feel.misfit

    def close(self) -> None:
        if self._table:
            self._table.close()

    def figures(self, recording: Recording) -> dict[str, Any] | None:
        """None if nothing was felt. It adds to the recording's notes, and refuses a model that never applied."""
        if not self._kinds:
            if self._names:
                recording.notes.append(f"The terrain model was not used: that takes {NEEDS}.")
            return None
        if self._misfits == len(self._kinds):
            raise InputError(f"{recording.path}: {self._misfit}; fit one for this robot")
        if self._misfits * HOP_S > WINDOW_S:
            recording.notes.append(f"For {self._misfits * HOP_S:g} s the terrain is unknown, because {self._misfit}.")
        moving = np.array(self._moving, bool)
        kinds, costs = np.array(self._kinds)[moving], np.array(self._tracer.costs)[moving]
        named = {self._names[kind] if kind != NO_CLASS else UNKNOWN: kinds == kind for kind in np.unique(kinds)}
        return {
            "names": self._names,
            "moving_s": len(kinds) * HOP_S,
            "mean_cost": round(float(costs.mean()), 3) if len(costs) else 0.0,
            "classes": {
                name: {"seconds": int(own.sum()) * HOP_S, "mean_cost": round(float(costs[own].mean()), 3)}
                for name, own in sorted(named.items(), key=lambda item: -item[1].sum())
            },
            "trace": self._tracer.trace(self._kinds).model_dump(),
        }
