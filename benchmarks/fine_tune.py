"""Times `forestnav train steering --fine-tune` on 2,000 frames, from start to report. Exits non-zero on a miss."""

import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2

from forestnav_ros.labelling.dataset import read_labels
from forestnav_ros.resources import resource

FRAMES, TARGET_S = 2000, 600
FORESTNAV = Path(sys.executable).with_name("forestnav")

with tempfile.TemporaryDirectory() as scratch:
    # What the frames show does not change the time, so the sample's are repeated.
    sample, data = Path(scratch, "sample"), Path(scratch, "data")
    subprocess.run([FORESTNAV, "label", resource("bags/sample"), "--out", sample], check=True, stdout=sys.stderr)
    for number, label in zip(range(FRAMES), itertools.cycle(read_labels(sample))):
        (data / label.action).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(data / label.action / f"{number}.jpg"), cv2.imread(str(sample / label.file)))
    start = time.perf_counter()
    command = [FORESTNAV, "train", "steering", data, "--fine-tune", "--out", Path(scratch, "model")]
    subprocess.run(command, check=True, stdout=sys.stderr)
    seconds = time.perf_counter() - start

print(f"fine-tuning on {FRAMES} frames: {seconds:.0f} s (target {TARGET_S} s)")
sys.exit(seconds >= TARGET_S)
