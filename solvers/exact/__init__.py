"""Proven optima: by a task's own method, by enumeration or by tree decomposition."""

import time
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any, ClassVar

import dimod
import numpy as np

from ...common.errors import InputError, Unsupported
from ...formulations.formulation import FormulationName
from ...formulations.precision import FLOAT_RESOLUTION, biases_of, objective_step
from ...formulations.problem import OwnMethods, Problem
from ..base import Job, Result, Solver, is_tiny
from . import enumeration

_PATIENCE = 2
"""Estimates are rough, so a method is tried if it should take up to this many time limits."""
_TINY = 14
"""Up to this many variables, any method takes less time than loading a compiled one."""


class Exact(Solver):
    formulations: ClassVar[tuple[FormulationName, ...]] = ("native", "qubo", "equbo")
    libraries: ClassVar[tuple[str, ...]] = ("numba", "numpy")

    def keeps_time(self, problem: Problem) -> bool:
        return is_tiny(problem)

    def prepare(self, problem: Problem) -> Any:
        model = problem.model
        if isinstance(model, OwnMethods):
            with suppress(TimeoutError, Unsupported):
                model.exact(0)  # loads its data and compiles
            return model, True
        import_module(".elimination", __package__)
        if _TINY < len(model) <= enumeration.MOST_VARIABLES:
            enumeration.minimise(dimod.BQM(1, "BINARY"), deadline=0)
        biases = biases_of(model)
        if not np.isfinite(biases).all():
            raise InputError("the model has a bias that is NaN or infinite")
        step = problem.step or objective_step(biases)
        return model, np.abs(biases).sum() * FLOAT_RESOLUTION < step

    def solve(self, prepared: Any, job: Job) -> Result:
        model, sums_are_fine_enough = prepared
        try:
            if isinstance(model, OwnMethods):
                return Result(answers=model.exact(job.time_limit), proven=True)
            result = _minimise(model, job.time_limit)
            return result if sums_are_fine_enough else replace(result, proven=False)
        except TimeoutError:
            return Result(timed_out=True)


def _minimise(bqm: dimod.BinaryQuadraticModel, time_limit: float) -> Result:
    from . import elimination

    deadline, allowed = time.perf_counter() + time_limit, _PATIENCE * time_limit
    by_enumeration = enumeration.seconds(len(bqm)) if len(bqm) > _TINY else float("inf")
    plan = elimination.plan(bqm, min(allowed, by_enumeration), deadline)
    if plan is not None:
        bits, proven = elimination.minimise(bqm, plan.order, deadline), True
        facts = {"method": "tree decomposition", "width": plan.width}
    elif by_enumeration <= allowed:
        bits, proven = enumeration.minimise(bqm, deadline)
        facts = {"method": "enumeration"}
    else:
        raise Unsupported(
            f"{len(bqm):,} variables are too many to enumerate in {time_limit:g} s, "
            "and no tree decomposition was found that fits in time and memory"
        )
    values = bits if bqm.vartype is dimod.BINARY else 2 * bits - 1
    samples = dimod.SampleSet.from_samples_bqm((values[None], bqm.variables), bqm)
    return Result(samples, proven=proven, timed_out=not proven, facts=facts)
