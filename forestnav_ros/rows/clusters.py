"""Groups of things that are linked, or near each other."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from forestnav_ros.vision.pixels import Array


def graph_of(pairs: Array, count: int, weights: Array | None = None) -> csr_array:
    ends = pairs.reshape(-1, 2).astype(np.int32).T
    return csr_array((np.ones(ends.shape[1]) if weights is None else weights, tuple(ends)), (count, count))


def linked(pairs: Array, count: int) -> Array:
    """Each thing's group."""
    return np.asarray(connected_components(graph_of(pairs, count), directed=False)[1])


def dbscan(points: Array, reach: float) -> Array:
    """DBSCAN in which every point is a core point, so that the ends of a lone lane are not noise.

    scikit-learn's gives the same groups, but importing it takes longer than a whole plan.
    """
    return linked(KDTree(points).query_pairs(reach, output_type="ndarray"), len(points))
