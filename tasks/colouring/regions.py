"""Regions and the borders between them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

UNCOLOURED = -1
MAX_REGIONS = 1_000_000


@dataclass(frozen=True)
class Map:
    names: Sequence[Hashable]
    borders: np.ndarray
    """One row of two region numbers for each border, the lower first."""
    repeated: int = 0
    loops: int = 0
    codes: Sequence[str] | None = None
    """Short labels for a picture."""
    places: np.ndarray | None = None
    outlines: Callable[[], np.ndarray] | None = None
    """Gives a shapely geometry for each region."""
    assumed: Sequence[str] = ()
    """By the reader of its file."""

    @classmethod
    def of(cls, names: Sequence[Hashable], pairs: Any, **further: Any) -> Self:
        """From pairs of region numbers, among which there may be repeats and self-loops."""
        low, high = np.sort(np.asarray(pairs, dtype=np.int64).reshape(-1, 2), axis=1).T
        keys = (low * len(names) + high)[low != high]
        borders = np.column_stack(np.divmod(np.unique(keys), len(names)))
        return cls(names, borders, len(keys) - len(borders), len(low) - len(keys), **further)

    @cached_property
    def neighbours(self) -> list[list[int]]:
        around: list[list[int]] = [[] for _ in self.names]
        for u, v in self.borders.tolist():
            around[u].append(v)
            around[v].append(u)
        return around

    @property
    def isolated(self) -> int:
        return len(self.names) - len(np.unique(self.borders))

    def clashes(self, colourings: np.ndarray) -> np.ndarray:
        """For each colouring and border, whether both sides have the same colour."""
        left, right = colourings[..., self.borders[:, 0]], colourings[..., self.borders[:, 1]]
        return (left == right) & (left != UNCOLOURED)

    def notes(self) -> list[str]:
        """What a user should know about how the input was taken."""
        counted = [
            (self.repeated, "repeated border", "counted once"),
            (self.loops, "self-loop", "ignored, as a region cannot differ from itself"),
            (self.isolated, "isolated region", "kept, and free to take any colour"),
        ]
        oddities = (f"{n:,} {what}{'s' * (n > 1)}: {fate}" for n, what, fate in counted if n)
        return [*self.assumed, *oddities]
