"""A colour for each open region, written in bits. The energy counts the borders that clash."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from itertools import pairwise

import dimod
import numpy as np
from scipy import sparse

from ...formulations.problem import Samples
from .reduction import Reduction
from .regions import UNCOLOURED


class Encoding(ABC):
    """Each pair of a region and an allowed colour has an indicator that is linear in the bits."""

    def __init__(self, reduction: Reduction, borders: np.ndarray) -> None:
        self.reduction = reduction
        self.options = {region: reduction.allowed(region) for region in reduction.open}
        self.pairs = [(v, colour) for v, colours in self.options.items() for colour in colours]
        self.borders = borders[np.isin(borders, list(self.options)).all(axis=1)]
        self.bits = {region: self.bits_of(region) for region in self.options}
        self.variables = [bit for bits in self.bits.values() for bit in bits]
        self._regions, self._colours = np.array(self.pairs, dtype=int).reshape(-1, 2).T

    @abstractmethod
    def bits_of(self, region: int) -> list[tuple[int, int]]: ...

    @abstractmethod
    def indicators(self) -> tuple[sparse.csr_array, np.ndarray]:
        """The matrix and the constants that turn bits into indicators."""

    @abstractmethod
    def constrain(self, model: dimod.ConstrainedQuadraticModel, region: int) -> None: ...

    @abstractmethod
    def penalty(self) -> float | dict[Hashable, float]:
        """Weights under which the energy is 0 for a proper colouring and positive otherwise."""

    def model(self) -> dimod.ConstrainedQuadraticModel:
        model = dimod.ConstrainedQuadraticModel()
        model.set_objective(self._clashes())
        for region, colours in self.options.items():
            if colours:
                self.constrain(model, region)
            else:
                model.objective.offset += 1
        return model

    def decode(self, samples: Samples) -> np.ndarray:
        """The open regions' colours. One whose bits name no single colour is not repaired."""
        matrix, constants = self.indicators()
        chosen = (samples.take(self.variables).astype(np.int32) @ matrix.T + constants) != 0
        owner = np.array(list(self.options)).searchsorted(self._regions.ravel())
        shape = len(owner), len(self.options)
        by_region = sparse.csr_array((np.ones_like(owner), (np.arange(len(owner)), owner)), shape)
        colours = chosen @ (by_region * self._colours[:, None])
        return np.where(chosen @ by_region == 1, colours, UNCOLOURED)

    def _clashes(self) -> dimod.BinaryQuadraticModel:
        number = np.full((len(self.reduction.neighbours), self.reduction.colours), -1)
        number[self._regions, self._colours] = np.arange(len(self.pairs))
        left, right = number[self.borders[:, 0]], number[self.borders[:, 1]]
        shared = (left >= 0) & (right >= 0)
        entries = np.ones(shared.sum()), (left[shared], right[shared])
        clash = sparse.csr_array(entries, (len(self.pairs),) * 2)

        matrix, constants = self.indicators()
        products = (matrix.T @ clash @ matrix).tocoo()
        products.eliminate_zeros()
        return dimod.BinaryQuadraticModel.from_numpy_vectors(
            matrix.T @ ((clash + clash.T) @ constants),
            (products.row, products.col, products.data),
            constants @ (clash @ constants),
            dimod.BINARY,
            variable_order=self.variables,
        )


class OneHot(Encoding):
    """Bit (v, c) says that region v has colour c."""

    def bits_of(self, region: int) -> list[tuple[int, int]]:
        return [(region, colour) for colour in self.options[region]]

    def indicators(self) -> tuple[sparse.csr_array, np.ndarray]:
        size = len(self.pairs)
        return sparse.eye_array(size, dtype=np.int32, format="csr"), np.zeros(size, np.int32)

    def constrain(self, model: dimod.ConstrainedQuadraticModel, region: int) -> None:
        ones = [(bit, 1) for bit in self.bits[region]]
        model.add_constraint_from_iterable(ones, "==", 1, label=region)
        model.constraints[region].lhs.mark_discrete()  # as add_discrete does, in half the time

    def penalty(self) -> float:
        return 1.0


class DomainWall(Encoding):
    """Bit (v, c) says that region v has colour c or a later one, so the first needs no bit."""

    def bits_of(self, region: int) -> list[tuple[int, int]]:
        return [(region, colour) for colour in self.options[region][1:]]

    def indicators(self) -> tuple[sparse.csr_array, np.ndarray]:
        first = np.diff(self._regions, prepend=-1) != 0
        identity = sparse.eye_array(len(first), dtype=np.int32, format="csr")
        own = np.flatnonzero(~first)
        return (identity[own] - identity[own - 1]).T.tocsr(), first.astype(np.int32)

    def constrain(self, model: dimod.ConstrainedQuadraticModel, region: int) -> None:
        for earlier, later in pairwise(self.bits[region]):
            model.add_constraint_from_iterable([(earlier, 1), (later, -1)], ">=", 0, label=later)

    def penalty(self) -> dict[Hashable, float]:
        """A second wall makes an indicator −1, which can gain 1 on each of the region's borders."""
        degrees = np.bincount(self.borders.ravel(), minlength=len(self.reduction.neighbours))
        return {bit: float(degrees[bit[0]] + 1) for bit in self.variables}


ENCODINGS: dict[str, type[OneHot | DomainWall]] = {"one_hot": OneHot, "domain_wall": DomainWall}
