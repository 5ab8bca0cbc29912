"""What every local adapter promises."""

import dimod
import numpy as np
import pytest
from small_models import ground_states

import annealbench as ab
from annealbench.bench.direct import sampler

GLASS = dimod.generators.ran_r(3, 16, seed=4)


def success_rate(model):
    reads = sampler({"name": "neal", "num_reads": 400, "num_sweeps": 30})(model)
    rate = np.isclose(model.energies(reads), ground_states(model)[0]).mean()
    assert rate > 0
    return rate


def test_neal_is_blind_to_scale_and_to_rounding_residues():
    residue = GLASS + dimod.BQM({}, {(0, "extra"): 1e-12}, 0, "SPIN")
    rates = [success_rate(model) for model in (GLASS * 1e-3, GLASS * 1e3, residue)]
    assert rates == pytest.approx([success_rate(GLASS)] * 3, abs=0.12)


def test_neal_stops_at_the_limit_with_the_reads_so_far():
    row = ab.solve(GLASS, {"name": "neal", "num_reads": 10**8}, time_limit=0.2)
    assert (row["status"], row["timed_out"]) == ("feasible", True)
    assert 0 < row["reads"] < 10**8


def test_neal_can_sample_the_boltzmann_law():
    model = dimod.BQM({"a": -1, "b": -1}, {"ab": 2}, 0, "BINARY")
    reads = sampler({"name": "neal", "num_reads": 4000, "num_sweeps": 20})(model, boltzmann=True)
    shares = np.bincount(reads.take("ab") @ [1, 2]) / 4000
    assert shares == pytest.approx([0.1345, 0.3655, 0.3655, 0.1345], abs=0.025)


def test_guesses_are_uniform():
    reads = sampler({"name": "random", "num_reads": 4000})(GLASS)
    assert np.abs(reads.values.mean(axis=0)).max() < 0.06
