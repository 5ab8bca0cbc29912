import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spin_models import every_energy, random_model

from annealbench.solvers.exact.reduction import Reduction


def lowest_state(part):
    numbers = np.arange(2 ** len(part))[:, None] >> np.arange(len(part))
    states = (2 * (numbers & 1) - 1).astype(np.int8)
    energies = part.energies((states, part.variables))
    return states[energies.argmin()], energies.min()


@given(
    size=st.integers(1, 11),
    density=st.floats(0.2, 0.8),
    seed=st.integers(0, 999),
    largest=st.sampled_from([1, 3, None]),
    vartype=st.sampled_from(["SPIN", "BINARY"]),
    fields=st.sampled_from([0, 1, 3]),
    scale=st.sampled_from([1, 1e-12, 1e25]),
)
def test_the_optimum_survives(size, density, seed, largest, vartype, fields, scale):
    bqm = random_model(nx.gnp_random_graph(size, density, seed), seed, largest, vartype)
    bqm.add_linear_from((v, (fields - 1) * bias) for v, bias in [*bqm.linear.items()])
    bqm.relabel_variables({v: f"x{size - v}" for v in range(size)})
    bqm.scale(scale)
    reduction = Reduction(bqm)
    solved = [lowest_state(part) for part in reduction.parts]
    spins = reduction.restore([state for state, _ in solved])
    values = spins if vartype == "SPIN" else (spins + 1) // 2
    optimum = pytest.approx(every_energy(bqm).min(), abs=1e-12 * scale)
    assert bqm.energy((values, bqm.variables)) == optimum
    assert reduction.offset + sum(energy for _, energy in solved) == optimum


def test_a_ladder_vanishes_and_cliques_come_apart():
    graph = nx.disjoint_union_all([nx.ladder_graph(50), nx.complete_graph(9), nx.complete_graph(7)])
    bqm = random_model(graph)
    bqm.add_linear_from((v, -bias) for v, bias in [*bqm.linear.items()])
    bqm.add_quadratic_from(
        (u, v, 1 - bias) for (u, v), bias in [*bqm.quadratic.items()] if u >= 100
    )
    assert [len(part) for part in Reduction(bqm).parts] == [7, 9]


def test_roof_duality_solves_a_ferromagnet_in_fields():
    bqm = random_model(40)
    bqm.add_quadratic_from((u, v, -1 - bias) for (u, v), bias in [*bqm.quadratic.items()])
    assert Reduction(bqm).parts == []
