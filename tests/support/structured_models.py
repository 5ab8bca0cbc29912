"""Small random models with each kind of structure, and with near-misses of it."""

from itertools import combinations, product

import dimod
import numpy as np


class Sketch:
    """A model whose variables and rows are added to dimod's in a random order."""

    def __init__(self, seed, near_miss):
        self.random, self.near_miss = np.random.default_rng(seed), near_miss
        self.domains, self.objective, self.rows = [], [], []

    def number(self, low, high):
        return int(self.random.integers(low, high + 1))

    def pick(self, options):
        return options[self.number(0, len(options) - 1)]

    def variable(self, kind="BINARY", low=0, high=1):
        self.domains.append((kind, -1 if kind == "SPIN" else low, high))
        return len(self.domains) - 1

    def bits(self, count):
        return [self.variable() for _ in range(count)]

    def linear(self, variables, low=-4, high=4):
        return [(v, self.number(low, high)) for v in variables]

    def products(self, variables, share=0.5):
        pairs = (pair for pair in combinations(variables, 2) if self.random.random() < share)
        return [(*pair, self.number(-5, 5)) for pair in pairs]

    def require(self, terms, sense, limit, **softness):
        self.rows.append((list(terms), sense, limit, softness))

    def spoil(self):
        """One small change, of the kind that a careless analysis would overlook."""
        v, change = self.number(0, len(self.domains) - 1), self.number(0, 6)
        k = self.number(0, len(self.rows) - 1)
        terms, sense, limit, softness = self.rows[k]
        if change == 0:
            *factors, value = terms[-1]
            terms[-1] = (*factors, value * self.pick([-1, 2, 0.5]))
        elif change == 1:
            terms.append((v, self.pick([-1, 1])))
        elif change == 2:
            limit += self.pick([-1, 1])
        elif change == 3:
            sense = self.pick(["<=", ">=", "=="])
        elif change == 4:
            other = self.number(0, len(self.domains) - 1)
            self.objective += [(v, self.number(-9, 9)), (v, other, self.number(-9, 9))]
        elif change == 5:
            self.require(self.linear({v, terms[-1][0]}), "<=", self.number(0, 2))
        else:
            softness = {"weight": self.number(1, 9)}
        self.rows[k] = terms, sense, limit, softness

    def model(self):
        if self.near_miss:
            self.spoil()
        cqm = dimod.CQM()
        for v in self.random.permutation(len(self.domains)).tolist():
            kind, low, high = self.domains[v]
            cqm.add_variable(kind, v, lower_bound=low, upper_bound=high)
        cqm.set_objective([*self.objective, (3,)])
        for k in self.random.permutation(len(self.rows)).tolist():
            terms, sense, limit, softness = self.rows[k]
            cqm.add_constraint_from_iterable(terms, sense, limit, f"row {k}", **softness)
        return cqm


def ones(variables):
    return [(v, 1) for v in variables]


def general(s):
    kinds = [("BINARY",), ("SPIN",), ("INTEGER", -2, 3), ("INTEGER", 4, 5), ("INTEGER", 2, 2)]
    x = [s.variable(*s.pick(kinds)) for _ in range(5)]
    s.objective += s.linear(x) + s.products(x) + [(x[0], x[0], s.number(-2, 2))]
    point = [s.pick(domain[1:]) for domain in s.domains]
    for _ in range(s.number(1, 3)):
        unit = s.pick([1, 1, 0.25, 3])
        terms = s.linear(x) + s.products(x, s.pick([0, 0.3])) + [(x[1], x[1], s.number(0, 1))]
        terms = [(*term[:-1], unit * term[-1]) for term in terms]
        total = sum(term[-1] * np.prod([point[v] for v in term[:-1]]) for term in terms)
        s.require([(2,), *terms], s.pick(["<=", ">=", "=="]), total + 2)


def soft(s):
    x = s.bits(8)
    s.objective += s.linear(x) + s.products(x, 0.2)
    for _ in range(3):
        softness = {"weight": s.number(1, 6) / 2, "penalty": s.pick(["linear", "quadratic"])}
        s.require(s.linear(x), s.pick(["<=", ">=", "=="]), s.number(-3, 3), **softness)
    s.require(ones(x), "<=", 5)


def slacks(s):
    x, price = s.bits(6), s.pick([0, 0, -2, 3])
    s.objective += s.linear(x, -9, 3) + s.products(x, 0.3)
    digits = [(s.variable(), weight) for weight in s.pick([(1, 2, 4), (1, 1, 3), (1, 4, 5)])]
    s.objective += [(v, price * weight) for v, weight in digits]
    s.require(s.linear(x, 1, 5) + digits, "==", s.number(7, 12))
    s.require([*s.linear(x), (s.variable("INTEGER", -1, 4), s.pick([-1, 1, 2]))], "==", 1)


def priced_slacks(s):
    x = s.bits(5)
    s.objective += s.linear(x)
    for _ in range(3):
        waived, signs = s.variable(), [s.pick([-1, 1]) for _ in range(3)]
        literals = zip(s.random.choice(x, 3, replace=False).tolist(), signs, strict=True)
        s.require([*literals, (waived, 1)], ">=", 1 - signs.count(-1))
        s.objective.append((waived, s.number(1, 9)))
    over, under = (s.variable("INTEGER", 0, s.pick([3, 10])) for _ in range(2))
    s.require([*s.linear(x, 0, 2), (over, -1), (under, 1)], "==", 4)
    s.objective += s.linear([over, under], 1, 4)


def squared_sums(s):
    x = [s.variable("SPIN") for _ in range(5)]
    for shift in (1, 2, 3):
        total = s.variable("INTEGER", -s.pick([1, 4]), 4)
        s.require([*((u, v, 1) for u, v in zip(x, x[shift:], strict=False)), (total, -1)], "==", 0)
        s.objective += [(total, total, s.number(1, 3)), (total, s.number(-5, 5))]


def definitions(s):
    x, (both, fires, linked) = s.bits(5), s.bits(3)
    total, greatest = s.variable("INTEGER", -3, 3), s.variable("INTEGER", 0, 6)
    s.require([(x[0], x[1], 1), (both, -1)], "==", 0)
    for sense, limit in [(">=", -1), ("<=", 1)]:
        s.require([*ones([both, *x[2:]]), (fires, -3)], sense, limit)
    s.require([(fires, x[0], 2), (x[3], -3), (x[4], 1), (total, -1)], "==", 0)
    for v in x[1:3]:
        s.require([(v, -1), (linked, 1)], "<=", 0)
    s.require([*ones(x[1:3]), (linked, -1)], "<=", 1)
    for _ in range(2):
        s.require([*s.linear(x[:3], 0, 2), (greatest, -1)], "<=", 0)
    s.objective += [*s.linear([*x, fires, linked]), (total, fires, s.number(-3, 3)), (greatest, 2)]


def magnitudes(s):
    x = [s.variable("INTEGER", -1, 1) for _ in range(3)]
    for _ in range(2):
        sign, size = s.variable(), s.variable("INTEGER", 0, 6)
        s.require([*s.linear(x, -2, 2), (size, 1), (sign, size, -2)], "==", 0)
        s.objective += [(size, s.number(-3, 3)), (size, x[0], s.number(-2, 2))]
    s.objective += s.linear(x)


def one_hot(s):
    groups = [s.bits(s.number(2, 4)) for _ in range(3)]
    x = [v for group in groups for v in group]
    s.objective += s.linear(x) + s.products(x, 0.3)
    s.require(s.linear(x, 0, 5), "<=", 8)
    for group in groups:
        s.require(ones(group), "==", 1)


def holdings(s):
    """Amounts that are 0 or at least 2, of which only two may be held."""
    amounts, held = [s.variable("INTEGER", 0, 4) for _ in range(4)], s.bits(4)
    s.objective += s.linear(amounts) + s.products(amounts)
    s.require(ones(amounts), "==", 6)
    s.require(ones(held), "<=", 2)
    for amount, bit in zip(amounts, held, strict=True):
        s.require([(amount, 1), (bit, -4)], "<=", 0)
        s.require([(amount, 1), (bit, -2)], ">=", 0)


def _grid(s, lines, columns):
    grid = np.reshape(s.bits(lines * columns), (lines, columns))
    for line in grid.tolist():
        s.require(ones(line), "==", 1)
    for column in grid.T.tolist():
        s.require(ones(column), "==" if lines == columns else "<=", 1)
    return grid


def permutation(s):
    x = _grid(s, *s.pick([(3, 3), (4, 4), (3, 4), (2, 5)])).ravel().tolist()
    s.objective += s.linear(x) + s.products(x)


def conflicts(s):
    x = s.bits(10)
    cover, heaviest = s.number(0, 1), s.pick([1, 5])
    s.objective += s.linear(x, 1, heaviest) if cover else s.linear(x, -heaviest, -1)
    for _ in range(14):
        members = s.random.choice(x, 2 if cover else s.number(2, 3), replace=False).tolist()
        s.require(ones(members), ">=" if cover else "<=", 1)


def clauses(s):
    x = s.bits(7)
    s.objective += s.linear(x)
    for k in range(14):
        signs, waiver = [s.pick([-1, 1]) for _ in range(3)], ones(s.bits(k < 4))
        literals = zip(s.random.choice(x, 3, replace=False).tolist(), signs, strict=True)
        s.require([*literals, *waiver], ">=", 1 - signs.count(-1))
        s.objective += [(v, s.number(1, 9)) for v, _ in waiver]


def colouring(s):
    regions = [s.bits(3) for _ in range(5)]
    for region in regions:
        s.require(ones(region), "==", 1)
    form = s.number(0, 2)
    for first, second in combinations(regions, 2):
        pairs = list(zip(first, second, strict=True)) if s.number(0, 2) else []
        if form == 0:
            for pair in pairs:
                s.require(ones(pair), "<=", 1)
        elif form == 1 and pairs:
            s.require([(*pair, s.number(1, 2)) for pair in pairs], "==", 0)
        else:
            s.objective += [(*pair, s.number(1, 3)) for pair in pairs]


STRUCTURES = [
    clauses,
    colouring,
    general,
    soft,
    slacks,
    priced_slacks,
    squared_sums,
    definitions,
    magnitudes,
    one_hot,
    holdings,
    permutation,
    conflicts,
]


def random_model(structure, seed, near_miss=False):
    sketch = Sketch(seed, near_miss)
    structure(sketch)
    return sketch.model()


def tour(distances, seed, fixed_start=False, extra=()):
    """Variable size·k + c says that city c comes k-th."""
    s, size = Sketch(seed, False), len(distances)
    grid = _grid(s, size, size).tolist()
    for k, a, b in product(range(size), repeat=3):
        if a != b:
            s.objective.append((grid[k][a], grid[(k + 1) % size][b], distances[a][b]))
    if fixed_start:
        s.require([(grid[0][0], 1)], "==", 1)
    s.objective += extra
    return s.model()


def judged(cqm, states):
    """Energies, and which rows hold, by dimod's arithmetic. It is exact for these numbers."""

    def value(expression):
        own = [cqm.variables.index(v) for v in expression.variables]
        if not own:
            return np.full(len(states), expression.offset)
        return expression.energies((states[:, own], list(expression.variables)))

    energies, feasible, holds = value(cqm.objective), np.ones(len(states), bool), []
    for row in cqm.constraints.values():
        excess = value(row.lhs) - row.rhs
        excess = {"<=": excess, ">=": -excess, "==": abs(excess)}[row.sense.value].clip(0)
        holds.append(excess == 0)
        if row.lhs.is_soft():
            energies += row.lhs.weight() * excess ** (1 if row.lhs.penalty() == "linear" else 2)
        else:
            feasible &= excess == 0
    return energies, feasible, np.transpose(holds)


def optimum(cqm):
    """By trying every state. It is infinite if none is feasible."""
    domains = [
        np.arange(cqm.lower_bound(v), cqm.upper_bound(v) + 1, 1 + (cqm.vartype(v) is dimod.SPIN))
        for v in cqm.variables
    ]
    states = np.stack(np.meshgrid(*domains), axis=-1).reshape(-1, len(domains))
    energies, feasible, _ = judged(cqm, states)
    return energies[feasible].min(initial=np.inf)
