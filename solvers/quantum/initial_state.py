"""The classical state from which a reverse anneal starts."""

import time
from typing import NamedTuple

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler, SteepestDescentSolver

from ...common.errors import InputError
from .controls import Controls
from .layout import Layout


class InitialState(NamedTuple):
    spins: np.ndarray
    """One for each of the layout's qubits. No chain is broken."""
    seconds: float
    """What the search took."""


def initial_state(layout: Layout, controls: Controls, seed: int) -> InitialState:
    """It depends on the seed and never on the clock, so a resumed run asks for the same problem."""
    qubo, wanted = layout.logical.qubo, controls.initial_state
    state = layout.by_variable(wanted, "initial_state") if isinstance(wanted, dict) else {}
    if wrong := set(state.values()) - {-1, 0, 1}:
        raise InputError(f"initial_state takes 0 and 1, or -1 and 1, but not {wrong.pop():g}")
    state = {variable: 1 if value > 0 else -1 for variable, value in state.items()}
    seconds = 0.0
    if len(state) < qubo.num_variables:
        rest = qubo.change_vartype(dimod.SPIN, inplace=False)
        rest.fix_variables(state)
        started = time.perf_counter()
        if wanted == "greedy" or not rest.num_interactions:
            found = SteepestDescentSolver().sample(rest, num_reads=1, seed=seed)
        else:
            sweeps = controls.initial_sweeps
            found = SimulatedAnnealingSampler().sample(rest, num_sweeps=sweeps, seed=seed)
        seconds = time.perf_counter() - started
        state |= found.first.sample
    return InitialState(layout.spread(state).astype(np.int8), seconds)
