"""One cell from start to end: formulate, prepare, solve, verify."""

import errno
import resource
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import dimod
import numpy as np

from ...common.compilations import watched_by
from ...common.errors import InputError, NotEmbeddable, Unsupported, explain
from ...formulations.problem import Model, Problem, Samples
from ...solvers.base import Account, Job, Portfolio, Result, Solver
from ...tasks.base import IterativeTask
from ..plan.cell import Cell
from ..plan.options import Options
from ..store.columns import Row, is_late, is_reserved, is_total
from .models import ModelCache
from .portfolio import cell_for, run_steps, sole_step
from .race import Race
from .verify import InvalidSolverOutput, Tally, check_reads, status_of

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


class Call(NamedTuple):
    """One call of a solver."""

    result: Result
    wall: float
    cpu: float
    preempted: bool

    @property
    def seconds(self) -> float:
        return self.wall if self.result.device_s is None else self.result.device_s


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
    known: Row = field(default_factory=dict)
    """The instance's reference, if any. It decides when to stop drawing; no solver sees it."""
    _is_step: bool = False
    _presolves: list[float] = field(default_factory=list)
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
            self._is_step = True  # for the copies that run the steps
            return run_steps(self, solver.steps(self.models.task.model))
        problem = self.formulate()
        task = self.models.task
        iterates = isinstance(task, IterativeTask) and self.cell.formulation.name != "native"
        if self.store and not (iterates or self._is_step or solver.paid) and solver.takes_reads():
            tally, result = Race(self, problem, self._prepare(problem)).run()
        else:
            if isinstance(task, IterativeTask) and iterates:
                result = self._iterate(task, problem)
            else:
                result = self._solve(problem, self.job())
            self.check(result, tally := self.tally(problem))
        self._conclude(result, tally)

    def formulate(self) -> Problem:
        self._begin("formulate")
        if device := self.cell.solver.plugin.device_name():
            self.row["device"] = device
        self.row["sense"] = self.models.task.sense
        problem = self.models.problem(self.cell.formulation, self._hardware())
        self.row |= problem.facts | {
            "sense": self.models.task.sense
        }  # some tell it only once built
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
                self.cell = cell_for(
                    self.cell, sole_step(solver, model), self.cell.limits.time_limit
                )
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
            self._add("wall_s", reads.repair_s)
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
        try:
            call = self.call(self.cell.solver.plugin, prepared, job)
        except Exception as error:
            self._keep_facts(getattr(error, "facts", {}), problem)  # what was bought until then
            raise
        self.record(call, problem)
        return call.result

    def call(self, solver: Solver, prepared: Any, job: Job, stage: str = "solve") -> Call:
        """A call that had to compile what `prepare` missed is only a warm-up, and is made again."""
        allowance = job.time_limit + solver.grace_s if stage == "solve" else None
        # Any other solver may spend money, or leave traces, at each call.
        repeatable = "numba" in solver.libraries or self.cell.formulation.name == "native"
        warming_up = False

        @contextmanager
        def off_the_clock() -> Iterator[None]:
            nonlocal warming_up
            warming_up = repeatable and not solver.paid
            self._begin("prepare")
            yield
            self._begin(stage, allowance)

        self._begin(stage, allowance)
        started = time.perf_counter()
        try:
            with watched_by(off_the_clock):
                call = _timed_call(solver, prepared, job)
            if not warming_up:
                return call
        except TimeoutError:
            if not warming_up:
                raise
        self._add("prepare_s", time.perf_counter() - started)
        self._begin(stage, allowance)
        return _timed_call(solver, prepared, job)

    def record(self, call: Call, problem: Problem) -> None:
        """Add the call's times and facts to the row."""
        result, row = call.result, self.row
        # The limit counts an emulator's own work, but not a cloud solver's queue.
        modelled = self.cell.solver.plugin.timing == "modelled"
        self._solver_s += call.wall if modelled else call.seconds
        self._add("cpu_s", call.cpu)
        self._add("wall_s", call.seconds)
        if result.device_s is not None:
            self._add("host_s", call.wall)
        preempted = result.device_s is None and (call.preempted or row.get("contended", False))
        row["contended"] = preempted and row["wall_s"] > 1.25 * row["cpu_s"] + 0.005
        row["timed_out"] = result.timed_out or row.get("timed_out", False)
        self._keep_facts(result.facts, problem)

    def _keep_facts(self, facts: Row, problem: Problem) -> None:
        """A solver's own columns. Over many calls, totals add up and others keep the first."""
        for name, value in facts.items():
            if is_reserved(name) or name in problem.facts:
                name = f"reported_{name}"
            if self.row.get(name) is None:
                self.row[name] = value
            elif is_total(name) and value is not None:
                self.row[name] = self.row[name] + value

    def tally(self, problem: Problem) -> Tally:
        self._presolves = []
        return Tally(self.models.task, problem, self.cell.formulation)

    def check(self, result: Result, tally: Tally) -> float:
        """Verify and score these reads. Returns the seconds of presolve and repair they needed."""
        self._begin("verify")
        started = time.perf_counter()
        repair = tally.add(result)
        self._add("decode_s", time.perf_counter() - started)
        presolve = self.presolve_seconds()
        # Batches share the reduction, which the least of their presolves stands for.
        shared = min([*self._presolves, presolve]) if self._presolves else 0.0
        self._presolves.append(presolve)
        self._add("wall_s", repair + presolve - shared)
        return repair + presolve

    def presolve_seconds(self) -> float:
        native = self.cell.formulation.name == "native"
        return 0.0 if native else self.models.task.presolve_seconds()

    def _conclude(self, result: Result, tally: Tally) -> None:
        self._begin("verify")
        started, sign = time.perf_counter(), 1 if self.row["sense"] == "min" else -1
        if result.bound is not None:
            self.row["bound"] = sign * result.bound
        for name, log in {"trace": result.trace, "bound_trace": result.bound_trace}.items():
            if log and self.row.get("batches", 1) == 1:
                self.details[name] = [(seconds, sign * energy) for seconds, energy in log]
        # The task's own measures, such as an accuracy, outrank a solver's facts of the same name.
        measures = tally.measures().items()
        self.row |= {k: v for k, v in measures if not (is_reserved(k) and k in self.row)}
        self.row |= tally.columns()
        self.details |= tally.details()
        self.row["status"] = status_of(tally.task, result, tally.problem, self.row["feasible"])
        if result.bound is not None and self.row["status"] == "optimal":
            # Rounding in the penalties can lift a QUBO's bound above the objective that it proves.
            self.row["bound"] = sign * min(result.bound, sign * self.row["objective"])
        self._add("decode_s", time.perf_counter() - started)


def _timed_call(solver: Solver, prepared: Any, job: Job) -> Call:
    cpu_before, preempted_before = _usage()
    started = time.perf_counter()
    result = _resolved(solver.solve(prepared, job))
    wall = time.perf_counter() - started
    cpu_after, preempted_after = _usage()
    if result.device_s is None and is_late(wall, job.time_limit):
        result = replace(result, timed_out=True)
    return Call(result, wall, cpu_after - cpu_before, preempted_after > preempted_before)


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
