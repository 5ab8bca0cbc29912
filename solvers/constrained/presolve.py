"""Exact simplifications, which leave a model with only the variables that need searching."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from ...formulations.feasibility import TOLERANCE
from .model import HARD, ONE, Model, Terms, joined
from .slacks import Restore, without_priced_slacks, without_slacks

_ROUNDS, _SPARE_TERMS = 4, 200_000
"""Of tightening bounds. A fixed number keeps the time in proportion to the model, and a small
model gets as many more as it takes to read so many terms."""


def presolve(model: Model, spin: np.ndarray) -> tuple[Model, Restore]:
    """The simpler model, and a function from its states to those of the given model."""
    steps: list[Restore] = []

    def apply(step: Callable[..., tuple[Model, Restore]], *arguments: np.ndarray) -> None:
        nonlocal model
        model, restore = step(model, *arguments)
        model = _with_plain_rows(model)
        steps.append(restore)

    lower = np.where(model.whole, np.ceil(model.lower), model.lower)
    upper = np.where(model.whole, np.floor(model.upper), model.upper)
    model = replace(model, lower=lower, upper=upper)
    apply(_in_bits, spin)
    model = _without_zero_products(_without_repeated_rows(model))
    for _ in range(_ROUNDS + _SPARE_TERMS // (5000 + len(model.terms.i))):
        if (tighter := _tightened(model)) is model:
            break
        model = tighter
        apply(_in_bits, np.zeros(model.size, bool))
    apply(without_slacks)
    apply(without_priced_slacks)
    apply(_without_idle_variables)

    def restore(states: np.ndarray) -> np.ndarray:
        for step in reversed(steps):
            states = step(states)
        return states + 0.0

    return model, restore


def _in_bits(model: Model, spin: np.ndarray) -> tuple[Model, Restore]:
    """A variable with one value becomes the constant 0, and one with two values a bit."""
    span = model.upper - model.lower
    few = spin | (span == 0) | (model.whole & (span == 1))
    shift, scale = np.where(few, model.lower, 0), np.where(few, span, 1)
    lower, upper = np.where(few, 0, model.lower), np.where(few, span > 0, model.upper)
    bit = np.append(few, False)

    linear, quadratic = model.linear, model.quadratic
    if shift.any() or (scale != 1).any() or quadratic.diagonal()[few].any():
        scaling = sparse.diags_array(scale)
        linear, quadratic = scale * (linear + quadratic @ shift), scaling @ quadratic @ scaling
        squares = quadratic.diagonal() * few
        linear, quadratic = linear + squares / 2, quadratic - sparse.diags_array(squares)
        quadratic = sparse.csr_array(quadratic)

    row, i, j, value = model.terms
    a, b, ones = np.append(shift, 1), np.append(scale, 0), np.full(len(row), ONE)
    constants = model.row_sums(value * a[i] * a[j])
    terms = joined(
        Terms(row, i, np.where((i == j) & bit[i], ONE, j), value * b[i] * b[j]),
        Terms(row, i, ones, value * b[i] * a[j]),
        Terms(row, j, ones, value * a[i] * b[j]),
    )
    changed = replace(
        model,
        lower=lower,
        upper=upper,
        linear=linear,
        quadratic=quadratic,
        terms=_collected(terms, model.size),
        least=model.least - constants,
        most=model.most - constants,
    )
    return changed, lambda states: shift + scale * states


def _collected(terms: Terms, size: int) -> Terms:
    """Sorted, with like terms added up."""
    row, i, j, value = terms.where(terms.value != 0)
    i, j = np.maximum(i, j), np.minimum(i, j)
    factors = i if (j == ONE).all() else np.unique(i * (size + 1) + j, return_inverse=True)[1]
    order = np.argsort(row * max(size, len(row)) + factors, kind="stable")
    terms = Terms(row, i, j, value).where(order)
    first = np.ones(len(order), bool)
    first[1:] = np.any([np.diff(column) != 0 for column in terms[:3]], axis=0)
    sums = np.bincount(np.cumsum(first) - 1, terms.value).astype(float)
    return terms.where(first)._replace(value=sums).where(sums != 0)


def _with_plain_rows(model: Model) -> Model:
    """Hard rows in coprime whole numbers where they can be, and no limit that always holds."""
    model = model.with_rows(np.diff(model.starts) > 0)
    if not model.rows:
        return model
    row, value, first = model.terms.row, model.terms.value, model.starts[:-1]
    smallest = np.minimum.reduceat(abs(value), first)
    unit = np.where(model.has_whole_sum, 1, smallest)
    counts = value / unit[row]
    whole = model.in_all_terms((counts % 1 == 0) & (abs(counts) < 2**53))
    whole &= model.has_whole_variables & (model.kind == HARD)
    divisor = np.gcd.reduceat(np.where(whole[row], abs(counts), 1).astype(np.int64), first)
    unit = np.where(whole, unit * divisor, 1)
    least = np.where(whole, np.ceil((model.least - TOLERANCE) / unit), model.least)
    most = np.where(whole, np.floor((model.most + TOLERANCE) / unit), model.most)
    terms = model.terms._replace(value=np.where(whole[row], counts / divisor[row], value))
    model = replace(model, terms=terms, least=least, most=most)

    low, high = model.row_ranges
    needed = (low < least) | (high > most)
    ranged = needed & (least < most)
    least = np.where(ranged & (low >= least), -np.inf, least)
    most = np.where(ranged & (high <= most), np.inf, most)
    return replace(model, least=least, most=most).with_rows(needed)


def _without_repeated_rows(model: Model) -> Model:
    """Hard rows with the same terms, or with opposite terms, become one row with two limits."""
    row, i, j, value = model.terms
    sign = np.sign(value[model.starts[:-1]])
    value = value * sign[row]
    least = np.where(sign > 0, model.least, -model.most)
    most = np.where(sign > 0, model.most, -model.least)

    hashes = np.zeros(len(row), np.uint64)
    for column in (i, j, value):
        for half in (column.view(np.uint64) >> np.uint64(32), column.view(np.uint64)):
            hashes = (hashes ^ half) * np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(29)
    keys = np.add.reduceat(hashes, model.starts[:-1])
    hard = np.flatnonzero(model.kind == HARD)
    _, first, group = np.unique(keys[hard], return_index=True, return_inverse=True)
    keeper = np.arange(model.rows)
    keeper[hard] = hard[first][group]
    np.maximum.at(least, keeper, least.copy())
    np.minimum.at(most, keeper, most.copy())
    merged = replace(model, terms=Terms(row, i, j, value), least=least, most=most)
    return merged.with_rows(keeper == np.arange(model.rows))


def _without_zero_products(model: Model) -> Model:
    """A row that only forbids products of bits becomes one conflict for each product."""
    row, i, j, value = model.terms
    bit = np.append(model.binary, False)
    forbids = model.in_all_terms(bit[i] & bit[j] & (value >= 1))
    forbids &= (model.kind == HARD) & (model.most == 0) & (model.least <= 0)
    return model.with_rows(~forbids).with_conflicts(i[forbids[row]], j[forbids[row]])


def _tightened(model: Model) -> Model:
    """With the bounds that single rows imply, or the same object if there are no new ones."""
    row, i, j, value = model.terms
    alone = np.diff(model.starts)[row] == 1
    usable = (j == ONE) & (model.kind[row] == HARD) & (model.whole[i] | alone)
    low, high = model.term_ranges

    def others(ends: np.ndarray, outwards: int) -> np.ndarray:
        sizes = model.row_sums(abs(ends))
        rounding = np.where(model.has_whole_sum & (sizes < 2**52), 0, 1e-14 * sizes)
        slack = np.where(alone, 0, rounding[row]) + model.margin[row] * model.whole[i]
        return model.row_sums(ends)[row] - ends + outwards * slack

    ends = (model.least[row] - others(high, 1)) / value, (model.most[row] - others(low, -1)) / value
    lower, upper = model.lower.copy(), model.upper.copy()
    np.maximum.at(lower, i[usable], np.where(value > 0, *ends)[usable])
    np.minimum.at(upper, i[usable], np.where(value < 0, *ends)[usable])
    lower = np.where(model.whole, np.ceil(lower), lower)
    upper = np.where(model.whole, np.floor(upper), upper)
    # Bounds that cross mean an infeasible model, whose least bad state is still wanted.
    if (lower > upper).any() or ((lower == model.lower) & (upper == model.upper)).all():
        return model
    return replace(model, lower=lower, upper=upper)


def _without_idle_variables(model: Model) -> tuple[Model, Restore]:
    """A variable that is in no row and no product takes its cheapest value."""
    kept = (model.uses > 0) | (model.couplings > 0)
    nearest = np.clip(0, model.lower, model.upper)
    values = np.select([model.linear > 0, model.linear < 0], [model.lower, model.upper], nearest)

    def restore(states: np.ndarray) -> np.ndarray:
        full = np.tile(values, (len(states), 1))
        full[:, kept] = states
        return full

    return model.with_variables(kept), restore
