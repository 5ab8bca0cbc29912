"""Is TTS99 a time that a user could wait for? Real calls of the implied size tell."""

import contextlib
import io
import math
import tempfile
import time

import numpy as np
from measuring import print_table

import annealbench
from annealbench.bench.plan.plugins import choose
from annealbench.formulations.problem import Problem
from annealbench.reports.statistics.success import reads_needed
from annealbench.reports.statistics.trials import trials
from annealbench.reports.wording import duration
from annealbench.solvers import Job
from annealbench.tasks.spin_glass import SpinGlass

CALLS = 200
EASY, HARD = SpinGlass(size=20), SpinGlass(graph="torus3d", size=6)
CASES = [
    ("easy", EASY, {"name": "sa"}),
    ("hard", HARD, {"name": "sa", "num_sweeps": 50}),
    ("easy", EASY, {"name": "neal"}),
    ("hard", HARD, {"name": "neal", "num_sweeps": 100}),
    ("easy", EASY, {"name": "tabu"}),
    ("hard", HARD, {"name": "tabu", "num_moves": 500}),
    ("easy", SpinGlass(graph="complete", size=5), {"name": "random"}),
    ("hard", SpinGlass(graph="complete", size=11), {"name": "random"}),
]


def reported(task, solver):
    """The trials with open, 16 and 4,096 reads. Those of 16 are repeated, to see some succeed."""
    with tempfile.TemporaryDirectory() as out, contextlib.redirect_stdout(io.StringIO()):
        keys = {"task": task, "out": out, "report": False, "workers": 1, "reference_limit": 3}
        annealbench.run(solver=[solver, solver | {"num_reads": 4096}], time_limit=10, **keys)
        repeats = 200 if solver["name"] == "random" else 20
        annealbench.run(solver=solver | {"num_reads": 16}, repeats=repeats, time_limit=10, **keys)
        return trials(annealbench.load_results(out)).to_dict("records")


def real_calls(task, solver, reads, optimum):
    """The median seconds of a call, and how many of the calls reached the optimum."""
    choice = choose("solver", solver | {"num_reads": reads})
    adapter = choice.kind(**choice.parameters)
    prepared, seconds, successes = adapter.prepare(Problem(task.model)), [], 0
    for seed in range(CALLS):
        started = time.perf_counter()
        result = adapter.solve(prepared, Job(seed))
        seconds.append(time.perf_counter() - started)
        successes += result.samples.record.energy.min() <= optimum + 1e-9
    return np.median(seconds), successes


def lines():
    for level, task, solver in CASES:
        chosen, few, many = reported(task, solver)
        reads = math.ceil(reads_needed(chosen["rate"]))
        seconds, successes = real_calls(task, solver, reads, chosen["reference"])
        yield (
            f"`{solver['name']}`, {level}",
            f"{reads:,}",
            duration(chosen["tts_s"]),
            f"{seconds / chosen['tts_s']:.2f}",
            f"{successes} of {CALLS}",
            f"{few['tts_s'] / many['tts_s']:.2f}",
        )


if __name__ == "__main__":
    header = ["Case", "Reads implied", "TTS99", "Real call ÷ TTS99", "Calls that succeed"]
    print_table([*header, "TTS99 from 16 reads ÷ from 4,096"], lines())
