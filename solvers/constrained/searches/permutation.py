"""Permutations with any quadratic cost. A move swaps two lines, at a price kept up to date."""

from typing import NamedTuple, Self

import numpy as np

from ..model import Model
from .base import Anneal
from .primitives import exponential, kernel, new_chance

_LARGEST = 80
"""Columns. The table of couplings grows with their fourth power."""


class State(NamedTuple):
    columns: np.ndarray
    fields: np.ndarray
    pairs: np.ndarray
    """What a swap of two lines costs beyond its four fields."""
    energies: np.ndarray
    """Now, and the lowest so far."""
    best: np.ndarray
    turn: np.ndarray
    chance: np.ndarray


class Permutation(Anneal):
    name = "permutation"

    @classmethod
    def of(cls, model: Model, grid: np.ndarray) -> Self | None:
        return cls(model, grid) if grid.shape[1] <= _LARGEST else None

    def __init__(self, model: Model, grid: np.ndarray) -> None:
        """Lines that cost nothing are added until the grid is square."""
        super().__init__(model)
        self._grid, size = grid, grid.shape[1]
        numbers = np.append(model.linear, model.quadratic.data)
        small = (numbers == np.rint(numbers)).all() and 4 * size * abs(numbers).max() < 2**24
        dtype = np.float32 if small else np.float64
        self._linear = np.zeros((size, size), dtype)
        self._linear[: len(grid)] = model.linear[grid]
        cell, pairs = np.argsort(grid.ravel()), model.quadratic.tocoo()
        couplings = np.zeros((size**2, size**2), dtype)
        couplings[cell[pairs.row], cell[pairs.col]] = pairs.data
        self._couplings, every = couplings.reshape((size,) * 4), np.arange(size)
        self._couplings[every, :, every, :] = self._couplings[:, every, :, every] = 0
        self.moves_per_sweep = size * (size - 1) // 2
        self.sweep_seconds = 1e-9 * self.moves_per_sweep * (5 + size**2 / 40)

    def start(self, random: np.random.Generator) -> State:
        table, lines = self._couplings, np.arange(len(self._linear))
        columns = random.permutation(lines)
        fields = (self._linear + table[lines, columns].sum(axis=0)).ravel()
        i, j = lines[:, None], lines
        pairs = table[i, columns[i], j, columns[j]] + table[i, columns[j], j, columns[i]]
        turn = np.array([0, 1])
        return State(columns, fields, pairs, np.zeros(2), columns.copy(), turn, new_chance(random))

    def advance(self, state: State, temperature: float, moves: int) -> tuple[float, float]:
        table = self._couplings.reshape(len(state.fields), -1)
        return _advance(table, state, temperature, moves), state.energies[1]

    def finish(self, state: State) -> np.ndarray:
        states, lines = np.zeros((1, self.model.size)), len(self._grid)
        states[0, self._grid[np.arange(lines), state.best[:lines]]] = 1
        return states


@kernel
def _advance(table: np.ndarray, state: State, temperature: float, moves: int) -> int:
    columns, fields, pairs, energies, best, turn, chance = state
    size, climbs = len(columns), 0
    i, j = turn[0], turn[1]
    for _ in range(moves):
        j += 1
        if j == size:
            i = i + 1 if i < size - 2 else 0
            j = i + 1
        a, b = columns[i], columns[j]
        ia, ib, ja, jb = i * size + a, i * size + b, j * size + a, j * size + b
        cost = (fields[ib] - fields[ia]) + (fields[ja] - fields[jb]) + pairs[i, j]
        # Always taking a swap that costs nothing could lead round in a circle.
        if cost > temperature * (exponential(chance) - 0.1):
            continue
        columns[i], columns[j] = b, a
        for k in range(len(fields)):
            fields[k] += (table[ib, k] - table[ia, k]) + (table[ja, k] - table[jb, k])
        for k in range(size):
            c, first = columns[k], k * size
            pairs[i, k] = pairs[k, i] = table[ib, first + c] + table[i * size + c, first + b]
            pairs[j, k] = pairs[k, j] = table[ja, first + c] + table[j * size + c, first + a]
        climbs += cost > 0
        energies[0] += cost
        if energies[0] < energies[1]:
            energies[1] = energies[0]
            for k in range(size):
                best[k] = columns[k]
    turn[0], turn[1] = i, j
    return climbs
