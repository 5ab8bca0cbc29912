"""The searches, each for one kind of structure."""

from ..groups import permutation_grid
from ..model import Model
from .base import Search
from .conflicts import Conflicts
from .permutation import Permutation
from .replicas import Replicas
from .tour import Tour
from .walk import Walk


def searches_for(model: Model) -> list[Search]:
    """One that is made for the model's structure if there is one, and else the general ones."""
    if not model.size:
        return [Search(model)]
    grid = permutation_grid(model)
    special = (
        Conflicts.of(model) if grid is None else Tour.of(model, grid) or Permutation.of(model, grid)
    )
    if special:
        return [special]
    replicas = Replicas.of(model)
    if replicas and replicas.suffices:
        return [replicas]
    return [Walk(model), replicas] if replicas else [Walk(model)]
