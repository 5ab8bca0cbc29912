"""D-Wave's simulated annealer."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import dimod

from ..formulations.problem import Problem
from .annealing.parameters import CoolingSolver
from .base import Count, Job, Result
from .batches import sample_in_batches

_MOST_BETAS = 10**7


class Neal(CoolingSolver):
    libraries = ("dwave-samplers",)

    num_reads: Count = 500
    num_sweeps: Count = 1000
    beta_schedule_type: Literal["geometric", "linear"] = "geometric"

    def keeps_time(self, problem: Problem) -> bool:
        """It hears of Ctrl-C only between batches, so all of them must take but a moment."""
        return self.num_reads * (self.num_sweeps + 100) * _sweep_seconds(problem.model) < 2

    def prepare(self, problem: Problem) -> dimod.BinaryQuadraticModel:
        import neal  # noqa: F401

        return problem.model

    def solve(self, model: dimod.BinaryQuadraticModel, job: Job) -> Result:
        from neal import SimulatedAnnealingSampler

        if not model.num_variables:  # which neal cannot take
            return Result(dimod.SampleSet.from_samples_bqm([{}] * self.num_reads, model))
        deadline = time.perf_counter() + job.time_limit
        options = self.model_dump(exclude={"num_reads", "num_sweeps", "beta_scale"})
        if job.boltzmann:
            options |= {
                "beta_range": (1, 1),
                "proposal_acceptance_criteria": "Gibbs",
                "randomize_order": True,
            }
        elif self.beta_range is None:
            options["beta_range"] = [self.beta_scale * beta for beta in _default_beta_range(model)]

        def anneal(sweeps: int, reads: int = 1, seed: int = job.seed) -> dimod.SampleSet:
            per_beta = -(-sweeps // _MOST_BETAS)
            return SimulatedAnnealingSampler().sample(
                model,
                num_reads=reads,
                num_sweeps=sweeps - sweeps % per_beta,
                num_sweeps_per_beta=per_beta,
                seed=seed,
                interrupt_function=lambda: time.perf_counter() > deadline,
                **options,
            )

        sweeps, trial = self._sweeps_that_fit(anneal, model, deadline)
        if trial is not None and not sweeps:
            return Result(trial, timed_out=True)
        rest = replace(job, time_limit=deadline - time.perf_counter())
        read_s = (sweeps + 100) * _sweep_seconds(model)
        result = sample_in_batches(partial(anneal, sweeps), self.num_reads, rest, read_s)
        return replace(result, timed_out=result.reads < self.num_reads or sweeps < self.num_sweeps)

    def _sweeps_that_fit(
        self, anneal: Callable[[int], dimod.SampleSet], model: dimod.BQM, deadline: float
    ) -> tuple[int, dimod.SampleSet | None]:
        """neal cannot stop within a read, so one that might not fit is first timed in short.

        Returns the sweeps and the last trial. No sweeps fit if that trial cannot be bettered.
        """
        sweeps = max(1, int((deadline - time.perf_counter()) / _sweep_seconds(model)))
        if sweeps >= self.num_sweeps:
            return self.num_sweeps, None
        sweeps = -(-sweeps // 10)
        while True:
            began = time.perf_counter()
            trial, ended = anneal(sweeps), time.perf_counter()
            fitting = int(0.9 * sweeps * (deadline - ended) / (ended - began))
            if fitting >= self.num_sweeps or fitting < 10 * sweeps:
                return min(fitting, self.num_sweeps) if fitting > sweeps else 0, trial
            sweeps = fitting // 5  # a longer trial tells the sweeps from the fixed costs


def _sweep_seconds(model: dimod.BinaryQuadraticModel) -> float:
    """More than a sweep takes."""
    return 3e-8 * (1 + model.num_variables + model.num_interactions)


def _default_beta_range(model: dimod.BinaryQuadraticModel) -> tuple[float, float]:
    """neal's own rule, applied once, and blind to the rounding residues that would mislead it."""
    from dwave.samplers.sa.sampler import default_beta_range

    fields, (rows, columns, couplings), _ = model.spin.to_numpy_vectors()
    largest = max(abs(fields).max(initial=0), abs(couplings).max(initial=0))
    if not largest:
        return 1.0, 1.0
    for biases in (fields, couplings):
        biases[abs(biases) < 1e-10 * largest] = 0
    cleaned = dimod.BQM.from_numpy_vectors(fields, (rows, columns, couplings), 0, dimod.SPIN)
    return default_beta_range(cleaned)
