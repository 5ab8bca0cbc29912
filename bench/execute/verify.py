"""From what a solver returned to a row, taking nothing on trust."""

from typing import NamedTuple

import dimod
import numpy as np

from ...formulations.evaluate import evaluate
from ...formulations.formulation import Formulation
from ...formulations.precision import FLOAT_RESOLUTION, magnitude
from ...formulations.problem import Problem, Samples
from ...solvers.base import Result
from ...tasks.base import Task
from ..store.columns import Row

KEPT_ANSWERS = 4
HISTOGRAM_LEVELS = 100


class InvalidSolverOutput(Exception):
    """The solver's output does not agree with the model."""


class Reads(NamedTuple):
    """Checked samples of the original model."""

    samples: Samples
    counts: np.ndarray
    kept: np.ndarray
    """False for a read that is discarded for its broken chains."""
    columns: Row
    details: Row


def check_reads(sampleset: dimod.SampleSet, problem: Problem, formulation: Formulation) -> Reads:
    model, samples = problem.model, Samples.of(sampleset)
    if absent := [v for v in model.variables if v not in sampleset.variables]:
        raise InvalidSolverOutput(f"the samples lack variable {absent[0]!r}")
    energy, valid = evaluate(model, samples)
    if isinstance(model, dimod.BinaryQuadraticModel) and not valid.all():
        raise InvalidSolverOutput(f"the samples hold values that are not {model.vartype.name}")
    claimed, counts = sampleset.record.energy, sampleset.record.num_occurrences
    error = np.abs(claimed - energy)
    if not (error <= 1e-9 * np.abs(energy)).all():
        worst = np.argmax(error)
        if not error[worst] <= 1e-6 * (magnitude(model) + abs(energy[worst])):
            raise InvalidSolverOutput(
                f"the solver reported energy {claimed[worst]:.12g} "
                f"for a sample whose energy is {energy[worst]:.12g}"
            )

    columns, kept = {}, np.ones(len(counts), dtype=bool)
    if valid.any():
        lowest = energy[valid].min()
        at_lowest = valid & (energy - lowest <= 1e-12 * np.abs(energy).max())
        columns = {"energy": lowest, "energy_reads": counts[at_lowest].sum()}
    if problem.broken:
        shares = problem.broken(samples)
        columns["chain_break_fraction"] = np.average(shares, weights=counts)
        columns["broken_reads"] = counts[shares > 0].sum()
        if formulation.chain_breaks == "discard":
            kept = shares == 0
    details = {"energy_histogram": histogram(energy, counts)}
    return Reads(problem.back(samples), counts, kept, columns, details)


def score_answers(
    task: Task, answers: np.ndarray, counts: np.ndarray, kept: np.ndarray, rounding: float
) -> tuple[Row, Row]:
    """The columns and details that the task's own scoring gives."""
    objective, feasible = task.score(answers)
    objective = np.asarray(objective, dtype=float)
    if objective.shape != counts.shape or np.isnan(objective).any():
        raise ValueError("the task's score() must give one number for each answer")
    feasible = kept & feasible
    cost = objective if task.sense == "min" else -objective
    order = np.lexsort((cost, ~feasible))
    best = order[0]
    # The share of the value is capped, so that integers always compare exactly.
    tolerance = max(rounding, min(FLOAT_RESOLUTION * abs(cost[best]), 0.25))
    columns = {
        "objective": objective[best],
        "feasible": bool(feasible[best]),
        "tolerance": tolerance,
        "reads": counts.sum(),
        "feasible_reads": counts[feasible].sum(),
        "best_reads": counts[feasible & (cost <= cost[best] + tolerance)].sum(),
        "mean_objective": objective @ counts / counts.sum(),
    }
    levels = order[np.abs(np.diff(cost[order], prepend=-np.inf)) > tolerance]
    details = {
        "answers": np.ascontiguousarray(
            answers[levels[: KEPT_ANSWERS if answers[0].size <= 500 else 1]]
        ),
        "objective_histogram": histogram(objective[feasible], counts[feasible]),
    }
    described = task.describe(answers[best])
    return described | columns | {"metrics": " ".join(described)}, details


def status_of(task: Task, result: Result, problem: Problem, feasible: bool) -> str:
    proven = result.proven and problem.exact
    if feasible:
        return "optimal" if proven else "feasible"
    if proven and _shows_infeasibility(task, result, problem):
        return "infeasible"
    return "timeout" if result.timed_out else "no_solution"


def _shows_infeasibility(task: Task, result: Result, problem: Problem) -> bool:
    """A solver that offers an answer does not claim that there is none, whatever the check says.

    Penalties are another matter: they make every state an answer, and the lowest one pays a
    penalty only if all do.
    """
    if not result.samples:
        return result.answers is None or not len(result.answers)
    samples = Samples.of(result.samples)
    if not evaluate(problem.model, samples)[1].all():
        return False
    if task.counts_violations:
        return True
    return (
        problem.source is not None and not evaluate(problem.source, problem.back(samples))[1].any()
    )


def histogram(values: np.ndarray, counts: np.ndarray) -> dict[str, np.ndarray]:
    """Distinct values and their counts. Past the limit, neighbours are merged into their mean."""
    levels, level_of = np.unique(values, return_inverse=True)
    if len(levels) <= HISTOGRAM_LEVELS:
        return {"values": levels, "counts": np.bincount(level_of, counts).astype(int)}
    group = level_of * HISTOGRAM_LEVELS // len(levels)
    totals = np.bincount(group, counts)
    return {"values": np.bincount(group, values * counts) / totals, "counts": totals.astype(int)}
