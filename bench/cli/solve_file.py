"""`annealbench solve`: one instance file, one answer, and the reasons for each choice."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import dimod

from ...common.errors import InputError, Unsupported
from ...formulations.problem import Model
from ...solvers import constrained
from ...tasks.file import File
from ...tasks.readers.lp import SENSE
from ...tasks.readers.maps import map_format
from .. import direct
from ..plan.options import RunLimits
from ..plan.plugins import Sweep, choose, create
from ..store.columns import Row
from .solve_output import note

MAP_FORMATS = ("col", "geojson")
ENUMERABLE = 28
"""Variables whose states can all be tried in a moment."""
LARGE = 50_000
"""Variables beyond which the default reads and sweeps would not fit the default time limit."""
PROVEN = ("optimal", "infeasible")
FILL_TIME = {"fill_time": True}


@dataclass(frozen=True)
class SolveRequest:
    """The command's options. None stands for one that was not given."""

    path: Path
    solver: str | None = None
    format: str | None = None
    instance: int | None = None
    sense: str | None = None
    colours: int | None = None
    best_known: float | None = None
    settings: Sequence[str] = ()
    """Each is `name=value`, for the solver, `formulation` or `budget`."""
    limits: Mapping[str, Any] = field(default_factory=dict)


class _Choice(NamedTuple):
    solver: str
    reason: str
    parameters: Mapping[str, Any] = {}
    share: float = 1.0
    """Of the time that is left."""
    suffices: bool = False
    """Whether any feasible answer from it ends the search. Otherwise only a proof does."""


def solve_file(request: SolveRequest) -> Row:
    """A row as from `direct.solve`."""
    limits = {name: value for name, value in request.limits.items() if value is not None}
    create(RunLimits, limits, "solve")
    settings = _grouped(request.settings)
    if not request.solver and (settings["solver"] or settings["formulation"]):
        raise InputError("parameters belong to a solver: name one with --solver")
    if settings["budget"]:
        limits["budget"] = settings["budget"]
    solver = request.solver and _solver(request.solver, settings["solver"], "time_limit" in limits)

    format = request.format and request.format.lower()
    if request.colours is not None or (format or map_format(request.path)) in MAP_FORMATS:
        return _colour(request, format, solver, settings["formulation"], limits)
    task = _task(request, format)
    if solver:
        row = direct.solve(task, solver, settings["formulation"], **limits)
    else:
        row = _solve_by_default(task, limits)
    return row | _against_reference(task, row) | {"instance": task.instance}


def _grouped(settings: Sequence[str]) -> dict[str, dict[str, Any]]:
    groups: dict[str, dict[str, Any]] = {"solver": {}, "formulation": {}, "budget": {}}
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(
                f"expected one file and then PARAMETER=VALUE, but found {setting!r}. "
                "For several files, use: annealbench run task=file 'task.path=GLOB'"
            )
        group, _, name = ("formulation.name" if key == "formulation" else key).rpartition(".")
        if (group or "solver") not in groups:
            raise InputError(f"{key}: parameters are for the {', '.join(groups)}, not {group}")
        groups[group or "solver"][name] = _value(key, text)
    return groups


def _value(key: str, text: str) -> Any:
    """As `run` reads it."""
    from ..plan.overrides import parse_value  # Hydra is slow to import

    if not text:
        raise InputError(f"{key}= has no value; leave no space after the =")
    if isinstance(value := parse_value(text), Sweep):
        raise InputError(
            f"{key}={text} is a sweep, which is for `annealbench run`; write a list as [a,b]"
        )
    return value


def _solver(name: str, parameters: Mapping[str, Any], fill_time: bool) -> dict[str, Any]:
    """Checked before the file is read. An annealer that is given time uses it."""
    choice = choose("solver", {"name": name, **parameters})
    create(choice.kind, choice.parameters, f"solver {name}")
    sized = {"num_reads", "num_sweeps"} & parameters.keys()
    if fill_time and not sized and "fill_time" in choice.kind.model_fields:
        return {"name": name, **FILL_TIME, **parameters}
    return {"name": name, **parameters}


def _colour(
    request: SolveRequest, format: str | None, solver: Any, formulation: Any, limits: Any
) -> Row:
    from .solve_colouring import solve_colouring

    given: dict[str, Any] = {"--instance": request.instance, "--sense": request.sense}
    given |= {"--best-known": request.best_known}
    for option in (option for option, value in given.items() if value is not None):
        raise InputError(f"{option} has no bearing on a colouring")
    return solve_colouring(request.path, request.colours, solver, format, formulation, **limits)


def _task(request: SolveRequest, format: str | None) -> File:
    """Reads the file, and says what it was taken to mean."""
    if request.sense and not re.fullmatch(SENSE, request.sense, re.IGNORECASE):
        raise InputError(f"--sense is min or max, not {request.sense!r}")
    maximise = request.sense.lower().startswith("max") if request.sense else None
    given = {"format": format, "maximise": maximise, "best_known": request.best_known}
    number = 1 if request.instance is None else request.instance
    task = create(File, given | {"path": request.path, "instance": number}, "solve")
    for sentence in task.notes():
        note(sentence)
    return task


def _solve_by_default(task: File, limits: dict[str, Any]) -> Row:
    """Each choice in turn, until one settles it. The best answer stands."""
    seconds = limits.get("time_limit", RunLimits().time_limit)
    rows: list[Row] = []
    for name, reason, parameters, share, suffices in _choices(task.model, "time_limit" in limits):
        note(f"Solver: {name}, {reason}.")
        given = limits | {"time_limit": share * max(seconds - _total(rows, "wall_s"), 0.01)}
        try:
            rows.append(direct.solve(task, {"name": name, **parameters}, **given))
        except Unsupported as error:
            note(f"It cannot take this model: {error}.")
            continue
        if rows[-1]["status"] in PROVEN or (suffices and rows[-1]["feasible"]):
            break
    if not rows:
        raise InputError("no default solver can take this model")

    def cost(row: Row) -> tuple[bool, bool, float, bool]:
        value = (1 if task.sense == "min" else -1) * (row["objective"] or 0)
        return not row["feasible"], row["status"] != "infeasible", value, row["status"] != "optimal"

    best = min(rows, key=cost)
    if best["status"] != "infeasible":
        best["bound"] = next((row["bound"] for row in rows if "bound" in row), None)
    return best | {name: _total(rows, name) for name in ("wall_s", "cpu_s")}


def _total(rows: list[Row], column: str) -> float:
    return sum(row.get(column, 0.0) for row in rows)


def _choices(model: Model, timed: bool) -> list[_Choice]:
    if isinstance(model, dimod.BinaryQuadraticModel):
        if model.num_variables <= ENUMERABLE:
            exact = _Choice("exact", "as the model is small enough to try every state")
            return [exact, _Choice("sa", "as there is no proof yet")]
        reason = "as the model has no constraints and too many states to try"
        if timed or model.num_variables > LARGE:
            return [_Choice("sa", reason, FILL_TIME)]
        return [_Choice("sa", f"{reason}; with --time-limit it searches for longer")]

    highs = _Choice("highs_direct", "as branch and bound handles constraints and integers exactly")
    expressions = [model.objective, *(constraint.lhs for constraint in model.constraints.values())]
    products = sum(expression.num_interactions for expression in expressions)
    if constrained.takes(model):
        annealer, too_many = _Choice("constrained_sa", "", FILL_TIME if timed else {}), 500
    elif products:
        annealer, too_many = _Choice("sa", "", FILL_TIME), 50_000
    else:
        return [highs]
    if products > too_many:
        reason = f"as {products:,} products would slow branch and bound"
        return [annealer._replace(reason=reason, share=0.9, suffices=True), highs]
    return [highs._replace(share=0.75), annealer._replace(reason="as there is no proof yet")]


def _against_reference(task: File, row: Row) -> Row:
    """Looked up only now, so that it can have no bearing on the search."""
    if not (reference := task.reference()):
        return {}
    known = task.published() if task.best_known is None else None
    columns = {
        "reference": reference.value,
        "reference_kind": reference.kind,
        "reference_source": f"{known.name} in {known.source}" if known else "--best-known",
    }
    if row["feasible"]:
        distance = (row["objective"] - reference.value) * (1 if task.sense == "min" else -1)
        columns["distance"] = distance if abs(distance) > row["tolerance"] else 0.0
    return columns
