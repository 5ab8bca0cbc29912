"""D-Wave's multistart tabu search."""

import math
import time
from dataclasses import replace
from typing import Annotated, ClassVar

import dimod
from pydantic import AfterValidator, NonNegativeInt

from ..common.errors import Unsupported
from ..formulations.problem import Problem
from .base import WEIGHT_RANGES, Count, Job, Range, Result, Solver, within_limit
from .batches import sample_in_batches

MAX_VARIABLES = 5000
MOVES_PER_VARIABLE, MOST_MOVES = 20, 25_000


class Tabu(Solver):
    """A read is a fixed amount of work rather than of time, so that a seed repeats it."""

    libraries = ("dwave-samplers",)
    tunable: ClassVar[dict[str, Range]] = {
        "num_moves": Range(100, 6400),
        "tenure": Range(5, 40),
    } | WEIGHT_RANGES

    num_reads: Count = 100
    num_restarts: Annotated[NonNegativeInt, AfterValidator(within_limit)] = 0
    """Perturbed restarts within each read."""
    num_moves: Count | None = None
    """Moves of a read's first search; a restart makes a quarter as many. By default 20 for each
    variable, up to 25,000."""
    tenure: NonNegativeInt | None = None
    """Moves for which a flip stays forbidden. By default a quarter of the variables, up to 20."""

    def prepare(self, problem: Problem) -> dimod.BinaryQuadraticModel:
        import dwave.samplers  # noqa: F401

        if problem.model.num_variables > MAX_VARIABLES:
            raise Unsupported(f"tabu holds a dense matrix, of up to {MAX_VARIABLES:,} variables")
        return problem.model

    def solve(self, model: dimod.BinaryQuadraticModel, job: Job) -> Result:
        from dwave.samplers import TabuSampler

        if not model.num_variables:
            return Result(dimod.SampleSet.from_samples_bqm([{}] * self.num_reads, model))
        deadline = time.perf_counter() + job.time_limit
        tenure = None if self.tenure is None else min(self.tenure, model.num_variables - 1)
        size = model.num_variables
        moves = self.num_moves or min(MOVES_PER_VARIABLE * size, MOST_MOVES)
        read_s = 1e-5 + 1e-8 * size * (size + moves * (1 + self.num_restarts / 4))

        def draw(reads: int, seed: int) -> dimod.SampleSet:
            # The time-out is for each read. It must not cut one short while the call has time.
            milliseconds = 1000 * max(
                (deadline - time.perf_counter()) / reads, min(10 * read_s, 0.1)
            )
            return TabuSampler().sample(
                model,
                num_reads=reads,
                seed=seed,
                tenure=tenure,
                num_restarts=self.num_restarts,
                coefficient_z_first=moves,
                coefficient_z_restart=-(-moves // 4),
                lower_bound_z=0,  # the library's own minimum makes a small model's reads very long
                timeout=min(max(math.ceil(milliseconds), 1), 2**31 - 1),
            )

        result = sample_in_batches(draw, self.num_reads, job, read_s)
        return replace(result, timed_out=result.timed_out or time.perf_counter() >= deadline)
