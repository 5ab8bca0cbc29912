"""The sampler against enumeration, on models with each structure and on near-misses of them."""

from itertools import permutations

import dimod
import numpy as np
import pytest
from structured_models import STRUCTURES, judged, optimum, random_model, tour

from annealbench.solvers import ConstrainedSampler
from annealbench.solvers.constrained import sampler, searches

pytestmark = pytest.mark.slow  # each search has a kernel to compile


def checked_energy(cqm, samples):
    """The lowest feasible energy, after every column has been compared with the oracle's."""
    assert list(samples.variables) == list(cqm.variables)
    states = samples.record.sample.astype(float)
    assert (states >= [cqm.lower_bound(v) for v in cqm.variables]).all()
    assert (states <= [cqm.upper_bound(v) for v in cqm.variables]).all()
    energies, feasible, holds = judged(cqm, states)
    assert samples.record.energy == pytest.approx(energies)
    assert (samples.record.is_feasible == feasible).all()
    assert (samples.record.is_satisfied == holds).all()
    return energies[feasible].min(initial=np.inf)


@pytest.mark.parametrize("near_miss", [False, True])
@pytest.mark.parametrize("structure", STRUCTURES)
def test_it_reaches_the_optimum(structure, near_miss):
    for seed in range(20):
        cqm = random_model(structure, seed, near_miss)
        samples = ConstrainedSampler().sample_cqm(cqm, num_reads=8, num_sweeps=100, seed=seed)
        assert checked_energy(cqm, samples) == optimum(cqm), seed


@pytest.mark.parametrize(
    ("name", "structure"),
    [
        ("walk", "one_hot"),
        ("walk", "soft"),
        ("walk", "holdings"),
        ("walk", "general"),
        ("replicas", "definitions"),
        ("replicas", "magnitudes"),
        ("replicas", "one_hot"),
        ("focused", "clauses"),
        ("conflicts", "conflicts"),
        ("plateau", "conflicts"),
        ("permutation", "permutation"),
        ("kicks", "permutation"),
        ("walk", "colouring"),
    ],
)
def test_each_search_reaches_the_optimum_alone(name, structure, monkeypatch):
    def only_this(model):
        found = searches.searches_for(model)
        return [search for search in found if search.name == name] or found

    monkeypatch.setattr(sampler, "searches_for", only_this)
    (build,), used = [s for s in STRUCTURES if s.__name__ == structure], 0
    for seed in range(16):
        cqm = random_model(build, seed)
        samples = ConstrainedSampler().sample_cqm(cqm, num_reads=8, num_sweeps=100, seed=seed)
        assert checked_energy(cqm, samples) == optimum(cqm), seed
        used += samples.info["search"] == name
    assert used >= 3


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("fixed_start", [False, True])
@pytest.mark.parametrize("extra", [[], [(17, -40)], [(8, 31, -40)], [(8, 16, -40)]])
def test_tours_and_what_is_nearly_one(symmetric, fixed_start, extra):
    distances = np.random.default_rng(3).integers(1, 50, (7, 7))
    cqm = tour(distances + distances.T * symmetric, 1, fixed_start, extra)
    orders = [order for order in permutations(range(7)) if not (fixed_start and order[0])]
    states = np.eye(7)[orders].reshape(len(orders), -1)[:, list(cqm.variables)]
    samples = ConstrainedSampler().sample_cqm(cqm, num_reads=8, num_sweeps=200, seed=0)
    assert (samples.info["search"] == "tour") == (not extra)
    assert checked_energy(cqm, samples) == judged(cqm, states)[0].min()


def test_it_solves_a_hundred_knapsacks():
    states = (np.arange(2**15)[:, None] >> np.arange(15)) & 1
    for seed in range(100):
        profits, weights = np.random.default_rng(seed).integers(1, 100, (2, 15))
        cqm = dimod.generators.knapsack(profits, weights, weights.sum() // 2)
        best = (states @ profits)[states @ weights <= weights.sum() // 2].max()
        first = ConstrainedSampler().sample_cqm(cqm, 30, seed=seed, target=-best).first
        assert (first.is_feasible, first.energy) == (True, -best)


@pytest.mark.parametrize(
    ("file", "colours"),
    [
        ("maps/canada.csv", 3),
        ("maps/usa.csv", 4),
        ("maps/india.csv", 4),
        ("dimacs/le450_5a.col", 5),
    ],
)
def test_it_colours_published_graphs(public_data, file, colours):
    lines = (public_data / file).read_text().splitlines()
    edges = [line.split(",") for line in lines[1:] if not line.endswith(",")]
    if file.endswith(".col"):
        edges = [line.split()[1:] for line in lines if line.startswith("e")]
    cqm = dimod.CQM()
    for region in sorted({region for edge in edges for region in edge}):
        cqm.add_discrete([(region, colour) for colour in range(colours)])
    for u, v in edges:
        for colour in range(colours):
            cqm.add_constraint_from_iterable([((u, colour), 1), ((v, colour), 1)], "<=", 1)
    samples = ConstrainedSampler().sample_cqm(cqm, 60, seed=0)
    assert samples.info["optimal"]
    assert cqm.check_feasible(samples.first.sample)
