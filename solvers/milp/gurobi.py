"""Branch and cut by Gurobi."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from ...common.errors import InputError, Unsupported
from ..base import Job
from .base import NO_OPTIMUM, STRICT_TOLERANCE, Found, Milp, MilpSolver, SparseRow
from .options import OptionRules, refused_value, unknown_option

Row = tuple[float, SparseRow, float]
Products = dict[int, tuple[int, int]]
"""The two columns that each of these columns is the product of."""


class _Loaded(NamedTuple):
    model: Any
    x: dict[int, Any]
    products: Products


class Gurobi(MilpSolver):
    libraries = ("gurobipy",)
    option_rules = OptionRules(
        {"TimeLimit": "time_limit", "Threads": "threads", "Seed": "seed"},
        """MIPFocus Heuristics NoRelHeur* Presolve PreQLinearize PreMIQCPForm Method NodeMethod
        *Cuts CutPasses Symmetry VarBranch BranchDir RINS ImproveStart*""",
    )

    linearise: bool = False
    """Give it the linear model that HiGHS gets, and not the objective's products of bits."""

    def unavailable(self) -> str | None:
        import gurobipy

        try:
            _environment()
        except gurobipy.GurobiError as error:
            return f"Gurobi cannot start: {error}"
        return None

    def check_options(self) -> None:
        import gurobipy

        known = [name for name in dir(gurobipy.GRB.Param) if not name.startswith("_")]
        for name, value in (self.options or {}).items():
            if name not in known:
                raise unknown_option(name, known)
            with gurobipy.Env(empty=True) as trial:
                try:
                    trial.setParam("OutputFlag", 0)
                    trial.setParam(name, value)
                except (gurobipy.GurobiError, TypeError, ValueError):
                    raise refused_value(name, value) from None

    def load(self, milp: Milp) -> _Loaded:
        import gurobipy as gp

        model = gp.Model(env=_environment())
        products, rows = _native_products(milp, {} if self.linearise else milp.products)
        x = {
            column: model.addVar(lower, upper, vtype=_kind(lower, upper, whole))
            for column, (lower, upper, whole) in enumerate(milp.columns)
            if column not in products
        }
        if not any(whole for *_, whole in milp.columns):
            model.addVar(0, 0, vtype="I")  # only a mixed-integer model reports a bound

        def total(terms: SparseRow) -> Any:
            return gp.LinExpr([(bias, x[column]) for column, bias in terms if column in x])

        for lower, terms, upper in rows:
            ends = {"=": lower} if lower == upper else {">": lower, "<": upper}
            for sense, limit in ends.items():
                if math.isfinite(limit):
                    model.addLConstr(total(terms), sense, limit)
        objective = gp.QuadExpr(total(milp.objective))
        for column, bias in milp.objective:
            if column in products:
                objective.addTerms(bias, *(x[factor] for factor in products[column]))
        model.setObjective(objective)
        # Dual reductions could leave it unable to tell an infeasible model from an unbounded one.
        bounded = all(math.isfinite(upper - lower) for lower, upper, _ in milp.columns)
        settings = {"MIPGap": 0, "MIPGapAbs": 0, "DualReductions": int(bounded)}
        if milp.strict:
            settings |= dict.fromkeys(("FeasibilityTol", "IntFeasTol"), STRICT_TOLERANCE)
        for name, value in (settings | (self.options or {})).items():
            model.setParam(name, value)
        model.update()
        return _Loaded(model, x, products)

    def search(self, loaded: _Loaded, milp: Milp, job: Job) -> Found:
        from gurobipy import GRB

        model, x, products = loaded
        best = math.inf

        def record(_: Any, where: int) -> None:
            nonlocal best
            if where == GRB.Callback.MIPSOL and model.cbGet(GRB.Callback.MIPSOL_OBJ) < best:
                best = model.cbGet(GRB.Callback.MIPSOL_OBJ)
                milp.improved(model.cbGet(GRB.Callback.RUNTIME), best)

        model.Params.TimeLimit, model.Params.Threads = job.time_limit, job.threads
        model.Params.Seed = job.seed % GRB.MAXINT
        with _within_licence():
            model.optimize(record)
        if model.Status in (GRB.INFEASIBLE, GRB.INF_OR_UNBD):
            return Found()
        if model.Status == GRB.INTERRUPTED:  # Gurobi catches Ctrl-C itself
            raise KeyboardInterrupt
        if model.Status == GRB.UNBOUNDED:
            raise InputError(NO_OPTIMUM)
        if self.proves and model.Status not in (GRB.OPTIMAL, GRB.TIME_LIMIT):
            raise RuntimeError(f"Gurobi ended with the status {model.Status}")
        values = None
        if model.SolCount:
            found = dict(zip(x, model.getAttr("X", list(x.values())), strict=True))
            found |= {column: found[u] * found[v] for column, (u, v) in products.items()}
            values = [found[column] for column in range(len(found))]
        bound = model.ObjBound if abs(model.ObjBound) < GRB.INFINITY else -math.inf
        return Found(values, bound, timed_out=model.Status == GRB.TIME_LIMIT)


@cache
def _environment() -> Any:
    import gurobipy

    return gurobipy.Env(params={"OutputFlag": 0})


@contextmanager
def _within_licence() -> Iterator[None]:
    import gurobipy

    try:
        yield
    except gurobipy.GurobiError as error:
        if error.errno == gurobipy.GRB.Error.SIZE_LIMIT_EXCEEDED:
            raise Unsupported(
                "the model is too large for Gurobi's size-limited licence, which takes 2,000 "
                "variables and constraints, or 200 variables if there are products"
            ) from None
        if error.errno == gurobipy.GRB.Error.OUT_OF_MEMORY:
            raise MemoryError(str(error)) from None
        raise


def _kind(lower: float, upper: float, whole: bool) -> str:
    return "C" if not whole else "B" if (lower, upper) == (0, 1) else "I"


def _native_products(milp: Milp, candidates: Products) -> tuple[Products, list[Row]]:
    """The products of two bits that only the objective needs, and the rows without theirs."""
    columns, rows = milp.columns, list(milp.rows())
    products = {
        column: factors
        for column, factors in candidates.items()
        if all(_kind(*columns[factor]) == "B" for factor in factors)
    }
    used = [{column for column, _ in terms if column in products} for _, terms, _ in rows]
    for row, own in zip(rows, used, strict=True):
        if not (len(own) == 1 and _always_holds(row, min(own), candidates[min(own)])):
            for column in own:
                products.pop(column, None)
    return products, [row for row, own in zip(rows, used, strict=True) if own.isdisjoint(products)]


def _always_holds(row: Row, column: int, factors: tuple[int, int]) -> bool:
    """Whether the row only ties this product to its factors."""
    (lower, terms, upper), (u, v) = row, factors
    points = ({u: a, v: b, column: a * b} for a, b in product((0, 1), repeat=2))
    return all(
        lower <= sum(bias * point.get(c, math.nan) for c, bias in terms) <= upper
        for point in points
    )
