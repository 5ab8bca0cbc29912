"""What the harness itself costs, beside a plain Hydra multirun."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orjson
import psutil
from measuring import print_table, timed_python

CELLS = 10_000
HYDRA_JOBS = 50
RUN = ["-m", "annealbench", "run", "task=trivial.OneBit", "solver=trivial.Counting", "report=false"]
EMPTY_HYDRA_APP = "import hydra\nhydra.main(None, version_base='1.3')(lambda config: None)()\n"
FIRST_USES = [
    ("maxcut", "MaxCut(size=300)", "sa"),
    ("maxcut", "MaxCut(size=60)", "exact"),
    ("standard.knapsack", "Knapsack()", "constrained_sa"),
    ("standard.tsp", "TravellingSalesman(size=14)", "baseline"),
]


def timed(folder, *arguments):
    """Wall seconds of a Python command, and the peak memory of its first process in MB."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent.absolute())}
    quiet, started, peak = subprocess.DEVNULL, time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *arguments], cwd=folder, env=environment, stdout=quiet, stderr=quiet
    )
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0, arguments
    return time.perf_counter() - started, peak / 1e6


def multiply_rows(store, times):
    """Copies of the stored rows under other keys, as further writers would have left them."""
    rows = [orjson.loads(line) for path in store.glob("rows/*") for line in path.open("rb")]
    for copy in range(1, times):
        with (store / "rows" / f"copy{copy}.jsonl").open("wb") as file:
            for row in rows:
                renamed = {name: f"{copy}{row[name]}" for name in ("key", "cell", "instance_key")}
                file.write(orjson.dumps(row | renamed) + b"\n")


def first_uses():
    """CPU seconds of one solve with nothing compiled, and of the same solve again."""
    for module, task, solver in FIRST_USES:
        with tempfile.TemporaryDirectory() as cache:
            code = f"from annealbench.tasks.{module} import *; import annealbench; "
            code += f"annealbench.solve({task}, {solver!r})"
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            cold, warm = (timed_python("-c", code, env=environment).cpu for _ in range(2))
        yield f"`{solver}` on `{task}`", f"{cold:.1f} s", f"{warm:.1f} s"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "empty.py").write_text(EMPTY_HYDRA_APP)
        hydra, _ = timed(scratch, "empty.py", "-m", f"+x=range({HYDRA_JOBS})")
        sweep = [*RUN, "task.instances=100", f"repeats={CELLS // 100}", "workers=1", "out=trivial"]
        first, memory = timed(scratch, *sweep)
        resumed, _ = timed(scratch, *sweep)
        multiply_rows(Path(scratch, "trivial"), 10)
        loading, _ = timed(scratch, "-c", "import annealbench; annealbench.load_results('trivial')")
        busy = [*RUN, "solver.up_to=40000000", "repeats=60"]
        one, two = (timed(scratch, *busy, f"workers={n}", f"out=busy{n}")[0] for n in (1, 2))
        helping, listing = (timed(scratch, "-m", "annealbench", c)[0] for c in ("--help", "list"))

    ours, theirs = 1000 * first / CELLS, 1000 * hydra / HYDRA_JOBS
    lines = [
        (
            f"Per cell, {CELLS:,} trivial cells, one worker",
            f"{ours:.1f} ms",
            f"empty Hydra job: {theirs:.0f} ms ({theirs / ours:.0f}×)",
        ),
        ("Peak memory of that driver", f"{memory:.0f} MB", ""),
        ("Resuming that sweep once finished", f"{resumed:.1f} s", f"running it: {first:.0f} s"),
        (f"Loading {10 * CELLS:,} rows", f"{loading:.1f} s", ""),
        (
            "60 CPU-bound cells on two workers",
            f"{two:.1f} s",
            f"one worker: {one:.1f} s ({one / two:.2f}×)",
        ),
        ("`--help`, `list`", f"{helping:.2f} s, {listing:.2f} s", ""),
    ]
    print_table(["Whole command, wall time", "annealbench", "Beside it"], lines)
    print_table(["One solve, CPU time", "First use", "Later"], first_uses())


if __name__ == "__main__":
    main()
