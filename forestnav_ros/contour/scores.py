"""How a policy does on a set of maps."""

from collections.abc import Mapping

import numpy as np

from forestnav_ros.contour.agent import Agent
from forestnav_ros.contour.baselines import Greedy, straight
from forestnav_ros.contour.walk import Policy, Walks, walk
from forestnav_ros.contour.world import Maps


def walk_all(agents: Mapping[str, Agent], maps: Maps) -> dict[str, Walks]:
    """The agents, which share a chassis, and then the two baselines."""
    chassis = next(iter(agents.values())).chassis
    policies: dict[str, Policy] = {name: agent.policy for name, agent in agents.items()}
    policies |= {"greedy": Greedy(chassis), "straight": straight}
    return {name: walk(policy, maps, np.arange(len(maps)), chassis) for name, policy in policies.items()}


def figures(walks: Walks) -> dict[str, float | None]:
    """The energy ratio is the mean over the walks that arrive, since one that ends early would flatter it."""
    ratios = walks.energy_ratio[walks.reached]
    return {
        "success_rate": round(float(walks.reached.mean()), 4),
        "hazard_rate": round(float(walks.hazard.mean()), 4),
        "energy_ratio": round(float(ratios.mean()), 4) if len(ratios) else None,
        "fitness": round(float(walks.fitness.mean()), 4),
    }


def limits(agent: Agent) -> dict[str, float]:
    return dict(zip(("climb_deg", "drop_deg"), np.degrees(np.arctan(agent.limits)).round(1).tolist(), strict=True))
