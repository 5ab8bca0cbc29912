"""Where the figures were measured."""

import platform

from annealbench.bench.execute.sweep import machine
from annealbench.bench.plan.code_version import library_version

if __name__ == "__main__":
    peers = ", ".join(f"{n} {library_version(n)}" for n in ("dwave-samplers", "dimod", "numba"))
    hardware = "{cores} cores of an {processor} with {memory_gb:.0f} GB".format(**machine())
    print(f"Measured on {hardware}, with Python {platform.python_version()}, {peers}.")
