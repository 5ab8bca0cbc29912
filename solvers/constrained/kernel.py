"""Single flips, under penalty weights that keep the walk near the edge of the feasible region."""

import numpy as np

from ...common.jit import compiled

RISE, FALL = 1.1, 0.95
WEIGHT_RANGE = 1e-2, 1e12
"""In temperatures."""


@compiled(nogil=True)
def anneal(
    linear: np.ndarray,
    couplings: tuple,
    rows: tuple,
    least: np.ndarray,
    most: np.ndarray,
    temperatures: np.ndarray,
    seed: int,
    state: np.ndarray,
    weights: np.ndarray,
    best: np.ndarray,
    lowest: float,
) -> float:
    """One sweep per temperature. Updates `best` and returns `lowest`, of the feasible states.

    Both matrices are CSR by variable. A constraint costs its weight times how far it is off.
    """
    np.random.seed(seed)
    starts, neighbours, biases = couplings
    row_starts, row_of, coefficients = rows
    fields, left, energy = linear.copy(), np.zeros(len(least)), 0.0
    for v in range(len(state)):
        if not state[v]:
            continue
        energy += fields[v]
        for k in range(starts[v], starts[v + 1]):
            fields[neighbours[k]] += biases[k]
        for k in range(row_starts[v], row_starts[v + 1]):
            left[row_of[k]] += coefficients[k]
    excess = np.maximum(np.maximum(least - left, left - most), 0.0)
    broken = np.count_nonzero(excess)
    unsaved = not broken and energy < lowest  # copied only when the walk is about to leave it

    for temperature in temperatures:
        for v in range(len(state)):
            step = 1 - 2 * state[v]
            cost = step * fields[v]
            for k in range(row_starts[v], row_starts[v + 1]):
                row = row_of[k]
                moved = left[row] + step * coefficients[k]
                cost += weights[row] * (
                    max(least[row] - moved, moved - most[row], 0.0) - excess[row]
                )
            # The heat-bath rule, since always taking a free flip can cycle.
            if cost > 20 * temperature or np.random.random() * (1 + np.exp(cost / temperature)) > 1:
                continue
            for k in range(row_starts[v], row_starts[v + 1]):
                row = row_of[k]
                left[row] += step * coefficients[k]
                broken -= excess[row] > 0
                excess[row] = max(least[row] - left[row], left[row] - most[row], 0.0)
                broken += excess[row] > 0
            if unsaved and (broken or step * fields[v] > 0):
                best[:], lowest = state, energy
            state[v] += step
            energy += step * fields[v]
            for k in range(starts[v], starts[v + 1]):
                fields[neighbours[k]] += step * biases[k]
            unsaved = not broken and energy < lowest
        for row in range(len(weights)):
            weight = weights[row] * (RISE if excess[row] else 1.0 if broken else FALL)
            weights[row] = min(
                max(weight, WEIGHT_RANGE[0] * temperature), WEIGHT_RANGE[1] * temperature
            )
    if unsaved:
        best[:], lowest = state, energy
    return lowest
