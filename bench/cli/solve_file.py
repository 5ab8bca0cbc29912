"""`annealbench solve`: one instance file, one answer, and the reasons for each choice."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...common.errors import InputError
from ...tasks.file import File
from ...tasks.readers.lp import SENSE
from ...tasks.readers.maps import map_format
from .. import direct
from ..plan.options import RunLimits
from ..plan.plugins import Sweep, choose, create
from ..store.columns import Row
from .solve_output import note

MAP_FORMATS = ("col", "geojson")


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
    solver = solver or _solver("auto", {}, "time_limit" in limits)
    row = direct.solve(task, solver, settings["formulation"], **limits)
    for reason in row.get("reasons", ()):
        note(reason)
    if not request.solver:
        row["solver"] = row["method"]
    if "reference" in row:
        known = task.published() if task.best_known is None else None
        row["reference_source"] = f"{known.name} in {known.source}" if known else "--best-known"
    return row | {"instance": task.instance}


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
        return {"name": name, "fill_time": True, **parameters}
    return {"name": name, **parameters}


def _colour(
    request: SolveRequest, format: str | None, solver: Any, formulation: Any, limits: Any
) -> Row:
    from .solve_colouring import solve_colouring

    given: dict[str, Any] = {"--instance": request.instance, "--sense": request.sense}
    given |= {"--best-known": request.best_known}
    for option in (option for option, value in given.items() if value is not None):
        raise InputError(f"{option} does not apply to a colouring")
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
