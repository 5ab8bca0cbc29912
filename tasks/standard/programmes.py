"""The tasks' own methods that are integer programmes, solved by SciPy's copy of HiGHS."""

import time

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.csgraph import connected_components

from ..readers.libraries.problems import Items


def best_items(items: Items, time_limit: float) -> np.ndarray:
    limits = optimize.LinearConstraint(items.weights, ub=items.capacities)
    return _minimise(-items.profits, [limits], time_limit)[0]


def shortest_tour(distances: np.ndarray, time_limit: float) -> np.ndarray:
    """Give each city a successor, and forbid the short cycles that appear until none does."""
    deadline, size = time.perf_counter() + time_limit, len(distances)
    if size < 3:
        return np.arange(size)
    directed = not np.array_equal(distances, distances.T)
    u, v = np.nonzero(~np.eye(size, dtype=bool) if directed else ~np.tri(size, dtype=bool))
    out, into = (sparse.eye_array(size, format="csr")[:, end] for end in (u, v))
    degrees = [(out, 1, 1), (into, 1, 1)] if directed else [(out + into, 2, 2)]
    rows = [optimize.LinearConstraint(*degree) for degree in degrees]
    while True:
        used, proven = _minimise(distances[u, v], rows, deadline - time.perf_counter())
        if not proven:
            raise TimeoutError("no tour was proven to be the shortest in time")
        graph = sparse.csr_array((np.ones(size), (u[used > 0], v[used > 0])), (size, size))
        count, cycle = connected_components(graph, directed=False)
        if count == 1:
            return sparse.csgraph.depth_first_order(graph, 0, directed, return_predecessors=False)
        inside = (cycle[u] == cycle[v]) & (cycle[u] == np.arange(count)[:, None])
        rows.append(optimize.LinearConstraint(sparse.csr_array(inside), ub=np.bincount(cycle) - 1))


def _minimise(costs: np.ndarray, rows: list, time_limit: float) -> tuple[np.ndarray, bool]:
    """The best bits found, and whether they are proven optimal."""
    if time_limit > 0:
        options = {"time_limit": time_limit, "mip_rel_gap": 0}
        found = optimize.milp(
            costs, integrality=1, bounds=(0, 1), constraints=rows, options=options
        )
        if found.x is not None:
            return np.rint(found.x).astype(np.int8), found.success
    raise TimeoutError("no answer was found in time")
