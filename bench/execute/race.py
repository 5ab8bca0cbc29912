"""Equal budgets for solvers whose reads can be chosen, and the times of their calls."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson

from ...formulations.problem import Problem, Samples
from ...solvers.base import MAX_COUNT, Result
from ..store.columns import is_late
from .verify import Tally, way_back

if TYPE_CHECKING:
    from .attempt import Attempt, Call

ENOUGH_AT_REFERENCE = 50
"""Successes that put the 95% interval within about 30% of the rate."""
ENOUGH_AT_OWN_BEST = 100
"""More, since a better answer may be waiting among the rarer ones."""
GROWTH = 4
MOST_READS, MOST_VALUES = 2**16, 2**23
"""Of one batch, which bounds the memory."""
EXTRA_CHECKING_S = 5.0
"""Checking a cell's reads may take this much longer than its time limit."""
TIMED_READS = (1, 4, 16, 64, 256)
BRIEF_S, MOST_TIMINGS = 0.01, 5
"""Calls this short are timed again, because a cold cache or one interruption distorts them."""


def next_batch(last: int, reads: int, successes: int, enough: int) -> int:
    """The reads to draw next, or 0. The clock has no say in this, so that a seed repeats a run."""
    if successes >= enough:
        return 0
    expected = 1.2 * (enough - successes) * reads / successes if successes else math.inf
    return math.ceil(min(GROWTH * last, max(expected, reads / GROWTH)))


class CallTimes:
    """Seconds by the number of reads in a call."""

    def __init__(self) -> None:
        self.seconds: dict[int, float] = {}

    def add(self, reads: int, seconds: float) -> None:
        self.seconds[reads] = min(seconds, self.seconds.get(reads, math.inf))

    def points(self) -> list[tuple[int, float]]:
        """A call need never take longer than a larger one, which could stand in for it."""
        reads = sorted(self.seconds)
        times = np.minimum.accumulate([self.seconds[n] for n in reversed(reads)])[::-1]
        return list(zip(reads, times.tolist(), strict=True))

    def at_most(self, reads: int) -> float:
        return min(seconds * max(1, reads / n) for n, seconds in self.points())

    def in_doubt(self, reads: int) -> bool:
        """Whether the calls timed so far leave the time of this one open."""
        sizes, times = zip(*self.points(), strict=True)
        if reads < sizes[0] or len(sizes) == 1:
            return True
        least = np.interp(reads, sizes, times) + self._slope() * max(0, reads - sizes[-1])
        return bool(self.at_most(reads) > 1.3 * least)

    def fitting(self, seconds: float, grace: float) -> float:
        """Reads that should fill half of this time, and at worst overrun it by half the grace."""
        reads, taken = self.points()[-1]
        slope = max(self._slope(), 1e-12)
        likely = (seconds - (taken - slope * reads)) / slope / 2
        return min(likely, reads * (seconds + grace / 2) / max(taken, 1e-12))

    def _slope(self) -> float:
        (few, short), (many, long) = self.points()[0], self.points()[-1]
        return min((long - short) / (many - few) if many > few else math.inf, long / many)


class Race:
    """One cell's calls of a solver whose reads can be chosen."""

    def __init__(self, attempt: Attempt, problem: Problem, prepared: Any) -> None:
        self._attempt, self._problem, self._prepared = attempt, problem, prepared
        self._solver, self._limit = attempt.cell.solver.plugin, attempt.cell.limits.time_limit
        self._times = CallTimes()

    @property
    def _spent(self) -> float:
        return self._attempt.row.get("wall_s", 0.0)

    def run(self) -> tuple[Tally, Result]:
        attempt, before = self._attempt, dict(self._attempt.row)
        if not self._solver.reads_at_once(self._problem):
            return self._call_once()
        if self._solver.open_ended:
            if outcome := self._draw_batches():
                self._time_calls(outcome[1])
                return outcome
            # It ignores or refuses the reads asked for, and so is charged a whole call of its own.
            attempt.row = before
            return self._call_once()
        outcome = self._call_once()
        self._time_calls(outcome[1])
        return outcome

    def _call_once(self) -> tuple[Tally, Result]:
        tally = self._attempt.tally(self._problem)
        call = self._attempt.call(self._solver, self._prepared, self._attempt.job())
        self._keep(call, tally)
        return tally, call.result

    def _draw_batches(self) -> tuple[Tally, Result] | None:
        """None if the solver turns out not to give the reads that it is asked for."""
        attempt, tally = self._attempt, self._attempt.tally(self._problem)
        block = size = self._solver.reads_at_once(self._problem)
        facts = self._problem.facts
        most = min(
            MOST_READS, MOST_VALUES // (1 + max(facts.get(n, 0) for n in ("variables", "qubits")))
        )
        result, batches = Result(), 0
        while size:
            job = replace(attempt.job(batches), time_limit=self._limit - self._spent)
            try:
                call = attempt.call(self._solver.with_reads(size), self._prepared, job)
            except TimeoutError:
                if not batches:
                    raise
                call = None
            except MemoryError:
                raise
            except Exception:  # a fault that is not about the reads will come again
                return None
            if call is None or (batches and is_late(self._spent + call.seconds, self._limit)):
                attempt.row["timed_out"] = True  # the harness asked for too much, not the solver
                break
            result, batches = call.result, batches + 1
            ended = result.timed_out or result.proven
            if result.reads < size and not ended:
                return None
            self._keep(call, tally)
            wanted = 0 if ended else self._wanted(result.reads, tally)
            size = self._within_time(-(-min(wanted, max(most, 1)) // block) * block, block)
        attempt.row["batches"] = batches
        return tally, replace(result, timed_out=attempt.row["timed_out"])

    def _wanted(self, last: int, tally: Tally) -> int:
        known = self._attempt.known
        if known.get("given_reference_kind") == "infeasible":
            return 0
        if (reference := known.get("given_reference")) is None:
            return next_batch(last, tally.reads, tally.best_reads, ENOUGH_AT_OWN_BEST)
        successes = tally.best_reads if tally.reaches(reference) else 0
        return next_batch(last, tally.reads, successes, ENOUGH_AT_REFERENCE)

    def _within_time(self, size: int, block: int) -> int:
        if not size:
            return 0
        row, left = self._attempt.row, self._limit - self._spent
        fitting = int(self._times.fitting(left, self._solver.grace_s) // block) * block
        if fitting < block:
            fitting = block if self._times.at_most(block) <= left else 0
        if row["decode_s"] > self._limit + EXTRA_CHECKING_S:
            fitting = 0
        row["timed_out"] |= fitting < size
        return min(size, fitting)

    def _keep(self, call: Call, tally: Tally) -> None:
        self._attempt.record(call, self._problem)
        presolve = self._attempt.check(call.result, tally)
        if call.result.reads and not (call.result.timed_out and self._times.seconds):
            self._times.add(call.result.reads, call.seconds + presolve)

    def _time_calls(self, result: Result) -> None:
        """Further calls, whose reads are thrown away, show what part of the time is fixed."""
        attempt = self._attempt
        if result.proven or not self._times.seconds or "qpu_sampling_s" in attempt.row:
            return
        if result.read_s is not None:  # the device has told, so no call is needed
            drawn, seconds = self._times.points()[-1]
            for reads in (1, MAX_COUNT):
                self._times.add(reads, seconds + (reads - drawn) * result.read_s)
            attempt.row["call_times"] = orjson.dumps(self._times.points()).decode()
            return
        allowance = min(max(3 * self._spent, 5 * BRIEF_S), self._limit / 2)
        for reads in TIMED_READS:
            if reads not in self._times.seconds and not self._times.in_doubt(reads):
                continue
            for timing in range(reads in self._times.seconds, MOST_TIMINGS):
                longest = self._times.at_most(reads)
                affordable = allowance > 0 and (reads == 1 or longest <= self._limit)
                if not affordable or timing * longest > BRIEF_S:
                    break
                try:
                    allowance -= self._time_call(reads)
                except Exception:  # the solver may refuse this number of reads
                    break
        points = [(reads, float(f"{seconds:.4g}")) for reads, seconds in self._times.points()]
        attempt.row["call_times"] = orjson.dumps(points).decode()

    def _time_call(self, reads: int) -> float:
        attempt, task = self._attempt, self._attempt.models.task
        solver = self._solver.with_reads(reads)
        call = attempt.call(solver, self._prepared, attempt.job(-reads), stage="time_calls")
        if call.result.reads >= reads and not call.result.timed_out:
            repair = 0.0
            if call.result.samples and (self._problem.repairs or task.presolve_seconds()):
                original, repair = way_back(self._problem, Samples.of(call.result.samples))
                task.decode(original)  # part of the presolve, which depends on the reads
            self._times.add(call.result.reads, call.seconds + repair + attempt.presolve_seconds())
        return call.wall
