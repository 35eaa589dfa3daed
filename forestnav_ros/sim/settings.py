"""The simulator node's parameters."""

from forestnav_ros.settings import Settings, number, option

GET_SIM = 'Run `pip install ".[sim]"` in a checkout.'
FRAME_WIDTH = 256
TRAINING_SEEDS = 10**9
"""Training worlds have seeds from here on, which a trial cannot be given."""


class SimulatorSettings(Settings):
    scenario: str = option("site-a", "As for `forestnav trial`.")
    seed: int = number(0, "index", 0, TRAINING_SEEDS - 1, "Of the world.")
    width: int = number(FRAME_WIDTH, "px", 64, 1280, "Of the camera's 4:3 picture.")
    speed: float = number(1.0, "× real time", 0.05, 20, "How fast the simulated clock runs, if the computer keeps up.")
    publish_tf: bool = option(True, "Publish the transform from odom to the base frame.")
    arm: bool = option(True, "Arm the pilot, once, when it is ready.")
