"""A row's task. A store may come from anyone, so it never gets to name a module to import."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from ...common.errors import InputError
from ...tasks.base import Task
from .catalogue import catalogue
from .identity import built_in_class, digest, file_digest, identity
from .plugins import as_list, choose, create, import_class


def task_classes(named: Any) -> list[type[Task]]:
    """The classes that the user vouches for: a class or an import path, or a list of them."""
    return [choose("task", spec).kind for spec in as_list(named or [])]


def stored_task(row: Mapping[str, Any] | Any, classes: Sequence[type[Task]] = ()) -> Task:
    """The class must be built in, imported already, or one of `classes`."""
    module, _, name = row["task_class"].rpartition(".")
    entry = catalogue("task").get(row["task"])
    kind: Any = built_in_class("task", row["task_class"])
    kind = kind or next((own for own in classes if own.__name__ == name), None)
    kind = kind or (vars(sys.modules[module]).get(name) if module in sys.modules else None)
    kind = kind or (entry and import_class(entry.target))
    if not (isinstance(kind, type) and issubclass(kind, Task)):
        path = f"SCRIPT.{name}" if module == "__main__" else row["task_class"]
        raise InputError(
            f"{row['instance']} comes from the task {row['task_class']}, which is not built in. "
            f"If you have that code and trust it, name it with --task {path} (task= in Python)"
        )
    task = create(kind, orjson.loads(row["task_parameters"]), "task")
    contents = {parameter: file_digest(path) for parameter, path in task.files().items()}
    values = task.model_dump(mode="json") | contents
    # A class that ran in a script has another path once it is imported from that script.
    if row["instance_key"] not in (identity(task, values), digest(row["task_class"], values)):
        raise InputError(f"the instance {row['instance']} has changed since it was stored")
    return task
