"""Adding results that were obtained elsewhere to a store: all of a file, or none of it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from ...common.errors import InputError, NotEmbeddable, Unsupported
from ...formulations.files.reads import ReadParser
from ...formulations.formulation import Formulation
from ...formulations.precision import FLOAT_RESOLUTION
from ...formulations.problem import Problem
from ...reports.wording import count
from ...solvers.base import Result
from ...tasks.base import IterativeTask, Task
from ..execute.sweep import provenance
from ..execute.verify import Tally
from ..plan.identity import digest
from ..plan.stored_tasks import task_classes
from ..store.columns import SIZES, Row, is_reserved
from ..store.folder import Store
from . import bit_order
from .instances import DEFAULT_FORMATS
from .results_file import Entry, read_entries
from .sample_files import read_samples
from .stored import StoredInstance, stored_instances

IMPORTED = "imported"
TAKEN = {*SIZES, "self_timed", "constraints", "hardware_qubits", "mean_chain", "topology"}
"""Columns that a solver's adapter may fill, but whose meaning and type the report relies on."""


class Imported(NamedTuple):
    added: int
    unverified: int
    """Of those added."""
    present: int
    """Results that the store already had."""
    run: str | None
    """The name of the files in the store that hold the new rows."""

    def __str__(self) -> str:
        if not self.added:
            return "Nothing changed: the store already has every result in this file."
        unverified = f", {self.unverified:,} of them unverified" * bool(self.unverified)
        present = f" The store already had the other {self.present:,}." * bool(self.present)
        return (
            f"Imported {count(self.added, 'result')}{unverified}.{present}\n"
            f"`annealbench report` shows them. To undo this, delete rows/{self.run}.jsonl."
        )


def import_results(store: Path | str, results: Path | str, task: Any = None) -> Imported:
    """Add the results in a CSV file, for the ids that `write_instances` gave.

    `task` names your own task classes, if the store has instances of them.
    """
    target, entries = Store(store), read_entries(Path(results))
    instances = {one.stem: one for one in stored_instances(target, task_classes(task))}
    for entry in entries:
        if _stem(entry) not in instances:
            raise entry.error(f"no instance in {store} has the id {entry.id!r}")
    stored = [row for instance in instances.values() for row in instance.rows]
    keys, repeats = {row["key"] for row in stored}, Counter(map(_series, stored))
    taken = TAKEN.union(*(row for row in stored if row.get("timing") != IMPORTED))

    new, alike = [], Counter[str]()
    for entry, row, details in _outcomes(entries, instances):
        row |= _solver_columns(entry, taken | row.keys())
        # Identical lines of one file are separate runs, but a file's second import adds nothing.
        content = digest(entry.id, entry.solver, entry.seconds, entry.further, row.pop("content"))
        alike[content] += 1
        row["key"] = row["cell"] = digest(content, alike[content])
        if row["key"] not in keys:
            row["repeat"] = repeats[_series(row)]
            repeats[_series(row)] += 1
            new.append((row, details))
    origin = provenance(["import", str(store), str(results)], "", [])
    run = target.add(new, origin) if new else None
    unverified = sum(not row["verified"] for row, _ in new)
    return Imported(len(new), unverified, len(entries) - len(new), run)


def _stem(entry: Entry) -> str:
    return entry.id.rsplit("-", 2)[0]


def _series(row: Row) -> tuple:
    """What repeats have in common."""
    names = "instance_key", "solver", "solver_parameters", "formulation_parameters", "timing"
    return tuple(map(row.get, names))


def _outcomes(
    entries: list[Entry], instances: dict[str, StoredInstance]
) -> Iterator[tuple[Entry, Row, Row]]:
    """One id at a time, so that only one model is in memory."""
    for id, group in groupby(sorted(entries, key=lambda entry: entry.id), lambda entry: entry.id):
        scorer = None
        for entry in group:
            try:
                scorer = scorer or _Scorer.of(id, instances[_stem(entry)])
                yield entry, *scorer.outcome(entry)
            except InputError as error:
                raise entry.error(error) from None


def _solver_columns(entry: Entry, taken: set[str]) -> Row:
    """Columns such as `solver.sweeps` tell settings apart. Others are kept as they are."""
    parameters, further = {}, {}
    for name, value in entry.further.items():
        if name.startswith("solver."):
            parameters[name.removeprefix("solver.")] = value
        else:
            clashes = name != "device" and (name in taken or is_reserved(name))
            further[f"reported_{name}" if clashes else name] = value
    return further | {
        "solver": entry.solver,
        "solver_class": IMPORTED,
        "solver_revision": IMPORTED,
        "solver_parameters": orjson.dumps(parameters, option=orjson.OPT_SORT_KEYS).decode(),
        "timing": IMPORTED,
    }


class _Scorer:
    """Turns the entries of one id into rows."""

    def __init__(
        self, instance: StoredInstance, task: Task, formulation: Formulation, problem: Problem
    ) -> None:
        self._task, self._formulation, self._problem = task, formulation, problem
        self._parser = ReadParser(problem.model, formulation.name)
        self._measures: dict[str, Row] = {}
        """By best answer. Many results share one, and a task may train a model to describe it."""
        self._known = {
            **{name: value for name, value in problem.facts.items() if not name.endswith("_s")},
            **instance.columns(task, problem),
            "formulation": formulation.name,
            "formulation_parameters": formulation.model_dump_json(),
        }
        self._seen = [
            row["objective"]
            for row in instance.rows
            if row.get("feasible") and row.get("verified", True)
        ]

    @classmethod
    def of(cls, id: str, instance: StoredInstance) -> "_Scorer":
        models, name = instance.models(), id.rsplit("-", 2)[1]
        if name in DEFAULT_FORMATS and not isinstance(models.task, IterativeTask):
            default = Formulation.model_validate({"name": name})
            for formulation in dict.fromkeys([*instance.formulations(default.name), default]):
                with suppress(Unsupported, NotEmbeddable):
                    problem = models.problem(formulation)
                    if instance.id_of(models.task, formulation, problem) == id:
                        return cls(instance, models.task, formulation, problem)
        raise InputError(
            f"no model of {instance.name} has the id {id!r}. Either the id is mistyped, or the "
            "model has changed since its file was written"
        )

    def outcome(self, entry: Entry) -> tuple[Row, Row]:
        row, details = self._scored(entry) if entry.samples else (self._claimed(entry), {})
        seconds = row.get("qpu_access_s") if entry.seconds is None else entry.seconds
        if seconds is None:
            raise InputError("the seconds are missing")
        status = "feasible" if row["feasible"] else "no_solution"
        return self._known | row | {"wall_s": seconds, "status": status}, details

    def _scored(self, entry: Entry) -> tuple[Row, Row]:
        assert entry.samples
        side = entry.further.get(bit_order.COLUMN)
        samples, facts = read_samples(entry.samples, self._parser, side)
        tally = Tally(self._task, self._problem, self._formulation)
        tally.add(Result(samples))
        claims = {"reported_objective": entry.objective, "reported_energy": entry.energy}
        details = tally.details()
        if (best := repr(details["answers"][0].tolist())) not in self._measures:
            self._measures[best] = tally.measures()
        row = facts | self._measures[best] | tally.columns()
        row |= {name: value for name, value in claims.items() if value is not None}
        content = digest(samples.record.sample.copy(), samples.record.num_occurrences.copy())
        return row | {"verified": True, "content": content}, details

    def _claimed(self, entry: Entry) -> Row:
        maximised, objective = self._task.sense == "max", entry.objective
        if objective is None:
            assert entry.energy is not None
            objective = 0.0 - entry.energy if maximised else entry.energy
        elif maximised and objective < 0 and max(self._seen, default=0) > 0:
            raise InputError(
                f"the objective is {objective:g}, but this task is maximised and has reached "
                f"{max(self._seen):g}. If that is the energy of the file's model, which has the "
                "opposite sign, call the column `energy`"
            )
        return {
            "objective": objective,
            "mean_objective": objective,
            "feasible": True,
            "tolerance": min(FLOAT_RESOLUTION * abs(objective), 0.25),
            **dict.fromkeys(("reads", "feasible_reads", "best_reads"), 1),
            "verified": False,
            "content": objective,
        }
