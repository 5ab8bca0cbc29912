"""Packing and covering problems: the lightest penalties, and the repair that makes them enough.

In these problems each bit has a *safe* value, which suits every constraint. A constraint only
limits how much of its room the unsafe bits may take. The repair keeps the unsafe bits that are
dearest to change, as far as they fit, and makes the others safe. If the constraint's weight is at
least the cost of each bit that it changes, the repaired objective is no higher than the energy.
No feasible answer is below the least energy, so a repaired ground state is optimal.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..problem import Samples
from .bits import extremes
from .conditions import Condition

_BATCH = 2**22
"""Terms of constraints, over all reads, that are held at once."""


@dataclass(frozen=True, eq=False)
class Repair:
    labels: list[Hashable]
    """The bits, from the dearest to change to the cheapest."""
    costs: np.ndarray
    """The most that changing each bit can do to the objective."""
    safe: np.ndarray
    takes: sparse.csr_array
    """[condition, bit]: the room that the bit takes when it is unsafe."""
    room: np.ndarray

    @classmethod
    def of(
        cls, objective: np.ndarray, conditions: list[Condition], labels: list[Hashable]
    ) -> "Repair | None":
        """None unless there are conditions, and every bit has a value that suits them all.

        `objective` is a `term_table` of the bits.
        """
        safe: dict[int, bool] = {}
        entries = []
        for row, condition in enumerate(conditions):
            least, most = extremes(condition.polynomial)
            if least != 0 and most != condition.width:
                return None
            for term, bias in condition.polynomial.items():
                if term and bias:
                    wanted = (bias < 0) == (least == 0)
                    if len(term) > 1 or safe.setdefault(term[0], wanted) != wanted:
                        return None
                    entries.append((row, term[0], abs(bias)))
        if not entries:
            return None

        ends = np.column_stack([objective["i"], objective["j"]]).ravel()
        costs = np.bincount(ends + 1, np.abs(objective["bias"]).repeat(2), len(labels) + 1)[1:]
        order = np.argsort(-costs, kind="stable")
        rows, bits, sizes = np.array(entries, dtype=np.int64).T
        shape = len(conditions), len(labels)
        takes = sparse.csr_array((sizes, (rows, np.argsort(order)[bits])), shape)
        takes.sort_indices()
        return cls(
            [labels[bit] for bit in order],
            costs[order],
            np.array([safe.get(bit, False) for bit in order.tolist()]),
            takes,
            np.array([condition.width for condition in conditions], dtype=np.int64),
        )

    def weights(self) -> list[float]:
        """For each condition, the cost of the dearest bit that it can ever have to change."""
        changed = _overflowing(self.takes.data, self.takes.indptr, self.room)
        rows = np.repeat(np.arange(len(self.room)), np.diff(self.takes.indptr))
        # Never 0, which would leave the condition out of the model.
        weights = np.full(len(self.room), min(self.costs[self.costs > 0], default=1.0))
        np.maximum.at(weights, rows[changed], self.costs[self.takes.indices[changed]])
        return weights.tolist()

    @cached_property
    def _by_bit(self) -> sparse.csr_array:
        return self.takes.T.tocsr()

    def __call__(self, samples: Samples) -> Samples:
        unsafe = samples.take(self.labels) != self.safe
        step = max(1, _BATCH // self.takes.nnz)
        for start in range(0, len(unsafe), step):
            batch = unsafe[start : start + step]
            taken = sparse.csr_array(batch) @ self._by_bit
            over = np.flatnonzero(taken.data > self.room[taken.indices])
            rows = taken.indices[over]
            broken = self.takes[rows]
            reads = np.searchsorted(taken.indptr, over, side="right") - 1
            reads = np.repeat(reads, np.diff(broken.indptr))
            sizes = broken.data * batch[reads, broken.indices]
            changed = _overflowing(sizes, broken.indptr, self.room[rows])
            batch[reads[changed], broken.indices[changed]] = False
        return Samples((unsafe != self.safe).astype(np.int8), self.labels)


def _overflowing(sizes: np.ndarray, starts: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Which entries of consecutive rows come at or after the point where their row is overfull."""
    totals = np.concatenate([[0], np.cumsum(sizes)])
    return totals[1:] > np.repeat(totals[starts[:-1]] + room, np.diff(starts))
