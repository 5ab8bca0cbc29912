"""How far apart a model's energies are, and so by how much a bound may fall short in a proof."""

import math
from typing import NamedTuple

import dimod
import numpy as np

from ...formulations.precision import objective_step


class Resolution(NamedTuple):
    rounding: float
    """The most by which converting and reducing the model can move an energy."""
    tolerance: float
    """A proven optimum is at most this far above the true one."""
    unit: float
    """Energies differ by multiples of this, give or take half the tolerance. 0 if there is none."""

    @classmethod
    def of(cls, bqm: dimod.BinaryQuadraticModel, step: float) -> "Resolution":
        """`step` is the least difference between energies that a proof must see."""
        linear, (rows, columns, biases), _ = bqm.to_numpy_vectors(sort_labels=False)
        sizes = np.abs(np.concatenate([linear, biases]))
        rounding = float((8 * len(linear) + len(biases)) * 2.0**-52 * sizes.sum())
        tolerance = max(8 * rounding, 1e-3 * step)
        if bqm.vartype is dimod.SPIN:  # the terms in bits show the steps between energies
            sums = sum(np.bincount(ends, biases, len(linear)) for ends in (rows, columns))
            linear, biases = 2 * (linear - sums), 4 * biases
        terms, unit = np.concatenate([linear, biases]), 0.0
        for grain in (objective_step(sizes), sizes[sizes > 0].min()) if sizes.any() else ():
            whole = np.rint(terms / grain)
            if np.abs(terms - whole * grain).sum() <= tolerance / 4 and abs(whole).max() < 2**53:
                unit = max(unit, float(grain * np.gcd.reduce(whole.astype(np.int64))))
        return cls(rounding, tolerance, unit if unit > 4 * tolerance else 0.0)

    def margin(self, parts: int) -> float:
        """Each part's search may ignore states that beat its best one by no more than this."""
        return self.unit - self.tolerance if self.unit else self.tolerance / (2 * parts)

    def bound(self, energy: float, gap: float) -> float:
        """From a state's energy and the sum of the gaps that the searches left."""
        gap += self.tolerance
        return energy - (self.unit * math.floor(gap / self.unit) if self.unit else gap)
