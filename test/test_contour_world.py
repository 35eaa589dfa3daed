"""The paper's world, the shipped agent in it, and the two commands."""

import json

import numpy as np
import pytest
from makers import rows

from forestnav_ros.contour import agent as agents
from forestnav_ros.contour.baselines import Greedy, straight
from forestnav_ros.contour.chassis import Chassis
from forestnav_ros.contour.genetics import Plan, fitness
from forestnav_ros.contour.networks import NETWORKS
from forestnav_ros.contour.view import MOVES, REACH
from forestnav_ros.contour.walk import walk
from forestnav_ros.contour.world import STEPS, make_maps
from forestnav_ros.errors import ModelError
from forestnav_ros.offline import contour_runs

CHASSIS, SEEDS = Chassis(), range(700_000, 700_200)
SMALL = {"islands": 2, "population": 6, "maps": 4, "era": 2}
SMALL_WORDS = [word for name, value in SMALL.items() for word in (f"--{name}", value)]


@pytest.fixture(scope="module")
def maps():
    return make_maps(SEEDS, CHASSIS)


def test_every_goal_is_ten_cells_off_and_its_best_path_can_be_walked_for_the_least_energy(maps):
    taken = iter(range(STEPS))

    def by_the_map(walkers, *_):
        step = next(taken)
        moves = np.array([maps.best_paths[n][step + 1] - maps.best_paths[n][step] for n in walkers])
        return (moves[:, None] == MOVES).all(axis=2)

    best = walk(by_the_map, maps, np.arange(len(maps)), CHASSIS)
    assert best.reached.all() and best.energy_ratio == pytest.approx(1, abs=1e-4)
    assert (np.hypot(*(maps.goals - maps.starts).T).round() == 10).all() and maps.heights.shape[1:] == (54, 54)
    greedy = walk(Greedy(CHASSIS), maps, np.arange(len(maps)), CHASSIS)
    assert greedy.energy_ratio[greedy.reached].min() > 1 - 1e-4


def test_walking_straight_comes_to_harm_just_where_the_line_is_blocked_which_is_every_other_map_at_least(maps):
    walks = walk(straight, maps, np.arange(len(maps)), CHASSIS)
    assert (walks.hazard == maps.blocked).all() and (walks.reached == ~maps.blocked).all() and maps.blocked[::2].all()
    x, y = (walks.paths[:, -1] + REACH).T
    in_water = np.isnan(maps.heights[np.arange(len(maps)), y, x])
    assert 10 < in_water.sum() < walks.hazard.sum() - 10


def test_energy_grows_uphill_and_limits_differ_up_and_down():
    slopes = np.array([-0.4, -0.3, 0, 0.2, 0.3, np.nan])
    assert CHASSIS.can_take(slopes).tolist() == [False, True, True, True, False, False]
    assert Chassis(uphill=5, downhill=1).energy(slopes[1:4], 2) == pytest.approx([2.6, 2, 4])


@pytest.mark.parametrize("network", NETWORKS)
def test_a_population_stepped_at_once_does_as_each_agent_alone(maps, network):
    genes = np.random.default_rng(0).normal(0, 0.5, (3, NETWORKS[network].size)).astype(np.float32)
    together = fitness(network, genes, maps, np.arange(8), CHASSIS)
    for own, scores in zip(genes, together, strict=True):
        agent = agents.Agent(network=network, chassis=CHASSIS, genes=own.tolist())
        assert walk(agent.policy, maps, np.arange(8), CHASSIS).fitness == pytest.approx(scores)


def test_the_shipped_agent_meets_the_targets_on_other_maps_and_knows_its_limits(forestnav, tmp_path):
    printed = forestnav("contour", "evaluate", "--seeds", "700000-700499", "--out", tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["success_rate"] >= 0.9 and summary["hazard_rate"] <= 0.01 and summary["energy_ratio"] <= 1.25
    assert summary["success_rate"] > summary["methods"]["greedy"]["success_rate"] > 0.85 and "straight" in printed
    assert summary["learned_limits"] == pytest.approx({"climb_deg": 15, "drop_deg": 20}, abs=3)
    walks = [row for row in rows(tmp_path / "walks.csv") if row["method"] == "agent"]
    assert sum(int(row["reached"]) for row in walks) / 500 == summary["success_rate"]


def test_evolution_learns_from_scratch_for_the_chassis_that_it_is_given(tmp_path):
    plan = Plan(chassis=Chassis(climb_deg=30, drop_deg=30), islands=1, population=24, maps=16, era=30)
    (summary,) = contour_runs.evolve(plan, 30, tmp_path, jobs=1)
    assert summary["methods"]["convolutional"]["success_rate"] > 3 * summary["methods"]["straight"]["success_rate"]
    assert agents.load_agent(tmp_path).chassis.climb_deg == 30
    first, last = (float(row["fitness"]) for row in rows(tmp_path / "fitness.csv")[:2])
    assert last > first + 1


def test_an_interrupted_evolution_goes_on_to_the_same_agents_with_any_number_of_workers(
    forestnav, tmp_path, monkeypatch
):
    forestnav("contour", "evolve", "--out", tmp_path / "whole", "--generations", 4, "--jobs", 1, *SMALL_WORDS)
    advance = contour_runs.advance

    def interrupted(evolution, *rest):
        if evolution.eras:
            raise KeyboardInterrupt
        return advance(evolution, *rest)

    words = "contour", "evolve", "--out", tmp_path / "cut", "--generations", 4, *SMALL_WORDS
    with monkeypatch.context() as patch:
        patch.setattr(contour_runs, "advance", interrupted)
        forestnav(*words, "--jobs", 1, fails=True)
    assert json.loads((tmp_path / "cut/summary.json").read_text())["generations"] == 2
    assert "holds an evolution with --climb 15 --seed 0" in forestnav(*words, "--climb", 20, "--seed", 1, fails=True)
    forestnav(*words, "--jobs", 2)
    files = [{path.name: path.read_bytes() for path in (tmp_path / name).iterdir()} for name in ("whole", "cut")]
    assert files[0] == files[1] and {"agent.json", "dense.json", "report.html"} <= set(files[0])

    (tmp_path / "cut/evolution.json").write_bytes(files[0]["evolution.json"][:999])
    assert "damaged" in forestnav(*words, fails=True)
    (tmp_path / "cut/evolution.json").unlink()
    assert "would be overwritten" in forestnav(*words, fails=True)
    assert (tmp_path / "cut/agent.json").read_bytes() == files[0]["agent.json"]


def test_bad_arguments_are_named(forestnav, tmp_path):
    assert "climb_deg is 90" in forestnav("contour", "evolve", "--out", tmp_path, "--climb", 90, fails=True)
    assert "--seeds" in forestnav("contour", "evaluate", "--out", tmp_path, "--seeds", 10**9, fails=True)
    assert "cannot read" in forestnav("contour", "evaluate", "--out", tmp_path, "--agent", tmp_path, fails=True)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format": 2}, "upgrade"),
        ({"genes": [1.0]}, "genes"),
        ({"network": "deep"}, "network"),
        (None, "is not from `forestnav contour evolve`"),
    ],
)
def test_a_file_that_is_no_agent_is_refused(tmp_path, change, words):
    content = json.dumps(agents.load_agent().model_dump() | change).encode() if change else b"\x80\x04pickle"
    (tmp_path / "agent.json").write_bytes(content)
    with pytest.raises(ModelError, match=words):
        agents.load_agent(tmp_path)
