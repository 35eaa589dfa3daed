"""The parameters of contour navigation."""

from forestnav_ros.contour.adviser import Adviser
from forestnav_ros.contour.agent import load_agent
from forestnav_ros.robot import Robot
from forestnav_ros.settings import Settings, number, option


class ContourSettings(Settings):
    enabled: bool = option(True, "Keep off slopes, drops and water, if there is a depth camera or a stereo pair.")
    agent: str = option("", "What `forestnav contour evolve` wrote, or its agent.json; empty for the shipped agent.")
    cell: float = number(
        0.5, "m", 0.2, 5, "The side of each of the agent's 5×5 cells: a little over the rover's length."
    )
    min_range: float = number(0.4, "m", 0.01, 5, "The depth camera's. Nearer holes are not taken for water or a drop.")

    def load(self, robot: Robot) -> Adviser | None:
        """None if it is not enabled."""
        return Adviser(robot, load_agent(self.agent), self.cell, self.min_range) if self.enabled else None
