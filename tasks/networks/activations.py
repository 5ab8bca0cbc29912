"""Each activation once: as a function, as constraints, and the bits that those take."""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np

from .builder import Expression, ModelBuilder, scaled, spin, times

ActivationName = Literal["sign", "abs", "relu", "exp_relu"]


def bits_for(span: np.ndarray | float) -> np.ndarray:
    """How many bits an integer in 0…span takes."""
    return np.ceil(np.log2(span + 1))


class Activation(ABC):
    @abstractmethod
    def __call__(self, s: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def constrain(
        self, builder: ModelBuilder, name: str, s: Expression, low: int, high: int
    ) -> Expression:
        """Add variables that must equal the activation of s, which lies in low…high."""

    @abstractmethod
    def bits(self, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For |s| ≤ reach, the QUBO bits of the value, and the further bits of its constraints."""

    def range(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every activation is monotonic on each side of 0."""
        values = self(np.stack([low, high, np.clip(0, low, high)]))
        return values.min(axis=0), values.max(axis=0)


class Sign(Activation):
    """Ties go to +1."""

    def __call__(self, s: np.ndarray) -> np.ndarray:
        return 2 * (s >= 0).astype(s.dtype) - 1

    def constrain(
        self, builder: ModelBuilder, name: str, s: Expression, low: int, high: int
    ) -> Expression:
        return spin(builder.threshold(name, s, low, high))

    def bits(self, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.ones_like(reach), np.maximum(bits_for(reach) - 1, 0)


class Abs(Activation):
    def __call__(self, s: np.ndarray) -> np.ndarray:
        return np.abs(s)

    def constrain(
        self, builder: ModelBuilder, name: str, s: Expression, low: int, high: int
    ) -> Expression:
        size = builder.integer(name, 0, max(-low, high))
        builder.require(s + scaled(times(spin(builder.bit(f"{name}_sign")), size), -1))
        return size

    def bits(self, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return bits_for(reach), 1 + bits_for(reach)


class ReLU(Activation):
    def __call__(self, s: np.ndarray) -> np.ndarray:
        return np.maximum(s, 0)

    def constrain(
        self, builder: ModelBuilder, name: str, s: Expression, low: int, high: int
    ) -> Expression:
        size = Abs().constrain(builder, f"{name}_abs", s, low, high)
        value = builder.integer(name, 0, max(high, 0))
        builder.require(s + size + scaled(value, -2))
        return value

    def bits(self, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return bits_for(reach), 1 + 2 * bits_for(reach)


class ExpReLU(Activation):
    """ReLU, squared."""

    def __call__(self, s: np.ndarray) -> np.ndarray:
        return ReLU()(s) ** 2

    def constrain(
        self, builder: ModelBuilder, name: str, s: Expression, low: int, high: int
    ) -> Expression:
        root = ReLU().constrain(builder, f"{name}_relu", s, low, high)
        value = builder.integer(name, 0, max(high, 0) ** 2)
        builder.require(times(root, root) + scaled(value, -1))
        return value

    def bits(self, reach: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        root, further = ReLU().bits(reach)
        return bits_for(reach**2), further + root * (root + 1) / 2


ACTIVATIONS: dict[ActivationName, Activation] = {
    "sign": Sign(),
    "abs": Abs(),
    "relu": ReLU(),
    "exp_relu": ExpReLU(),
}
