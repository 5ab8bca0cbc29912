"""The models that the annealing benchmarks share, and how they are timed."""

import csv

import dimod
import networkx as nx
import numpy as np
from measuring import DATA

from annealbench.formulations import embed, find_embedding, hardware_graph, to_qubo
from annealbench.tasks.bnn import BNN
from annealbench.tasks.colouring import Colouring
from annealbench.tasks.file import File


def tts99(seconds, samples, optimum):
    """Infinite without a success."""
    share = np.mean(samples.record.energy <= optimum + 1e-9 * abs(optimum))
    if share == 0:
        return np.inf
    return seconds / len(samples) * (1 if share >= 0.99 else np.log(0.01) / np.log1p(-share))


def glass(graph, real=False, seed=0):
    source = np.random.default_rng(seed)
    ends = np.array(nx.convert_node_labels_to_integers(graph).edges).T
    count = ends.shape[1]
    couplings = source.normal(size=count) if real else source.choice([-1.0, 1.0], count)
    return dimod.BQM.from_numpy_vectors(np.zeros(len(graph)), (*ends, couplings), 0, "SPIN")


def bnn_qubo(encoding, samples, seed=0):
    task = BNN(encoding=encoding, samples=samples, seed=seed)
    return to_qubo(task.model, sufficient=task.penalty()).model


def on_pegasus(qubo):
    hardware = hardware_graph("pegasus")
    return embed(qubo, find_embedding(qubo, hardware), hardware).model


def published(name):
    """A public instance as a model to minimise, and its best known energy."""
    with open(DATA / "best_known.csv") as file:
        row = next(row for row in csv.DictReader(file) if row["instance"] == name)
    number = {"instance": int(name.split(".")[1])} if name.startswith("bqp") else {}
    model = to_qubo(File(path=DATA / row["file"], **number).model).model
    return model, float(row["value"]) * (-1 if row["sense"] == "max" else 1)


def tour(cities, seed=0):
    """A travelling salesman in one-hot form: dense, and dominated by its penalties."""
    points = np.random.default_rng(seed).uniform(0, 100, (cities, 2))
    distances = np.rint(np.linalg.norm(points[:, None] - points, axis=2))
    same, others = np.eye(cities), 1 - np.eye(cities)
    clashes = np.kron(same, others) + np.kron(others, same) - 2 * np.eye(cities**2)
    matrix = np.kron(np.roll(same, 1, axis=0), distances) + distances.max() * clashes
    return dimod.BQM(matrix, "BINARY") + 2 * cities * distances.max()


def colouring(name, colours):
    task = Colouring(path=DATA / "dimacs" / f"{name}.col", colours=colours)
    return to_qubo(task.model, sufficient=task.penalty()).model
