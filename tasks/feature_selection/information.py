"""Mutual information from binned data, in bits."""

from typing import Literal

import numpy as np

from ...common.errors import InputError

Binning = Literal["quantile", "width"]

MAX_FEATURES = 2000
"""The QUBO couples every pair."""
MAX_LEVELS = 32
"""Of a text column or of the label. The rarer values share one further level."""


def binned(values: np.ndarray, bins: int, binning: Binning) -> np.ndarray:
    """A small whole number per value. Missing values have a bin of their own."""
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return np.zeros(len(values), dtype=np.uint8)
    edges = ordered[1:][np.diff(ordered) > 0]
    if len(edges) >= bins and binning == "width":
        edges = np.linspace(ordered[0], ordered[-1], bins + 1)[1:-1]
    elif len(edges) >= bins:
        cuts, times = np.unique(
            ordered[np.arange(1, bins) * len(ordered) // bins], return_counts=True
        )
        # A value that fills whole bins, such as a common zero, is parted from those above it too.
        edges = np.union1d(cuts, np.nextafter(cuts[(times > 1) | (cuts == ordered[0])], np.inf))
    codes = np.zeros(len(values), dtype=np.uint8)
    for edge in edges:
        codes += values >= edge
    codes[np.isnan(values)] = len(edges) + 1
    return codes


def levels(values: np.ndarray) -> np.ndarray:
    """A small whole number per category, from the commonest down."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    rank = np.argsort(np.argsort(-counts, kind="stable"))
    return np.minimum(rank, MAX_LEVELS).astype(np.uint8)[codes]


def is_quantity(labels: np.ndarray) -> bool:
    """Whether the label is a measurement to be binned, rather than a class."""
    if labels.dtype.kind not in "fiu":
        return False
    distinct = np.unique(labels)
    return len(distinct) > (MAX_LEVELS if (distinct % 1 == 0).all() else 2)


def label_codes(labels: np.ndarray, bins: int, binning: Binning) -> np.ndarray:
    return binned(labels.astype(float), bins, binning) if is_quantity(labels) else levels(labels)


def information(features: np.ndarray, label: np.ndarray) -> np.ndarray:
    """I(Xᵢ; Y) on the diagonal, and I(Xⱼ; Y | Xᵢ) at [i, j]. `features` has a row per feature."""
    from .counting import joint_information

    order = np.argsort(label, kind="stable")
    ends = np.cumsum(np.bincount(label))
    counts = np.arange(len(label) + 1.0)
    joint = joint_information(
        np.ascontiguousarray(features[:, order]), ends, counts * np.log2(counts.clip(1))
    )
    alone = joint.diagonal()
    matrix = joint - alone[:, None] + np.diag(alone)  # the chain rule
    return np.where(matrix > 1e-12, matrix, 0.0)


def check_size(features: int, k: int) -> None:
    if features > MAX_FEATURES:
        raise InputError(f"{features:,} features exceed the limit of {MAX_FEATURES:,}")
    if k > features:
        raise InputError(f"k={k} is more than the {features} feature(s) of the data")
