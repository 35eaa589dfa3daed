"""The parameters of contour navigation."""

from forestnav_ros.settings import Settings, number, option


class ContourSettings(Settings):
    enabled: bool = option(True, "Keep off slopes, drops and water, if there is a depth camera or a stereo pair.")
    agent: str = option("", "What `forestnav contour evolve` wrote, or its agent.json; empty for the shipped agent.")
    cell: float = number(
        0.5, "m", 0.2, 5, "The side of each of the agent's 5×5 cells: a little over the rover's length."
    )
