import subprocess
import sys

import dimod
from command import ENVIRONMENT

import annealbench

FIRST_SOLVE = """
import sys, dimod
from annealbench.formulations import Problem
from annealbench.solvers.any_sampler import AnySampler
from annealbench.solvers.base import Job

class Idle:
    def sample(self, bqm): pass

solver = AnySampler(sampler=Idle())
prepared = solver.prepare(Problem(dimod.BQM("SPIN")))
before = set(sys.modules)
solver.solve(prepared, Job())
print(*set(sys.modules) - before, end="")
"""


def test_nothing_is_imported_on_the_clock():
    command = [sys.executable, "-c", FIRST_SOLVE]
    assert subprocess.check_output(command, env=ENVIRONMENT, text=True) == ""


def test_a_sampler_that_can_be_interrupted_keeps_its_reads_at_the_limit():
    solver = {"name": "dimod", "sampler": "dwave.samplers.SimulatedAnnealingSampler"}
    model = dimod.generators.ran_r(1, 30, seed=0)
    row = annealbench.solve(model, solver | {"num_reads": 50_000}, time_limit=0.2)
    assert row["timed_out"] and 0 < row["reads"] < 50_000
