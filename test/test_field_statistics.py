"""Tables 3 and 4 of the steering paper, and groups that have little to say."""

import math

import pytest

from forestnav_ros.field.statistics import compare, kruskal_wallis, summarise

DISTANCE = {
    "trail v1": [146, 116, 134, 114, 101, 137, 125, 112, 102, 115],
    "trail v2": [154, 134, 130, 119, 136, 123, 124, 122, 129, 135],
    "a v1": [23, 22, 22, 24, 23, 25, 32, 30, 29, 28],
    "a v2": [40, 28, 26, 25, 26, 26, 25, 25, 26, 28],
    "b v1": [37, 24, 25, 24, 23, 40, 31, 32, 31, 30],
    "b v2": [38, 45, 36, 41, 39, 41, 37, 38, 37, 37],
}
TURNING = {
    "trail v1": [0.24, 0.22, 0.28, 0.23, 0.22, 0.24, 0.25, 0.20, 0.21, 0.26],
    "trail v2": [0.38, 0.46, 0.59, 0.60, 0.50, 0.54, 0.45, 0.59, 0.55, 0.58],
    "a v1": [0.04, 0.00, 0.06, 0.04, 0.10, 0.09, 0.03, 0.06, 0.03, 0.09],
    "a v2": [0.21, 0.15, 0.28, 0.12, 0.16, 0.06, 0.33, 0.14, 0.19, 0.27],
    "b v1": [0.21, 0.20, 0.17, 0.17, 0.18, 0.14, 0.22, 0.20, 0.20, 0.31],
    "b v2": [0.36, 0.33, 0.38, 0.22, 0.26, 0.30, 0.22, 0.23, 0.22, 0.30],
}


def trials(*names):
    return {
        f"{name} {run}": {"distance_m": DISTANCE[name][run], "turning_rate": TURNING[name][run]}
        for name in names
        for run in range(10)
    }


@pytest.mark.parametrize(
    ("names", "distance", "turning"),
    [
        (["trail v1"], (120, 15), (0.24, 0.02)),
        (["trail v2"], (131, 10), (0.52, 0.07)),
        (["a v1", "b v1"], (28, 5), (0.13, 0.08)),
        (["a v2", "b v2"], (33, 7), (0.24, 0.08)),
    ],
)
def test_the_papers_tables_give_its_means(names, distance, turning):
    group = compare({"all": trials(*names)})["groups"]["all"]
    for measure, stated, half_unit in (("distance_m", distance, 0.5), ("turning_rate", turning, 0.00501)):
        assert (group[measure]["mean"], group[measure]["sd"]) == pytest.approx(stated, abs=half_unit)


def p_of(*groups):
    return compare({names[0]: trials(*names) for names in groups})["tests"]["turning_rate"]["p"]


def test_the_papers_tables_give_its_significance():
    assert p_of(["trail v1"], ["trail v2"]) < 0.001
    assert p_of(["a v1", "a v2"], ["b v1", "b v2"]) < 0.001
    # Its sentence on the sites is about MobileNet-V2, but holds only for both models together, or for V1.
    assert p_of(["a v1"], ["b v1"]) < 0.001 < p_of(["a v2"], ["b v2"]) < 0.05


def test_h_is_as_worked_out_by_hand():
    h = 12 / (6 * 7) * (6**2 / 3 + 15**2 / 3) - 3 * 7
    assert kruskal_wallis([[1, 2, 3, None], [4, 5, 6], []]) == pytest.approx({"h": h, "p": math.erfc(math.sqrt(h / 2))})


@pytest.mark.parametrize("groups", [[], [[1, 2]], [[1], [2]], [[3, 3], [3, 3]], [[1, 2], [None, math.nan]]])
def test_there_is_no_test_where_ranks_say_nothing(groups):
    assert kruskal_wallis(groups) is None


def test_a_group_of_one_has_no_sd():
    assert summarise([None, 2]) == {"n": 1, "mean": 2, "sd": None}
    assert summarise([None]) == {"n": 0, "mean": None, "sd": None}
    assert kruskal_wallis([[1, 2], [2, 1]])["p"] == 1
