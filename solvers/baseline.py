"""The method that a practitioner would use, as each task defines it."""

import inspect
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..formulations.problem import OwnMethods, Problem
from .base import Job, Result, Solver


class Baseline(Solver):
    formulations = ("native",)
    own_method = "baseline"

    def prepare(self, problem: Problem) -> OwnMethods:
        if _takes_limit(problem.model.baseline):
            with suppress(TimeoutError):
                problem.model.baseline(0, time_limit=0)  # loads its libraries and data
        return problem.model

    def solve(self, methods: OwnMethods, job: Job) -> Result:
        limit = {"time_limit": job.time_limit} if _takes_limit(methods.baseline) else {}
        deadline, answers = time.perf_counter() + job.time_limit, None
        with suppress(TimeoutError):
            answers = methods.baseline(job.seed, **limit)
        late = answers is None or time.perf_counter() >= deadline
        return Result(answers=answers, timed_out=late, facts={"method": methods.baseline_name})


def _takes_limit(method: Callable[..., Any]) -> bool:
    return "time_limit" in inspect.signature(method).parameters
