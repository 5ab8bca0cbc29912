"""Weak learners, and the ways that they vote."""

import math
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

TIE = 1e-9
"""Added to every margin, so that a tie goes to +1 whatever the rounding."""


class Rows(NamedTuple):
    features: np.ndarray
    labels: np.ndarray
    """−1 or +1."""

    def take(self, index: np.ndarray) -> "Rows":
        return Rows(self.features[index], self.labels[index])


class Ensemble(NamedTuple):
    """A weighted vote of learners, which may be ensembles themselves."""

    learners: Sequence[Any]
    weights: np.ndarray
    threshold: float = 0.0

    def margin(self, features: np.ndarray) -> np.ndarray:
        return votes(self.learners, features) @ self.weights - self.threshold + TIE

    def predict(self, features: np.ndarray) -> np.ndarray:
        return np.where(self.margin(features) > 0, 1, -1)

    def accuracy(self, rows: Rows) -> float:
        return float(np.mean(self.predict(rows.features) == rows.labels))

    def first(self, count: int) -> "Ensemble":
        return Ensemble(self.learners[:count], self.weights[:count])


def votes(learners: Sequence[Any], features: np.ndarray) -> np.ndarray:
    """−1 or +1 for each row and learner."""
    cast = np.empty((len(features), len(learners)))
    for column, learner in enumerate(learners):
        cast[:, column] = learner.predict(features)
    return cast


def adaboost(
    rows: Rows,
    count: int,
    depth: int,
    seed: int,
    emphasis: np.ndarray | None = None,
    deadline: float = math.inf,
) -> Ensemble:
    """`count` trees, each fitted to the rows that those before it got wrong, or fewer if late."""
    from sklearn.tree import DecisionTreeClassifier

    emphasis = np.ones(len(rows.labels)) if emphasis is None else emphasis
    random = np.random.RandomState(seed % 2**32)
    trees, weights = [], np.empty(count)
    for index in range(count):
        emphasis = emphasis / emphasis.sum()
        tree = DecisionTreeClassifier(max_depth=depth, random_state=random)
        trees.append(tree.fit(*rows, sample_weight=emphasis))
        right = tree.predict(rows.features) == rows.labels
        error = np.clip(emphasis[~right].sum(), 1e-10, 0.5)
        weights[index] = np.log((1 - error) / error) / 2
        emphasis = emphasis * np.exp(np.where(right, -weights[index], weights[index]))
        if time.perf_counter() >= deadline:
            break
    return Ensemble(trees, weights[: len(trees)])


def vote_of(pool: Sequence[Any], weights: np.ndarray, rows: Rows, fit_threshold: bool) -> Ensemble:
    """The learners that have any weight. With none, the vote goes to the commoner class."""
    chosen = np.flatnonzero(weights)
    ensemble = Ensemble([pool[index] for index in chosen.tolist()], weights[chosen].astype(float))
    if not len(chosen):
        return ensemble._replace(threshold=-float(rows.labels.mean()))
    if not fit_threshold:
        return ensemble
    sums = votes(ensemble.learners, rows.features) @ ensemble.weights
    levels, level_of = np.unique(sums.round(9), return_inverse=True)
    cuts = np.concatenate([[levels[0] - 1], (levels[:-1] + levels[1:]) / 2, [levels[-1] + 1]])
    errors = np.concatenate([[0], np.cumsum(np.bincount(level_of, rows.labels))])  # less a constant
    return ensemble._replace(threshold=cuts[np.lexsort((np.abs(cuts), errors))[0]])


def unit_rows(features: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Standardised, then each row scaled to length one. A missing value becomes the mean."""
    standard = np.nan_to_num((features - mean) / np.where(spread > 0, spread, 1))
    length = np.linalg.norm(standard, axis=1, keepdims=True)
    return standard / np.where(length > 0, length, 1)
