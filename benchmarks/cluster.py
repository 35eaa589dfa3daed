"""Cross-validates here, and on a Dask cluster on loopback whose worker is killed, and compares the results.

It takes about two minutes of CPU, most of it in exporting six models. It needs the `train` and `cluster` extras.
"""

import json
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from dask_cluster import DaskCluster, until

FORESTNAV = sys.executable, "-c", "from forestnav_ros.cli import main; raise SystemExit(main())"
TRAIN = *FORESTNAV, "train", "steering", "views", "--epochs", "2", "--folds", "2", "--size", "32x32", "--no-pretrained"


def write_views(folder: Path) -> None:
    for number, picture in enumerate(np.random.default_rng(0).integers(0, 255, (80, 32, 32, 3), np.uint8)):
        (action := folder / ("GS", "TL", "TR", "GB")[number % 4]).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(action / f"{number}.jpg"), picture)


def results(out: Path) -> tuple[object, bytes]:
    def untimed(pairs: list) -> dict:
        return {name: value for name, value in pairs if name != "latency_ms"}

    summary = json.loads((out / "summary.json").read_text(), object_pairs_hook=untimed)
    return summary, (out / "default-32x32.tflite").read_bytes()


def main(folder: Path) -> bool:
    write_views(folder / "views")
    subprocess.run([*TRAIN, "--out", "here"], cwd=folder, check=True)
    with closing(DaskCluster(folder)) as dask:
        victim = dask.add_worker("--nthreads", "1", "--no-nanny")
        command = subprocess.Popen([*TRAIN, "--out", "there", "--scheduler", dask.address], cwd=folder)
        until(lambda: list(folder.glob("there/checkpoints/[!.]*.checkpoint")), 600)
        victim.kill()
        dask.add_worker("--nthreads", "1")
        return command.wait() == 0 and results(folder / "here") == results(folder / "there")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        same = main(Path(name))
    print(f"The model and every fold's scores are {'the same' if same else 'NOT the same'} on the cluster.")
    sys.exit(not same)
