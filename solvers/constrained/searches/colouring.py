"""One-hot groups with conflicts between them and no objective, as in a colouring or a timetable.

The number of conflicts serves as the objective, so a move has a price that is known at once.
"""

from dataclasses import replace
from typing import Self

from scipy import sparse

from ..groups import at_most_one_rows, disjoint_groups, shared_rows
from ..model import Model
from .walk import Walk


class Colouring(Walk):
    name = "colouring"

    @classmethod
    def of(cls, model: Model) -> Self | None:
        if model.linear.any() or model.quadratic.nnz or not at_most_one_rows(model).all():
            return None
        groups, is_group = disjoint_groups(model)
        if (groups.of < 0).any() or (model.least[~is_group] > 0).any():
            return None
        if (shared := shared_rows(model.with_rows(~is_group))) is None:
            return None
        return cls(
            replace(model.with_rows(is_group), quadratic=sparse.csr_array(shared + shared.T))
        )
