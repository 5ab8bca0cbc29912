"""The router of large graphs against minorminer, on Pegasus 16 and one core."""

import math

import minorminer
import networkx as nx
from measuring import print_table, timed

from annealbench.formulations import hardware_graph, to_qubo
from annealbench.formulations.embedding import interaction_graph
from annealbench.formulations.routing import route, routed_chains
from annealbench.tasks.bnn import BNN

CHIP = hardware_graph("pegasus")


def figures(seconds, chains):
    lengths = [len(chain) for chain in chains.values()]
    return f"{seconds:.1f} s, {sum(lengths):,} qubits, {max(lengths)}" if chains else "none found"


def compare(name, graph, with_peer=True):
    ours, peer = figures(*timed(route, graph, CHIP, 0, bool)), "not run"
    if with_peer:
        options = {"random_seed": 0, "tries": 3, "chainlength_patience": 3}
        peer = figures(*timed(minorminer.find_embedding, graph, CHIP, **options))
    return name, ours, peer


def main():
    routed_chains(nx.complete_graph(9), CHIP, math.inf)  # compiles, and tabulates the distances
    task = BNN(features=7, samples="all")
    network = interaction_graph(to_qubo(task.model, None, task.penalty()).model)
    rows = [
        compare("7-3-1 on all of Adult", network),
        compare("Cubic, 600 nodes", nx.random_regular_graph(3, 600, 1)),
        compare("Cubic, 1,000 nodes", nx.random_regular_graph(3, 1000, 1), with_peer=False),
    ]
    print("Each entry gives the CPU time, the qubits used and the longest chain.\n")
    print_table(["Graph", "Router", "minorminer"], rows)


if __name__ == "__main__":
    main()
