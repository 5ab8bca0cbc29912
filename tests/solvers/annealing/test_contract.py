"""What all three samplers promise."""

import unittest

import dimod
import dimod.testing
import networkx as nx
import numpy as np
import pytest
from spin_models import every_energy, random_model

from annealbench.formulations import InputError, Problem
from annealbench.solvers import AnnealingSampler, Job, PathIntegralSampler, TemperingSampler
from annealbench.solvers.annealing.adapters import (
    SimulatedAnnealing,
    SimulatedQuantumAnnealing,
    Tempering,
)

each_sampler = pytest.mark.parametrize(
    "sampler",
    [AnnealingSampler(), TemperingSampler(), PathIntegralSampler()],
    ids=lambda sampler: type(sampler).__name__,
)


@dimod.testing.load_sampler_bqm_tests(AnnealingSampler)
@dimod.testing.load_sampler_bqm_tests(TemperingSampler)
@dimod.testing.load_sampler_bqm_tests(PathIntegralSampler)
class TestDimodKit(unittest.TestCase):
    pass


@each_sampler
@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_it_finds_the_optimum_and_reports_true_energies(sampler, vartype):
    dimod.testing.assert_sampler_api(sampler)
    bqm = random_model(12, vartype=vartype) + 1000
    samples = sampler.sample(bqm, num_reads=70, num_sweeps=100, seed=0)
    assert len(samples) == 70 and not samples.info["timed_out"]
    assert samples.record.energy == pytest.approx(bqm.energies(samples), abs=1e-9)
    assert samples.first.energy == pytest.approx(every_energy(bqm).min(), abs=1e-9)


@each_sampler
def test_samples_depend_on_the_seed_and_not_on_threads_or_a_distant_limit(sampler):
    bqm = random_model(nx.random_regular_graph(3, 600, seed=0))

    def draw(**options):
        return sampler.sample(bqm, num_reads=150, num_sweeps=30, **options).record.sample

    first = draw(seed=5)
    assert np.array_equal(first, draw(seed=5, num_threads=3, time_limit=1000))
    assert not np.array_equal(first, draw(seed=6))
    assert len(np.unique(first, axis=0)) == 150


@each_sampler
@pytest.mark.parametrize("work", [{"num_reads": 10**8}, {"num_reads": 64, "num_sweeps": 10**6}])
def test_a_time_limit_cuts_work_short_and_still_gives_cold_reads(sampler, work):
    bqm = random_model(nx.random_regular_graph(3, 500, seed=0), largest=1)
    sampler.warm_up(bqm)
    samples = sampler.sample(bqm, time_limit=0.1, seed=0, **work)
    assert samples.info["timed_out"]
    assert samples.record.energy.max() < 0.8 * AnnealingSampler().sample(bqm, seed=0).first.energy


@each_sampler
@pytest.mark.parametrize(
    "options",
    [
        {"num_reads": 0},
        {"num_sweeps": -1},
        {"seed": -1},
        {"num_threads": 0},
        {"time_limit": 0},
        {"beta_range": (1, 2, 3)},
        {"beta_range": (-1, 2)},
        {"beta_range": (1, np.nan)},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(sampler, options):
    with pytest.raises(InputError, match=next(iter(options))):
        sampler.sample(random_model(3), **options)


@each_sampler
def test_a_misspelt_parameter_and_a_bias_that_is_no_number_are_refused(sampler):
    with pytest.raises(TypeError, match="num_read"):
        sampler.sample(random_model(3), num_read=5)
    for bias in (np.nan, np.inf):
        with pytest.raises(InputError, match="NaN or infinite"):
            sampler.sample_ising({2: 1, 3: 1}, {(0, 1): bias})


@pytest.mark.parametrize(
    "solver",
    [
        SimulatedAnnealing(),
        SimulatedAnnealing(fill_time=True),
        Tempering(),
        Tempering(fill_time=True),
        SimulatedQuantumAnnealing(),
    ],
    ids=repr,
)
def test_adapters_reach_the_optimum(solver):
    bqm = random_model(12, largest=5)
    limit = 0.2 if getattr(solver, "fill_time", False) else 60
    result = solver.solve(solver.prepare(Problem(bqm)), Job(time_limit=limit, threads=2))
    assert result.samples.first.energy == every_energy(bqm).min()
    assert not result.timed_out and not result.proven


def test_fill_time_refuses_to_override_requested_work():
    with pytest.raises(ValueError, match="fill_time"):
        SimulatedAnnealing(fill_time=True, num_reads=5)


@each_sampler
def test_timing_has_the_parts_that_neal_gives(sampler):
    from dwave.samplers import SimulatedAnnealingSampler

    bqm = random_model(5)
    ours, theirs = (s.sample(bqm).info["timing"] for s in (sampler, SimulatedAnnealingSampler()))
    assert ours.keys() == theirs.keys()
    assert all(isinstance(part, int) and part > 0 for part in ours.values())
