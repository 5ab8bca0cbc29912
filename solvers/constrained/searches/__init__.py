"""The searches, each for one kind of structure."""

from ..groups import permutation_grid
from ..model import Model
from .base import Search
from .colouring import Colouring
from .conflicts import Conflicts
from .focused import Focused
from .permutation import Kicks, Permutation
from .plateau import Plateau
from .replicas import Replicas
from .tour import Tour
from .walk import Walk


def searches_for(model: Model) -> list[Search]:
    """One that is made for the model's structure if there is one, and else the general ones."""
    if not model.size:
        return [Search(model)]
    grid = permutation_grid(model)
    if grid is not None:
        if tour := Tour.of(model, grid):
            return [tour]
        if permutation := Permutation.of(model, grid):
            return [permutation, Kicks(permutation)]
    if conflicts := Conflicts.of(model):
        return [search for search in (conflicts, Plateau.of(conflicts)) if search]
    if colouring := Colouring.of(model):
        return [search for search in (colouring, Focused.of(model)) if search]
    replicas = Replicas.of(model)
    if replicas and replicas.suffices:
        return [replicas]
    return [search for search in (Focused.of(model), Walk(model), replicas) if search]
