"""Reduce a QUBO, solve its parts, and put their answers and bounds together."""

import math
import time
from dataclasses import replace
from itertools import groupby

import dimod
import numpy as np

from ...common.errors import Unsupported
from ..base import Job, Result
from . import enumeration, methods
from .outcome import Outcome
from .reduction import Reduction
from .resolution import Resolution


def warm_up(bqm: dimod.BinaryQuadraticModel, method: str, branching_s: float) -> None:
    """Compile, or load from the cache, only the kernels that this model may need."""
    sizes, branching = [len(bqm)], method == "branch_and_bound"
    if method == "auto" and len(bqm) > methods.ENUMERABLE:
        parts = Reduction(bqm).parts
        sizes = [len(part) for part in parts]
        branching = any(
            _may_branch(part, branching_s) and not methods.quick(part) for part in parts
        )
    enumerable = any(methods.TINY < size <= enumeration.MOST_VARIABLES for size in sizes)
    if method == "enumeration" or (method == "auto" and enumerable):
        enumeration.minimise(dimod.BQM(1, "BINARY"), deadline=0)
    if branching:
        from .semidefinite.search import warm_up

        warm_up()


def minimise(
    bqm: dimod.BinaryQuadraticModel, step: float, method: str, branching_s: float, job: Job
) -> Result:
    """`step` is the least difference between energies that a proof must see."""
    started = time.perf_counter()
    deadline = started + job.time_limit
    if method != "branch_and_bound" and (method != "auto" or len(bqm) <= methods.ENUMERABLE):
        return _result(bqm, _exhaustive(bqm, method, deadline).run(deadline))

    resolution = Resolution.of(bqm, step)
    if method == "branch_and_bound":
        outcome = _by_bounds_alone(
            bqm, resolution.margin(1), min(deadline, started + branching_s), job
        )
    elif resolution.tolerance < step or not (
        sure := methods.cheapest(bqm, job.time_limit, deadline)
    ):
        outcome = _by_parts(Reduction(bqm), resolution, deadline, branching_s, job)
    else:  # the reductions would round too much
        return _result(bqm, sure.run(deadline))

    result = _result(bqm, outcome)
    energy = float(result.samples.record.energy[0])  # type: ignore[union-attr]
    history = [(clock - started, best, bound) for clock, best, bound in outcome.history]
    return replace(
        result,
        proven=outcome.finished and resolution.tolerance < step,
        bound=resolution.bound(energy, outcome.gap) if math.isfinite(outcome.gap) else None,
        trace=_changes([(seconds, energy + best) for seconds, best, _ in history]),
        bound_trace=_changes([(at, resolution.bound(energy, -bound)) for at, _, bound in history]),
    )


def _changes(trace: list[tuple[float, float]]) -> list[tuple[float, float]]:
    return [next(same) for _, same in groupby(trace, key=lambda entry: entry[1])]


def _exhaustive(
    bqm: dimod.BinaryQuadraticModel, method: str, deadline: float
) -> methods.Exhaustive:
    if method == "enumeration":
        found = methods.by_enumeration(bqm, math.inf)
        reason = f"enumeration takes at most {enumeration.MOST_VARIABLES} variables"
    else:
        seconds = methods.allowed(deadline)
        found = (
            methods.quick(bqm)
            if method == "auto"
            else methods.by_elimination(bqm, seconds, deadline)
        )
        reason = "no tree decomposition was found that fits in time and memory"
    if found is None:
        raise Unsupported(reason)
    return found


def _by_bounds_alone(
    bqm: dimod.BinaryQuadraticModel, margin: float, deadline: float, job: Job
) -> Outcome:
    from .semidefinite.search import Search

    if len(bqm) > methods.LARGEST:
        raise Unsupported(f"branch and bound takes at most {methods.LARGEST:,} variables")
    search = Search(bqm, margin, job.seed)
    search.run(deadline, job.threads)
    return search.outcome()


def _by_parts(
    reduction: Reduction, resolution: Resolution, deadline: float, branching_s: float, job: Job
) -> Outcome:
    parts = reduction.parts
    plans = [_plan(part, deadline, branching_s) for part in parts]
    searches = plans.count(None)
    margin = resolution.margin(max(searches, 1))
    outcomes = {index: plan.run(deadline) for index, plan in enumerate(plans) if plan}
    for index in (index for index, plan in enumerate(plans) if not plan):
        now = time.perf_counter()
        own_deadline = now + (deadline - now) / (len(parts) - len(outcomes))
        outcomes[index] = methods.minimise(
            parts[index], margin, own_deadline, branching_s / searches, job
        )

    spins = reduction.restore([outcomes[index].spins for index in range(len(parts))])
    *earlier, last = outcomes.values() or [Outcome(spins, True, {"method": "reduction"})]
    gap = sum(outcome.gap for outcome in earlier)
    return Outcome(
        spins,
        all(outcome.finished for outcome in outcomes.values()),
        last.facts | {"reduced_variables": sum(map(len, parts))},
        gap + last.gap,
        # Until the last part is begun, there is no answer to the whole.
        [(clock, best, bound - gap) for clock, best, bound in last.history if gap < math.inf],
    )


def _may_branch(part: dimod.BinaryQuadraticModel, branching_s: float) -> bool:
    return len(part) <= methods.LARGEST and branching_s > 0


def _plan(
    part: dimod.BinaryQuadraticModel, deadline: float, branching_s: float
) -> methods.Exhaustive | None:
    """None leaves the part to branch and bound."""
    if _may_branch(part, branching_s):
        return methods.quick(part)
    if plan := methods.cheapest(part, methods.allowed(deadline), deadline):
        return plan
    raise Unsupported(
        f"{len(part):,} connected variables are too many to enumerate or for branch and bound, "
        "and no tree decomposition was found that fits in time and memory"
    )


def _result(bqm: dimod.BinaryQuadraticModel, outcome: Outcome) -> Result:
    spins = outcome.spins.astype(np.int8)
    values = spins if bqm.vartype is dimod.SPIN else (spins + 1) // 2
    samples = dimod.SampleSet.from_samples_bqm((values[None], bqm.variables), bqm)
    return Result(
        samples, proven=outcome.finished, timed_out=not outcome.finished, facts=outcome.facts
    )
