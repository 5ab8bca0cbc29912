"""The output scale, chosen on the training rows by short classical searches.

Whole-number outputs can seldom come near targets of ±1, and without a scale the best network often
outputs 0. Only the scale is kept from these searches, never their networks.
"""

import math
from functools import partial

import numpy as np

from ..networks.losses import Errors, Patterns, SquaredError
from ..networks.network import Network
from .descent import descend

MAX_ROWS = 100
MULTIPLES = (1, 1.25, 1.5)
"""A larger scale asks for wider margins, which can mend errors that the closest fit leaves."""


def output_scale(network: Network, patterns: Patterns, deadline: float = math.inf) -> int:
    """The scale of the closest fit, or a larger one if its best networks make fewer errors."""
    patterns = patterns.at_most(MAX_ROWS)
    errors, unscaled = Errors(patterns), SquaredError(patterns)
    search = partial(descend, network, patterns.inputs, deadline=deadline)

    found = search(lambda outputs: _at_own_scale(unscaled, outputs)[1])
    scales, losses = _at_own_scale(unscaled, network.outputs(found, patterns.inputs))
    closest = scales[np.lexsort((scales, losses.round(9)))[0]]

    tried = {}
    for scale in sorted({math.ceil(closest * multiple) for multiple in MULTIPLES}):
        loss = SquaredError(patterns, scale)
        outputs = network.outputs(np.vstack([found, search(loss)]), patterns.inputs)
        tried[scale] = errors(outputs[loss(outputs) == loss(outputs).min()]).max()
        if tried[scale] <= errors.floor():
            break
    return min(tried, key=tried.__getitem__)


def _at_own_scale(loss: SquaredError, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each network's least-squares scale, rounded, and its squared error at that scale."""
    power = (loss.rows * outputs**2).sum(axis=(1, 2))
    match = (loss.targets * outputs).sum(axis=(1, 2))
    scale = np.maximum(np.rint(power / np.maximum(match, 1)), 1)
    return scale, power / scale**2 - 2 * match / scale + loss.rows.sum() * len(loss.targets)
