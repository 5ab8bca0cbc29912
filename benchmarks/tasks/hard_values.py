"""Hard published instances: the `solve` command that reaches each one's value.

Each command is tried with ever longer time limits, until it reaches the value. To take only some
rows, give parts of their files' paths:

    PYTHONPATH=benchmarks python benchmarks/tasks/hard_values.py tsplib nug
"""

import argparse
import csv
import json
import subprocess
import sys
import time

from measuring import DATA, print_table

TIME_LIMITS = 3, 12, 45
OPTIONS = {
    "ising/": "--format ising --solver tempering",
    "knapsack/": "--solver baseline",
    "qaplib/": "--solver baseline",
    "tsplib/": "--solver baseline",
    "qoblib/R_500_005_1.gph": "--solver baseline",
    "biqmac/": "--solver sa",
}
"""By how the path starts. Other files are left to the defaults."""


def solve(known, limits):
    options = next((text for start, text in OPTIONS.items() if known["file"].startswith(start)), "")
    for limit in limits:
        arguments = [known["file"], *options.split(), "--time-limit", str(limit)]
        command = [sys.executable, "-m", "annealbench", "solve", "--json", *arguments]
        started = time.perf_counter()
        done = subprocess.run(command, cwd=DATA, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - started
        result = json.loads(done.stdout or '{"feasible": false}')
        if not result["feasible"]:
            found, reached = result.get("status", done.stderr.strip()[-80:]), False
        else:
            found = f"{result['objective']:.9g}"
            reached = abs(result["objective"] - float(known["value"])) < 1e-6
        if reached:
            break
    verdict = "yes" if reached else "**no**"
    return f"`{' '.join(arguments)}`", known["value"], found, verdict, f"{seconds:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[""])
    parser.add_argument("--time-limits", nargs="+", type=int, default=TIME_LIMITS)
    arguments = parser.parse_args()
    if not DATA.is_dir():
        print("This table needs the public data at ../shared/data.")
        return
    with (DATA / "hard_values.csv").open() as file:
        rows = [k for k in csv.DictReader(file) if any(p in k["file"] for p in arguments.parts)]
    header = ["`annealbench solve`", "Published", "Found", "Reached", "Whole command, s"]
    print_table(header, (solve(known, arguments.time_limits) for known in rows))


if __name__ == "__main__":
    main()
