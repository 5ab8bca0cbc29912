"""How work is divided, with stand-ins whose answers and costs are known."""

import math
from collections import Counter

import dimod
import numpy as np

from annealbench.solvers.constrained.race import Race
from annealbench.solvers.constrained.searches.base import Clock, Search
from annealbench.solvers.constrained.statement import Read, Statement


class Steady(Search):
    """Always the same answer."""

    def __init__(self, name, sweep_seconds, energy, violation=0, width=1):
        super().__init__(Statement(dimod.CQM()).model)
        self.name, self.sweep_seconds, self.width = name, sweep_seconds, width
        self.answer, self.spent = np.array([[violation, energy]]), Counter()

    def run(self, sweeps, random, clock):
        self.spent[self.name] += sweeps * self.sweep_seconds
        return self.answer


def race_of(*searches):
    def judge(states):
        return [Read(*state, state, state) for state in states]

    return Race(list(searches), judge, np.random.default_rng(0))


def test_a_search_too_slow_for_the_limit_leaves_it_to_the_others():
    quick, slow = Steady("quick", 1e-4, 1), Steady("slow", 1.0, 0)
    race_of(quick, slow).fill(Clock(math.inf), 1)
    assert quick.spent.total() > 0.9
    assert not slow.spent


def test_a_leader_that_stops_improving_makes_way():
    first, second = Steady("first", 1e-4, 0), Steady("second", 1e-4, 1)
    race = race_of(first, second)
    race.fill(Clock(math.inf), 10)
    assert race.leader.name == "first"
    assert second.spent.total() > 3


def test_with_nothing_feasible_the_cheapest_reads_are_drawn():
    race = race_of(
        Steady("dear", 1e-6, 0, violation=1),
        Steady("cheap", 1e-5, 5, violation=1, width=64),
        Steady("far", 1e-9, 0, violation=2),
    )
    race.try_out(100, Clock(math.inf))
    assert race.leader.name == "cheap"
