"""One instance, formulation, solver configuration and repeat."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import orjson

from ..formulations.formulation import Formulation
from ..solvers.base import Solver
from ..tasks.base import Task
from .code_version import code_version
from .identity import digest, file_digest, identity, stored_name
from .labels import label
from .options import Terms

P = TypeVar("P", Task, Solver)

HARNESS = "annealbench.bench.attempt"
"""The module that formulates, times and verifies. It counts in every solver's version."""


@dataclass(frozen=True)
class Named(Generic[P]):
    """A task or solver with what a row says about it, worked out once for all its cells."""

    name: str
    plugin: P
    parameters: str = ""
    """As JSON."""
    identity: str = ""
    revision: str = ""
    missing: str | None = None
    """Why it cannot run on this machine."""

    @classmethod
    def of(cls, name: str, plugin: P, missing: str | None = None) -> "Named[P]":
        values = plugin.model_dump(mode="json")
        files = plugin.files() if isinstance(plugin, Task) else {}
        contents = {parameter: file_digest(path) for parameter, path in files.items()}
        places = {parameter: str(path.absolute()) for parameter, path in files.items()}
        harness = [] if isinstance(plugin, Task) else [HARNESS]
        return cls(
            name,
            plugin,
            orjson.dumps(values | places).decode(),
            identity(plugin, values | contents),
            code_version((*plugin.code(), *harness), plugin.libraries),
            missing,
        )


@dataclass(frozen=True)
class Cell:
    task: Named[Task]
    solver: Named[Solver]
    formulation: Formulation
    terms: Terms
    repeat: int = 0
    experiment: str = ""

    @cached_property
    def identity(self) -> str:
        """Names the cell across versions of the code."""
        settings = vars(self.formulation), {k: float(v) for k, v in vars(self.terms).items()}
        return digest(self.task.identity, self.solver.identity, settings, self.repeat)

    @cached_property
    def key(self) -> str:
        return digest(self.identity, self.task.revision, self.solver.revision)

    @property
    def solver_seed(self) -> int:
        entropy = [self.terms.seed, self.task.plugin.seed, self.repeat]
        return int(np.random.SeedSequence(entropy).generate_state(1)[0] >> 1)

    def columns(self) -> dict[str, Any]:
        """The part of its row that is known beforehand, which is enough to replay it."""
        task, solver = self.task.plugin, self.solver.plugin
        return {
            "task": self.task.name,
            "instance": instance_label(self.task),
            "formulation": self.formulation.name,
            "solver": self.solver.name,
            "repeat": self.repeat,
            "experiment": self.experiment,
            "objective_name": task.objective_name,
            "timing": solver.timing,
            **self.terms.model_dump(),
            "task_class": stored_name(type(task)),
            "task_parameters": self.task.parameters,
            "solver_class": stored_name(type(solver)),
            "solver_parameters": self.solver.parameters,
            "formulation_parameters": self.formulation.model_dump_json(),
            "instance_key": self.task.identity,
            "instance_revision": self.task.revision,
            "solver_revision": self.solver.revision,
            "cell": self.identity,
            "key": self.key,
        }


def instance_label(task: Named[Task]) -> str:
    """The file or task, and the parameters that differ from their defaults."""
    files = task.plugin.files()
    changed = task.plugin.model_dump(mode="json", exclude_defaults=True, exclude={"seed", *files})
    if task.plugin.seed or not files:
        changed["seed"] = task.plugin.seed
    return label(" ".join(path.name for path in files.values()) or task.name, changed)
