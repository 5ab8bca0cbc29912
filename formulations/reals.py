"""The removal of real variables that decide nothing: constants, and the slacks of rows.

Programs that write LP files add both kinds to models that are otherwise all binary.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from fractions import Fraction

import dimod
import numpy as np

from .feasibility import TOLERANCE, Exact, Limit, exact_limits, exact_terms, exactly
from .problem import Problem, Samples
from .qubo.bits import bounds_of, terms_of, value_of
from .rows import span

Terms = dict[tuple[Hashable, ...], Exact]


def without_idle_reals(model: dimod.ConstrainedQuadraticModel) -> Problem:
    """The same model without its fixed variables and real slacks. Other real variables stay.

    A slack is a real variable that is in one row and not in the objective. Its row becomes a range.
    """
    fixed, slacks = _idle(model)
    if model.num_soft_constraints() or not (fixed or slacks):
        return Problem(model)

    reduced, errors = dimod.ConstrainedQuadraticModel(), [0.0]
    gone = {*fixed, *(v for own in slacks.values() for v in own)}
    for v in model.variables:
        if v not in gone:
            lower, upper = model.lower_bound(v), model.upper_bound(v)
            reduced.add_variable(model.vartype(v), v, lower_bound=lower, upper_bound=upper)

    def stored(number: Limit) -> float:
        errors.append(math.fabs(exactly(float(number)) - number))
        return float(number)

    def listed(terms: Terms) -> list[tuple]:
        return [(*variables, stored(bias)) for variables, bias in terms.items()]

    def bounds(v: Hashable) -> tuple[Limit, Limit]:
        lower, upper = (end if math.isinf(end) else exactly(end) for end in bounds_of(model, v))
        return lower, upper

    objective = _substituted(model.objective, fixed)
    offset = objective.pop((), 0) + exactly(model.objective.offset)
    reduced.set_objective([*listed(objective), (float(offset),)])
    for label, constraint in model.constraints.items():
        terms = _substituted(constraint.lhs, fixed)
        constant = terms.pop((), 0)
        least, most = span({v: terms.pop((v,)) for v in slacks.get(label, ())}, bounds)
        lower, upper = exact_limits(constraint)
        lower, upper = lower - constant - most, upper - constant - least
        sides = [("==", upper)] if lower == upper else [(">=", lower), ("<=", upper)]
        for number, (sense, limit) in enumerate(s for s in sides if math.isfinite(s[1])):
            name = ("~upper", label) if number else label
            reduced.add_constraint_from_iterable(listed(terms), sense, stored(limit), name)

    def back(samples: Samples) -> Samples:
        variables, index = list(model.variables), model.variables.index
        values = np.zeros((len(samples.values), len(variables)))
        values[:, [index(v) for v in reduced.variables]] = samples.take(reduced.variables)
        values[:, [index(v) for v in fixed]] = [float(value) for value in fixed.values()]
        for label, own in slacks.items():
            row = model.constraints[label]
            for v in own:  # each takes up as much of what is missing as its bounds allow
                missing = row.rhs - value_of(row.lhs, Samples(values, variables))
                values[:, index(v)] = np.clip(missing / row.lhs.get_linear(v), *bounds_of(model, v))
        return Samples(values + 0.0, variables)

    return Problem(reduced, back, exact=max(errors) < TOLERANCE * 1e-6)


def _idle(
    model: dimod.ConstrainedQuadraticModel,
) -> tuple[dict[Hashable, Exact], dict[Hashable, list[Hashable]]]:
    """The values of the fixed variables, and the slacks by the label of their row."""
    fixed = {
        v: exactly(model.lower_bound(v))
        for v in model.variables
        if model.lower_bound(v) == model.upper_bound(v)
    }
    reals = {v: None for v in model.variables if model.vartype(v) is dimod.REAL and v not in fixed}
    if not reals:
        return fixed, {}

    rows: dict[Hashable, list[Hashable]] = defaultdict(list)
    for label, constraint in model.constraints.items():
        terms = terms_of(constraint.lhs)
        for variables, bias in terms:
            for v in reals.keys() & variables:
                rows[v] += [label] * len(variables)  # so that one in a product is no slack
                if len(terms) == len(variables) == 1 and constraint.sense.value == "==":
                    value = Fraction(exact_limits(constraint)[0]) / exactly(bias)
                    if model.lower_bound(v) <= float(value) <= model.upper_bound(v):
                        fixed[v] = value

    costs = dict(terms_of(model.objective))
    uses = Counter(v for variables in costs for v in variables)
    slacks = defaultdict(list)
    for v in (v for v in reals if v not in fixed):
        lower, upper = bounds_of(model, v)
        if len(rows[v]) == 1 and not uses[v]:
            slacks[rows[v][0]].append(v)
        elif not rows[v] and uses[v] == ((v,) in costs):  # only its cost, if any, sets its value
            best = min(max(0, lower), upper) if not uses[v] else lower if costs[v,] > 0 else upper
            if math.isfinite(best):
                fixed[v] = exactly(best)
    return fixed, dict(slacks)


def _substituted(expression: dimod.QuadraticModel, fixed: dict[Hashable, Exact]) -> Terms:
    total: Terms = defaultdict(int)
    for variables, bias in exact_terms(expression):
        factor = math.prod(fixed[v] for v in variables if v in fixed)
        total[tuple(v for v in variables if v not in fixed)] += bias * factor
    return total
