"""The ground state of Σ J·s_u·s_v, with random couplings J on a graph."""

from collections import defaultdict
from functools import cached_property
from random import Random
from typing import Self

import dimod
import numpy as np
from pydantic import PositiveFloat, model_validator

from ..common.errors import Unsupported
from .base import Reference, Scores
from .shared.graphs import Graph
from .shared.random_graphs import OnRandomGraph, Weights

MAX_PLANTED_SIZE = 100_000
"""Off a lattice, loops grow with the root of the size."""
MAX_DEAD_ENDS = 10_000


class SpinGlass(OnRandomGraph):
    """An answer holds each spin, −1 or +1."""

    objective_name = "energy"

    weights: Weights = "pm1"
    """`unit` is 1, `pm1` is ±1, `ran` is ±1…±precision, and `uniform` lies in (−1, 1)."""
    planted: bool = False
    """Make the couplings a sum of frustrated loops that share a hidden ground state."""
    loops: PositiveFloat = 0.25
    """Frustrated loops per spin. At most 10."""

    @model_validator(mode="after")
    def _can_plant(self) -> Self:
        if self.planted and self.changed("weights"):
            raise ValueError("weights has no bearing on a planted glass, whose loops set them")
        if self.changed("loops") and not (self.planted and self.loops <= 10):
            raise ValueError("loops needs planted=true, and is at most 10")
        if self.planted and (self.size or 0) > MAX_PLANTED_SIZE:
            raise ValueError(f"a planted glass has a size of at most {MAX_PLANTED_SIZE:,}")
        return self

    @cached_property
    def _glass(self) -> tuple[Graph, float | None]:
        """The couplings and, if planted, their ground energy."""
        random = np.random.default_rng(self.seed)
        graph = self.draw(random)
        if not self.planted:
            return graph, None
        return plant(graph, max(1, round(self.loops * len(graph.names))), random)

    def build(self) -> dimod.BinaryQuadraticModel:
        return self._glass[0].ising()

    def score(self, answers: np.ndarray) -> Scores:
        graph = self._glass[0]
        return Scores(graph.weights.sum() - 2 * graph.cut(answers))

    def reference(self) -> Reference | None:
        energy = self._glass[1]
        return None if energy is None else Reference(energy, "planted")


def plant(graph: Graph, loops: int, random: np.random.Generator) -> tuple[Graph, float]:
    """Frustrated loops (Hen et al., arXiv:1502.01663), and their ground energy.

    A loop of length L with one antiferromagnetic edge costs at least 2 − L, and equal spins reach
    that in every loop at once. A random gauge then hides that state.
    """
    neighbours: list[list[int]] = [[] for _ in graph.names]
    for u, v in zip(graph.u.tolist(), graph.v.tolist(), strict=True):
        neighbours[u].append(v)
        neighbours[v].append(u)
    walker = Random(int(random.integers(2**63)))  # far quicker than NumPy, one number at a time
    couplings: dict[tuple[int, int], int] = defaultdict(int)
    energy = 0
    for _ in range(loops):
        loop = _random_loop(neighbours, walker)
        frustrated = walker.randrange(len(loop))
        for k, (u, v) in enumerate(zip(loop, [*loop[1:], loop[0]], strict=True)):
            couplings[min(u, v), max(u, v)] += 1 if k == frustrated else -1
        energy += 2 - len(loop)
    starts, ends, weights = np.array([(*edge, j) for edge, j in couplings.items() if j]).T
    gauge = random.choice([-1.0, 1.0], len(graph.names))
    return Graph(graph.names, starts, ends, weights * gauge[starts] * gauge[ends]), float(energy)


def _random_loop(neighbours: list[list[int]], walker: Random) -> list[int]:
    """Walk without turning back until the path meets itself."""
    for _ in range(MAX_DEAD_ENDS):
        previous, node = -1, walker.randrange(len(neighbours))
        step_of: dict[int, int] = {}
        while node not in step_of and (near := neighbours[node]) not in ([], [previous]):
            step_of[node] = len(step_of)
            while (onward := walker.choice(near)) == previous:
                pass
            previous, node = node, onward
        if node in step_of:
            return list(step_of)[step_of[node] :]
    raise Unsupported("this graph has too few cycles to plant loops on; raise its degree")
