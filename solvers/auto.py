"""The solver `auto`: it picks other solvers by what the model is, and divides the time."""

import dimod

from ..formulations.problem import Model
from . import constrained
from .annealing.adapters import SimulatedAnnealing
from .base import Portfolio, Step
from .exact import Exact
from .milp.highs import HighsDirect

ENUMERABLE = 28
"""Variables whose states can all be tried in a moment."""
LARGE = 50_000
"""Variables beyond which the default reads and sweeps would not fit the default time limit."""


class Auto(Portfolio):
    libraries = ("highspy", "numba", "numpy")

    fill_time: bool = False
    """Let its annealers use the whole time limit. Results then vary with speed."""

    def steps(self, model: Model) -> list[Step]:
        if isinstance(model, dimod.BinaryQuadraticModel):
            return self._unconstrained(model)
        reason = "branch and bound handles constraints and integers exactly"
        highs = Step("highs_direct", HighsDirect(), reason)
        expressions = [model.objective, *(row.lhs for row in model.constraints.values())]
        products = sum(expression.num_interactions for expression in expressions)
        if constrained.takes(model):
            solver = constrained.ConstrainedAnnealing(fill_time=self.fill_time)
            annealer, too_many = Step("constrained_sa", solver, "there is no proof yet"), 500
        elif products:
            annealer, too_many = _annealing("there is no proof yet", fill_time=True), 50_000
        else:
            return [highs]
        if products > too_many:
            reason = f"{products:,} products would slow branch and bound"
            return [annealer._replace(reason=reason, share=0.9, suffices=True), highs]
        return [highs._replace(share=0.75), annealer]

    def _unconstrained(self, model: dimod.BinaryQuadraticModel) -> list[Step]:
        if model.num_variables <= ENUMERABLE:
            exact = Step("exact", Exact(), "the model is small enough to try every state")
            return [exact, _annealing("there is no proof yet", fill_time=False)]
        reason = "the model has no constraints and too many states to try"
        return [_annealing(reason, self.fill_time or model.num_variables > LARGE)]


def _annealing(reason: str, fill_time: bool) -> Step:
    return Step("sa", SimulatedAnnealing(fill_time=fill_time), reason)
