"""The command, machine and versions behind a run."""

import os
import platform
import re
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import psutil

from .. import __version__
from .cell import Cell
from .code_version import library_version
from .store import Row

CORE_LIBRARIES = ("dimod", "minorminer", "numpy", "scipy")


def provenance(arguments: Sequence[str], title: str, cells: Sequence[Cell]) -> Row:
    libraries = {
        name for c in cells for name in c.task.plugin.libraries + c.solver.plugin.libraries
    }
    versions = {name: library_version(name) for name in sorted(libraries.union(CORE_LIBRARIES))}
    return {
        "title": title,
        "command": shlex.join(["annealbench", *arguments]),
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"annealbench": __version__, "python": platform.python_version(), **versions},
    }


def machine() -> Row:
    cpus = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpus.read_text()) if cpus.exists() else None
    return {
        "platform": platform.platform(),
        "processor": model[1] if model else platform.machine(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9, 1),
    }
