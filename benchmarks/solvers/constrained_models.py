"""Hard public instances as plain constrained models, with their variables in a random order."""

import csv
from functools import partial

import dimod
import numpy as np
from measuring import DATA

from annealbench.tasks.file import File


def shuffled(variables):
    """An empty model whose order of variables gives nothing away."""
    cqm = dimod.CQM()
    for k in np.random.default_rng(0).permutation(len(variables)):
        cqm.add_variable("BINARY", variables[k])
    return cqm


def from_file(file):
    return File(path=DATA / file).model


def assignment(file):
    size, *numbers = map(int, (DATA / file).read_text().split())
    flows, distances = np.reshape(numbers, (2, size, size))
    cqm = shuffled(range(size**2))
    cqm.set_objective(dimod.BQM(np.kron(flows, distances), "BINARY"))
    grid = np.arange(size**2).reshape(size, size)
    for line in [*grid.tolist(), *grid.T.tolist()]:
        cqm.add_constraint_from_iterable([(v, 1) for v in line], "==", 1)
    return cqm


def knapsack(file):
    """The first instance of the file."""
    _, items, limits, _, *numbers = map(int, (DATA / file).read_text().split())
    profits, *weights = np.reshape(numbers[: items * (limits + 1)], (-1, items)).tolist()
    cqm = shuffled(range(items))
    cqm.set_objective([(v, -profit) for v, profit in enumerate(profits)])
    for row, limit in zip(weights, numbers[items * (limits + 1) :], strict=False):
        cqm.add_constraint_from_iterable(enumerate(row), "<=", limit)
    return cqm


def planted(size):
    """Five rows of four terms for each bit. A hidden state keeps them all, and zeros do not."""
    random = np.random.default_rng(0)
    hidden, cqm = random.integers(0, 2, size), shuffled(range(size))
    cqm.set_objective(enumerate(random.integers(-9, 10, size).tolist()))
    members = random.integers(0, size, (5 * size, 4))
    weights = random.integers(1, 6, members.shape) * random.choice([-1, 1], members.shape)
    limits = (weights * hidden[members]).sum(axis=1) + random.integers(3, 7, len(members))
    for own, row, limit in zip(members.tolist(), weights.tolist(), limits.tolist(), strict=True):
        cqm.add_constraint_from_iterable(zip(own, row, strict=True), "<=", limit)
    return cqm


def hard_instances():
    """By name, a function that builds the model, and the energy to reach."""
    names = ["labs030", "labs040", "labs050", "C500-9", "brock400-1", "R_500_005_1", "frb45-21-3"]
    names += ["a010_t10_orig_b004_l0.0001", "a010_t10_orig_b004_l0.001"]
    names += ["tai20a", "nug30", "kra30a", "10.100-00"]
    builders = {"assignment": assignment, "knapsack": knapsack}
    with (DATA / "hard_values.csv").open() as file:
        rows = {row["instance"]: row for row in csv.DictReader(file) if ".gph" not in row["file"]}
    rows["frb45-21-3"]["value"] = 44  # the best of QOBLIB's published runs; the optimum is 45
    return {
        name: (
            partial(builders.get(row["problem"], from_file), row["file"]),
            float(row["value"]) * (1 if row["sense"] == "min" else -1),
        )
        for name in names
        for row in [rows[name]]
    }
