"""Uniform guessing: the baseline that every solver must beat."""

import time

import dimod
import numpy as np

from ..common.errors import Unsupported
from ..formulations.problem import Problem
from .base import Count, Job, Result, Solver

_VALUES_AT_ONCE = 10**6
MAX_VALUES = 10**9


class Random(Solver):
    num_reads: Count = 500

    def reads_at_once(self, problem: Problem) -> int:
        return 64

    def keeps_time(self, problem: Problem) -> bool:
        return True

    def prepare(self, problem: Problem) -> dimod.BinaryQuadraticModel:
        if self.num_reads * len(problem.model) > MAX_VALUES:
            raise Unsupported(f"reads × variables is over the limit of {MAX_VALUES:,}")
        return problem.model

    def solve(self, model: dimod.BinaryQuadraticModel, job: Job) -> Result:
        deadline = time.perf_counter() + job.time_limit
        values = np.array(sorted(model.vartype.value), dtype=np.int8)
        random, left = np.random.default_rng(job.seed), self.num_reads
        batches: list[tuple[np.ndarray, np.ndarray]] = []
        at_once = 1 + _VALUES_AT_ONCE // (1 + len(model) + model.num_interactions // 10)
        while left and not (batches and time.perf_counter() > deadline):
            guesses = random.choice(values, (min(left, at_once), len(model)))
            batches.append((guesses, model.energies((guesses, model.variables))))
            left -= len(guesses)
        guesses, energies = map(np.concatenate, zip(*batches, strict=True))
        samples = dimod.SampleSet.from_samples(
            (guesses, model.variables), model.vartype, energies, sort_labels=False
        )
        return Result(samples, timed_out=left > 0)
