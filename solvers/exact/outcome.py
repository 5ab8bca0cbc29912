"""What a method has found out about a model."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np


class Outcome(NamedTuple):
    spins: np.ndarray
    finished: bool
    facts: dict[str, Any]
    gap: float = 0.0
    """How much lower a state could still be."""
    history: Sequence[tuple[float, float, float]] = ()
    """The clock, and how far the best energy and the bound then were above the final energy."""
