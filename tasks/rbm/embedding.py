"""A restricted machine on a grid of Chimera cells, which all of D-Wave's graphs contain."""

from collections.abc import Hashable

import networkx as nx

from ...common.errors import NotEmbeddable

SHORE = 4


def bipartite(visible: int, hidden: int, hardware: nx.Graph) -> dict[Hashable, list[int]]:
    """Visible units run down the grid and hidden units across it, so each pair meets in one cell.

    The grid goes in the first place where none of its qubits and couplers is missing.
    """
    import dwave.graphs

    rows, columns = -(-hidden // SHORE), -(-visible // SHORE)
    grid = dwave.graphs.chimera_graph(rows, columns, SHORE, coordinates=True)
    chains = [[(r, v // SHORE, 0, v % SHORE) for r in range(rows)] for v in range(visible)]
    chains += [[(h // SHORE, c, 1, h % SHORE) for c in range(columns)] for h in range(hidden)]
    needed = list(grid.subgraph(qubit for chain in chains for qubit in chain).edges)
    family = hardware.graph["family"]
    for place in getattr(dwave.graphs, f"{family}_sublattice_mappings")(grid, hardware):
        if all(hardware.has_edge(place(p), place(q)) for p, q in needed):
            return {
                unit: [int(place(qubit)) for qubit in chain] for unit, chain in enumerate(chains)
            }
    raise NotEmbeddable(f"this {family} graph has no whole grid of {rows} × {columns} cells")
