"""The graphs of D-Wave's machines."""

from functools import cache

import networkx as nx

from ..common.errors import InputError
from .formulation import MAX_TOPOLOGY_SIZE, Topology

FULL_SIZE = {"pegasus": 16, "zephyr": 12, "chimera": 16}


def hardware_graph(topology: Topology, size: int | None = None) -> nx.Graph:
    """The defect-free graph, shared between callers and so frozen."""
    if size is not None and not 1 <= size <= MAX_TOPOLOGY_SIZE:
        raise InputError(f"a {topology} graph has a size of 1 to {MAX_TOPOLOGY_SIZE}, not {size}")
    return _graph(topology, size or FULL_SIZE[topology])


@cache
def _graph(topology: Topology, size: int) -> nx.Graph:
    import dwave.graphs

    return nx.freeze(getattr(dwave.graphs, f"{topology}_graph")(size))
