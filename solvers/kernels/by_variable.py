"""Sweeps whose lanes are 64 variables of one read, so that only actual flips cost anything.

That suits few reads, dense models and low temperatures. States are kept as in `by_read`.
"""

from typing import Any

import numpy as np

from .compiling import inline, kernel, never_unroll
from .lanes import LANES, add, at_most, convert, load, lowest_bit, signed, splat, store
from .variates import ceilings, comparable, draw, thresholds


@inline
def _spread(graph: Any, matrix: Any, fields: Any, variable: int, step: Any) -> None:
    if len(matrix):
        rows = len(fields) // LANES
        steps = convert(splat(step), fields)
        for row in range(rows):
            never_unroll()
            change = signed(load(matrix, variable * rows + row), steps)
            store(fields, row, add(load(fields, row), change))
    else:
        starts, neighbours, couplings = graph
        for place in range(np.uint64(starts[variable]), np.uint64(starts[variable + 1])):
            never_unroll()
            fields[neighbours[place]] += step * couplings[place]


@kernel
def fill_fields(graph: Any, matrix: Any, linear: Any, moves: Any, fields: Any) -> None:
    for read in range(len(moves)):
        for variable in range(len(linear)):
            never_unroll()
            fields[read, variable] = linear[variable]
        for variable in range(len(linear)):
            if moves[read, variable] < 0:
                _spread(graph, matrix, fields[read], variable, np.int8(1))


@kernel
def anneal(
    graph: Any, matrix: Any, all_moves: Any, all_fields: Any, size: int,
    generator: Any, schedule: Any,
) -> None:  # fmt: skip
    """One sweep of each read per temperature."""
    rows = all_moves.shape[1] // LANES
    for read in range(len(all_moves)):
        moves, fields = all_moves[read], all_fields[read]
        frozen_at = -1.0
        for temperature in schedule:
            if temperature <= frozen_at:
                continue
            frozen_at = temperature
            highest = ceilings(temperature, fields)
            for row in range(rows):
                left = size - row * LANES
                waiting = -1 if left >= LANES else (1 << left) - 1
                signs, own = convert(load(moves, row), fields), load(fields, row)
                if not at_most(comparable(signed(own, signs), temperature), highest) & waiting:
                    continue
                frozen_at = -1.0
                limits = thresholds(draw(generator), temperature, fields)
                # Each flip changes the costs of the variables that still await their turn.
                while True:
                    costs = comparable(signed(own, signs), temperature)
                    accepted = at_most(costs, limits) & waiting
                    if not accepted:
                        break
                    waiting &= ~(accepted ^ (accepted - 1))
                    variable = row * LANES + lowest_bit(accepted)
                    step = moves[np.uint64(variable)]
                    moves[np.uint64(variable)] = -step
                    _spread(graph, matrix, fields, variable, step)
                    if len(matrix):  # quicker than waiting for the row that was just stored
                        couplings = load(matrix, variable * rows + row)
                        own = add(own, signed(couplings, convert(splat(step), fields)))
                    else:
                        own = load(fields, row)
