"""The solver `constrained_sa`: annealing on a constrained model as it stands, with no QUBO."""

import time
from typing import Any

from ...formulations.problem import Problem
from ..base import Count, Job, Result, Solver


class ConstrainedAnnealing(Solver):
    formulations = ("qcbo",)
    libraries = ("numba", "numpy", "scipy")

    num_reads: Count = 100
    num_sweeps: Count = 2000
    fill_time: bool = False
    """Choose reads and sweeps so as to use the whole time limit. Results then vary with speed."""

    def keeps_time(self, problem: Problem) -> bool:
        return True

    def prepare(self, problem: Problem) -> Any:
        from .sampler import Run
        from .statement import Statement

        statement = Statement(problem.model)
        Run(statement, 0, 0)  # compiles what this model needs; its analysis is not kept
        return statement

    def solve(self, statement: Any, job: Job) -> Result:
        from .sampler import Run

        started = time.perf_counter()
        run = Run(statement, started, started + job.time_limit, job.seed, job.threads)
        samples = run.fill() if self.fill_time else run.draw(self.num_reads, self.num_sweeps)
        info = samples.info
        return Result(
            samples,
            proven=info["optimal"],
            timed_out=info["timed_out"],
            trace=info["trace"],
            facts={"search": info["search"]},
        )
