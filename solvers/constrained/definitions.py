"""Variables that rows define, such as a sum, a product, a neuron or a maximum.

A search recomputes these from the others. Their rows are still checked, so a definition that cannot
always be met does no harm.
"""

from typing import NamedTuple

import numpy as np

from .model import HARD, ONE, Model, starts_of


class Definition(NamedTuple):
    """The variable takes its least value that these terms' rows allow, or its greatest."""

    variable: int
    terms: list[int]
    least: bool


def find_definitions(model: Model, taken: np.ndarray) -> list[Definition]:
    """In an order in which they can be computed. Variables that are `taken` get none."""
    row, i, j, value = model.terms
    both = model.terms.by_factor()
    key = both.row * model.size + both.i
    _, where, repeats = np.unique(key, return_inverse=True, return_counts=True)
    plain = (j == ONE) & (repeats[where[: len(row)]] == 1) & (model.kind[row] == HARD) & ~taken[i]
    low, high = model.term_ranges
    rest_low, rest_high = model.row_ranges[0][row] - low, model.row_ranges[1][row] - high

    width = (model.most - model.least)[row]
    unique = np.where(model.whole[i], width < abs(value), width == 0)
    reach = (high - low + width) / np.maximum(rest_high - rest_low, 1e-9)
    divides = ~model.whole[i] | (abs(value) <= width + 1)
    pinned = _pinned(model, plain & unique & (reach >= 0.5), np.minimum(reach, 1) + divides)

    helps_upwards = model.linear[i] * value > 0
    pushes = np.isfinite(np.where(helps_upwards, model.least[row], model.most[row]))
    covers = np.where(
        helps_upwards, rest_low + high >= model.least[row], rest_high + low <= model.most[row]
    )
    suitable = plain & np.isinf(width) & (covers | ~pushes | ~model.binary[i])
    return pinned + _pushed(model, suitable, pushes)


def _pinned(model: Model, pins: np.ndarray, merit: np.ndarray) -> list[Definition]:
    """Rows that leave a variable one value. They are peeled off from the outputs inwards."""
    row, i, _, _ = model.terms
    pinning = model.row_sums(pins) > 0
    both = model.terms.by_factor()
    both = both.where(pinning[both.row])
    rows, variables = np.divmod(np.unique(both.row * model.size + both.i), model.size)
    starts, waiting = starts_of(rows, model.rows), np.bincount(variables, minlength=model.size)
    row_sum = np.bincount(variables, rows, model.size).astype(int)  # names a variable's last row
    ready, found = row[pins & (waiting[i] == 1)].tolist(), []
    for r in ready:
        if not pinning[r]:
            continue
        terms = np.arange(model.starts[r], model.starts[r + 1])
        terms = terms[pins[terms] & (waiting[i[terms]] == 1)]
        if len(terms):
            term = terms[np.argmax(merit[terms])]
            found.append(Definition(i[term], [term], True))
            members = variables[starts[r] : starts[r + 1]]
            pinning[r] = False
            waiting[members] -= 1
            row_sum[members] -= r
            ready += row_sum[members[waiting[members] == 1]].tolist()
    return found[::-1]


def _pushed(model: Model, suitable: np.ndarray, pushes: np.ndarray) -> list[Definition]:
    """Variables that their cost presses against inequalities. No two of them share a row."""
    row, i, _, _ = model.terms
    fits = np.bincount(i[suitable], minlength=model.size) == model.uses
    fits &= (model.linear != 0) & (model.couplings == 0) & (model.uses > 0)
    by_variable, starts = np.argsort(i, kind="stable"), starts_of(i, model.size)
    used, found = np.zeros(model.rows, bool), []
    # A wide variable is the likelier to be a maximum, and one in few rows to be a product.
    for v in sorted(np.flatnonzero(fits), key=lambda v: (model.binary[v], model.uses[v])):
        terms = by_variable[starts[v] : starts[v + 1]]
        if not used[row[terms]].any():
            used[row[terms]] = True
            found.append(Definition(v, terms[pushes[terms]].tolist(), model.linear[v] > 0))
    return found
