"""Sweeps whose lanes are 64 reads of one variable: one pass over its neighbours serves them all.

A state is kept as `moves`, the change that a flip would make: 1 at 0, −1 at 1, and 0 in unused
lanes. A flip then costs its move times its field.
"""

from typing import Any

import numpy as np

from .compiling import inline, kernel
from .lanes import (
    LANES,
    add,
    at_most,
    convert,
    count_bits,
    load,
    signed,
    splat,
    store,
    subtract,
    where_at_most,
)
from .variates import ceilings, comparable, draw, thresholds


@inline
def spread(graph: Any, fields: Any, variable: int, steps: Any) -> None:
    """Tell the neighbours that a variable changed by `steps`."""
    starts, neighbours, couplings = graph
    steps = convert(steps, fields)
    for place in range(np.uint64(starts[variable]), np.uint64(starts[variable + 1])):
        neighbour = neighbours[place]
        change = signed(splat(couplings[place]), steps)
        store(fields, neighbour, add(load(fields, neighbour), change))


@inline
def _turn(moves: Any, variable: int, steps: Any) -> None:
    store(moves, variable, subtract(subtract(load(moves, variable), steps), steps))


@inline
def flip(graph: Any, moves: Any, fields: Any, variable: int, steps: Any) -> None:
    _turn(moves, variable, steps)
    spread(graph, fields, variable, steps)


@kernel
def fill_fields(graph: Any, linear: Any, moves: Any, fields: Any) -> None:
    for variable in range(len(linear)):
        store(fields, variable, splat(linear[variable]))
    for variable in range(len(linear)):
        ones = where_at_most(load(moves, variable), splat(np.int8(-1)), splat(np.int8(1)))
        spread(graph, fields, variable, ones)


@inline
def _offer(
    fields: Any, moves: Any, used: int, generator: Any, temperature: Any
) -> tuple[bool, int, Any]:
    """Offer a variable a flip. Returns whether any read could take it, how many did, and how."""
    costs = comparable(signed(fields, moves), temperature)
    if not at_most(costs, ceilings(temperature, fields)) & used:
        return False, 0, splat(np.int8(0))
    limits = thresholds(draw(generator), temperature, fields)
    return True, count_bits(at_most(costs, limits) & used), where_at_most(costs, limits, moves)


@inline
def _sweep_sparse(
    graph: Any, moves: Any, fields: Any, used: int,
    generator: Any, temperature: Any, order: Any, awake: Any,
) -> tuple[int, int, int]:  # fmt: skip
    """With `awake` flags, a variable that no read can flip sleeps until a neighbour changes."""
    starts, neighbours, _ = graph
    tried = changed = flips = 0
    for turn in range(len(moves)):
        variable = order[turn] if len(order) else turn
        if len(awake) and not awake[variable]:
            continue
        possible, accepted, steps = _offer(
            load(fields, variable), load(moves, variable), used, generator, temperature
        )
        tried += possible
        if accepted:
            changed += 1
            flips += accepted
            flip(graph, moves, fields, variable, steps)
        if len(awake):
            awake[variable] = possible
            if accepted:
                for place in range(starts[variable], starts[variable + 1]):
                    awake[neighbours[place]] = True
    return tried, changed, flips


@inline
def _sweep_dense(
    matrix: Any, moves: Any, fields: Any, used: int, generator: Any, temperature: Any
) -> tuple[int, int, int]:
    """Writing fields is the bottleneck, so each change waits to be spread along with the next."""
    tried = changed = flips = waiting = 0
    nothing = waiting_steps = convert(splat(np.int8(0)), fields)
    for variable in range(len(moves)):
        field = add(load(fields, variable), signed(splat(matrix[waiting, variable]), waiting_steps))
        possible, accepted, steps = _offer(
            field, load(moves, variable), used, generator, temperature
        )
        tried += possible
        if accepted:
            changed += 1
            flips += accepted
            _turn(moves, variable, steps)
        if accepted and changed % 2 and variable < len(moves) - 1:
            waiting, waiting_steps = variable, convert(steps, fields)
        elif accepted or (changed % 2 and variable == len(moves) - 1):
            own_steps = convert(steps, fields)
            for other in range(len(moves)):
                first = signed(splat(matrix[waiting, other]), waiting_steps)
                second = signed(splat(matrix[variable, other]), own_steps)
                store(fields, other, add(load(fields, other), add(first, second)))
            waiting_steps = nothing
    return tried, changed, flips


@inline
def sweep(
    graph: Any, matrix: Any, moves: Any, fields: Any, reads: int,
    generator: Any, temperature: Any, order: Any, awake: Any,
) -> tuple[int, int, int]:  # fmt: skip
    """Returns how many variables could have changed in some read, how many did, and the flips."""
    used = -1 if reads == LANES else (1 << reads) - 1
    if len(matrix) and len(graph[1]) > 0.6 * len(moves) ** 2 and not len(order):
        return _sweep_dense(matrix, moves, fields, used, generator, temperature)
    return _sweep_sparse(graph, moves, fields, used, generator, temperature, order, awake)


@kernel
def anneal(
    graph: Any, matrix: Any, moves: Any, fields: Any, reads: int,
    generator: Any, schedule: Any, order: Any, awake: Any,
) -> tuple[int, int]:  # fmt: skip
    """One sweep per temperature. Returns how many variables changed in some read, and the flips."""
    all_changed = all_flips = 0
    tried, previous, skip_frozen = len(moves), np.inf, False
    for temperature in schedule:
        if temperature > previous:
            tried, skip_frozen = len(moves), False
        previous = temperature
        if not skip_frozen and tried < len(moves) // 2:
            skip_frozen = True
            for variable in range(len(awake)):
                awake[variable] = True
        if tried or len(order):
            flags = awake[: len(awake) * skip_frozen]
            tried, changed, flips = sweep(
                graph, matrix, moves, fields, reads, generator, temperature, order, flags
            )
            all_changed += changed
            all_flips += flips
    return all_changed, all_flips
