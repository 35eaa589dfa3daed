"""Import this first, to use the tests' rig: on this machine only, and on one thread."""

import os
import sys
from pathlib import Path

os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", OPENBLAS_NUM_THREADS="1")
os.environ.setdefault("ROS_DOMAIN_ID", "92")
sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
