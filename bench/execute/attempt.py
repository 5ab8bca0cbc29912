"""One cell from start to end: formulate, prepare, solve, verify."""

import errno
import resource
import time
import traceback
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

import dimod
import numpy as np

from ...common.errors import InputError, NotEmbeddable, Unsupported, explain
from ...formulations.precision import objective_tolerance
from ...formulations.problem import Model, Problem, Samples
from ...solvers.base import Account, Job, Portfolio, Result
from ...tasks.base import IterativeTask
from ..plan.cell import Cell
from ..plan.options import Options
from ..store.columns import Row, is_late, is_reserved, is_total
from .models import ModelCache
from .portfolio import cell_for, run_steps
from .verify import InvalidSolverOutput, check_reads, score_answers, status_of

Announce = Callable[[str, float, Row], None]
"""Told each stage's name and allowance in seconds as it begins, and the row so far."""

STATUS_OF_ERROR = {
    Unsupported: "skipped",
    NotEmbeddable: "not_embeddable",
    MemoryError: "out_of_memory",
    TimeoutError: "timeout",
}
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
EXPLAINED = (InvalidSolverOutput, InputError)


def failure(error: Exception) -> Row:
    """The columns of an attempt that ended in this exception."""
    status = next((s for kind, s in STATUS_OF_ERROR.items() if isinstance(error, kind)), "error")
    message = (
        explain(error) if status == "error" and not isinstance(error, EXPLAINED) else str(error)
    )
    return {
        "status": status,
        "feasible": False,
        "timed_out": status == "timeout",
        "message": message.strip()[:2000] or type(error).__name__,
    }


@dataclass
class Attempt:
    cell: Cell
    models: ModelCache
    options: Options
    store: Path | None = None
    announce: Announce = lambda stage, seconds, row: None
    row: Row = field(default_factory=dict)
    details: Row = field(default_factory=dict)
    time_left: Callable[[], float] | None = None
    """Asked just before each solve, where other work shares the time limit."""
    _stage: str = ""
    _solver_s: float = 0.0

    def recorded(self) -> tuple[Row, Row]:
        """Run, and turn whatever goes wrong into a status."""
        try:
            self.run()
        except Exception as error:
            if getattr(error, "errno", None) in DISK_FULL:
                raise  # no fault of this cell, which must stay undone
            self.row |= failure(error) | {"stage": self._stage}
            if self.row["status"] == "error" and not isinstance(error, EXPLAINED):
                self.details["traceback"] = traceback.format_exc()
        return self.row, self.details

    def run_until_limit(self) -> None:
        """Run, and take the time limit for an outcome rather than an error."""
        try:
            self.run()
        except TimeoutError as error:
            self.row |= failure(error)

    def run(self) -> None:
        if isinstance(solver := self.cell.solver.plugin, Portfolio):
            self._begin("formulate")
            return run_steps(self, solver.steps(self.models.task.model))
        problem = self.formulate()
        task = self.models.task
        if isinstance(task, IterativeTask) and self.cell.formulation.name != "native":
            result = self._iterate(task, problem)
        else:
            result = self._solve(problem, self.job())
        self._begin("verify")
        started = time.perf_counter()
        self._verify(result, problem)
        self.row["decode_s"] = time.perf_counter() - started
        if self.cell.formulation.name != "native":
            self._add("wall_s", task.presolve_seconds())

    def formulate(self) -> Problem:
        self._begin("formulate")
        if device := self.cell.solver.plugin.device_name():
            self.row["device"] = device
        self.row["sense"] = self.models.task.sense
        problem = self.models.problem(self.cell.formulation, self._hardware())
        self.row |= problem.facts
        return problem

    def job(self, call: int = 0) -> Job:
        limits, account = self.cell.limits, None
        if self.store:
            key = f"{self.cell.identity}-{call}"
            account = Account(self.store / "cloud", key, self.options.budget.model_dump())
        seed = (self.cell.solver_seed + 7919 * call) % 2**31
        return Job(seed, limits.time_limit, limits.threads, account=account)

    def sampler(self) -> Callable[..., Samples]:
        """What an iterative task calls. Its solves share one time limit, and their times add up."""
        calls = count()

        def sample(model: Model, *, boltzmann: bool = False) -> Samples:
            if isinstance(solver := self.cell.solver.plugin, Portfolio):
                self.cell = cell_for(self.cell, solver.steps(model)[0], self.cell.limits.time_limit)
            formulation = self.cell.formulation
            remaining = self.cell.limits.time_limit - self._solver_s
            if remaining <= 0:
                raise TimeoutError(f"the time limit came after {self.row['calls']} solver calls")
            problem = self.models.formulate(model, formulation, self._hardware(), {})
            call = next(calls)
            result = self._solve(
                problem, replace(self.job(call), time_limit=remaining, boltzmann=boltzmann)
            )
            self._begin("iterate")
            self.row["calls"] = call + 1
            if not result.samples:
                raise TimeoutError("the solver returned no sample")
            reads = check_reads(result.samples, problem, formulation)
            values = np.repeat(reads.samples.values, reads.counts * reads.kept, axis=0)
            return Samples(values, reads.samples.variables)

        return sample

    def _iterate(self, task: IterativeTask, typical: Problem) -> Result:
        return Result(answers=task.iterate(self.sampler(), self.cell.solver_seed))

    def _hardware(self) -> Any:
        return self.cell.solver.plugin.hardware() if self.cell.formulation.name == "equbo" else None

    def _begin(self, stage: str, seconds: float | None = None) -> None:
        self._stage = stage
        self.announce(stage, seconds or self.options.setup_limit, self.row)

    def _add(self, column: str, seconds: float) -> None:
        self.row[column] = self.row.get(column, 0.0) + seconds

    def _solve(self, problem: Problem, job: Job) -> Result:
        prepared = self._prepare(problem)
        if self.time_left:
            job = replace(job, time_limit=self.time_left())
        return self._timed(prepared, problem, job)

    def _prepare(self, problem: Problem) -> Any:
        self._begin("prepare")
        if isinstance(problem.model, Model):  # a copy, since the solver may change it
            problem = replace(problem, model=deepcopy(problem.model))
        started = time.perf_counter()
        prepared = self.cell.solver.plugin.prepare(problem)
        self._add("prepare_s", time.perf_counter() - started)
        return prepared

    def _timed(self, prepared: Any, problem: Problem, job: Job) -> Result:
        solver = self.cell.solver.plugin
        self._begin("solve", job.time_limit + solver.grace_s)
        cpu_before, preempted_before = _usage()
        started = time.perf_counter()
        try:
            result = _resolved(solver.solve(prepared, job))
        except Exception as error:
            self._keep_facts(getattr(error, "facts", {}), problem)  # what was bought until then
            raise
        wall = time.perf_counter() - started
        cpu_after, preempted_after = _usage()

        cpu = cpu_after - cpu_before
        seconds = wall if result.device_s is None else result.device_s
        # The limit counts an emulator's own work, but not a cloud solver's queue.
        self._solver_s += wall if solver.timing == "modelled" else seconds
        self._add("cpu_s", cpu)
        self._add("wall_s", seconds)
        if result.device_s is not None:
            self._add("host_s", wall)
        waited = preempted_after > preempted_before and wall > 1.25 * cpu + 0.005
        late = result.device_s is None and is_late(wall, job.time_limit)
        self.row["timed_out"] = result.timed_out or late or self.row.get("timed_out", False)
        self.row["contended"] = waited and result.device_s is None
        self._keep_facts(result.facts, problem)
        return result

    def _keep_facts(self, facts: Row, problem: Problem) -> None:
        """A solver's own columns. Over many calls, totals add up and others keep the first."""
        for name, value in facts.items():
            if is_reserved(name) or name in problem.facts:
                name = f"reported_{name}"
            if self.row.get(name) is None:
                self.row[name] = value
            elif is_total(name) and value is not None:
                self.row[name] = self.row[name] + value

    def _verify(self, result: Result, problem: Problem) -> None:
        task, sign = self.models.task, 1 if self.row["sense"] == "min" else -1
        if result.bound is not None:
            self.row["bound"] = sign * result.bound
        if result.trace:
            self.details["trace"] = [(seconds, sign * energy) for seconds, energy in result.trace]

        scored: tuple[Row, Row] = {"feasible": False, "reads": 0}, {}
        if result.samples:
            reads = check_reads(result.samples, problem, self.cell.formulation)
            self.row |= reads.columns
            self.details |= reads.details
            answers = task.decode(reads.samples)
            tolerance = objective_tolerance(task.model, reads.samples)
            scored = score_answers(task, answers, reads.counts, reads.kept, tolerance)
        elif result.answers is not None and len(result.answers):
            ones = np.ones(len(result.answers), dtype=int)
            scored = score_answers(task, np.asarray(result.answers), ones, ones > 0, 0.0)
        # The task's own measures, such as an accuracy, outrank a solver's facts of the same name.
        self.row |= {k: v for k, v in scored[0].items() if not (is_reserved(k) and k in self.row)}
        self.details |= scored[1]
        self.row["status"] = status_of(task, result, problem, self.row["feasible"])


def _resolved(returned: Any) -> Result:
    result = Result(returned) if isinstance(returned, dimod.SampleSet) else returned
    if not isinstance(result, Result):
        raise TypeError(f"solve() must return a SampleSet or a Result, not {type(result).__name__}")
    if result.samples is not None:
        result.samples.resolve()  # a lazy sample set does its work only now
    return result


def _usage() -> tuple[float, int]:
    """CPU seconds, finished children included, and how often this process was pre-empted."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = time.process_time() + children.ru_utime + children.ru_stime
    return cpu, resource.getrusage(resource.RUSAGE_SELF).ru_nivcsw
