"""How the time is divided among the searches that suit a model."""

import math
import time
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass

import numpy as np

from .searches.base import Clock, Search
from .statement import Read

Judge = Callable[[np.ndarray], list[Read]]

FIRST_SWEEPS = 16
_TRIAL_SWEEPS = 256
_LEAD = 5
"""A search that has the best feasible answer gets this many times the work of any other."""
_KEPT = 100


@dataclass
class _Entrant:
    search: Search
    sweeps: float = FIRST_SWEEPS
    work: float = 0.0
    best: tuple[float, float] = (math.inf, math.inf)
    work_to_best: float = 0.0
    pace: float = 0.0
    """Measured seconds for a sweep. It only sizes the last anneal."""


class Race:
    """Ever longer anneals. Work is estimated and not timed, so that a seed repeats its course."""

    def __init__(self, searches: list[Search], judge: Judge, random: np.random.Generator) -> None:
        self._entrants = [_Entrant(copy(search)) for search in searches]
        self._judge, self._random = judge, random
        self.reads: list[Read] = []
        """The best ones, with the best first."""

    @property
    def leader(self) -> Search:
        return min(self._entrants, key=lambda e: (e.best, e.work_to_best)).search

    @property
    def _work(self) -> float:
        return sum(entrant.work for entrant in self._entrants)

    def fill(self, clock: Clock, work: float) -> None:
        """Until the time is up, or so many seconds of estimated work are done."""
        while not self.reads or (clock.left > 0 and self._work < work):
            best = min(entrant.best for entrant in self._entrants)
            lead = 1 if self.reads and self.reads[0].violation else _LEAD
            turn = min(self._entrants, key=lambda e: e.work / (lead if e.best == best else 1))
            if turn.search is self.leader and 0 < clock.left < 4 * turn.sweeps * turn.pace:
                turn.sweeps = 1 + clock.left / turn.pace  # one long anneal beats two short ones
            if self.reads:
                turn.sweeps = min(turn.sweeps, 1 + (work - self._work) / turn.search.sweep_seconds)
            improved = self._run(turn, clock if self.reads else clock.with_grace())
            brief = turn.sweeps * turn.search.sweep_seconds < 3 * turn.search.start_seconds
            turn.sweeps *= 2 if improved or brief else 1.3

    def try_out(self, sweeps: int, clock: Clock) -> None:
        """A few short anneals of each search, which set its temperatures and show the best one."""
        while self._entrants[0].sweeps <= max(min(sweeps, _TRIAL_SWEEPS), FIRST_SWEEPS):
            for entrant in self._entrants:
                if self.reads and clock.left <= 0:
                    return
                self._run(entrant, clock if self.reads else clock.with_grace())
                entrant.sweeps *= 2

    def _run(self, entrant: _Entrant, clock: Clock) -> bool:
        search, sweeps = entrant.search, int(entrant.sweeps)
        started = time.perf_counter()
        (read,) = self._judge(search.best_of_run(sweeps, self._random, clock))
        self.reads = best_distinct([*self.reads, read])
        entrant.pace = (time.perf_counter() - started) / sweeps
        entrant.work += search.start_seconds + sweeps * search.sweep_seconds
        if improved := read.rank < entrant.best:
            entrant.best, entrant.work_to_best = read.rank, entrant.work
        return improved


def best_distinct(reads: list[Read]) -> list[Read]:
    """Infeasible reads are kept only if all are, so that the lowest energy is an answer."""
    distinct = {read.values.tobytes(): read for read in reads}
    ranked = sorted(distinct.values(), key=lambda read: read.rank)[:_KEPT]
    return [read for read in ranked if not read.violation] or ranked
