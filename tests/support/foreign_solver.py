"""A colleague's solver, which imports nothing but the standard library.

It takes a folder that `annealbench instances --format qubo` wrote, and adds results.csv. For each
instance it returns the best state and the state of all ones.
"""

import csv
import sys
from itertools import product
from pathlib import Path


def best_state(path):
    rows = [line.split() for line in path.read_text().splitlines() if line[0] not in "cp"]
    terms = [(int(i), int(j), float(bias)) for i, j, bias in rows]
    states = product((0, 1), repeat=1 + max(j for _, j, _ in terms))
    return min(states, key=lambda x: sum(bias for i, j, bias in terms if x[i] and x[j]))


folder = Path(sys.argv[1])
with (folder / "instances.csv").open() as listed, (folder / "results.csv").open("w") as results:
    print("id,solver,seconds,samples", file=results)
    for row in csv.DictReader(listed):
        best = best_state(folder / row["file"])
        for solver, state in (("best", best), ("ones", [1] * len(best))):
            (folder / f"{row['id']}-{solver}.txt").write_text(" ".join(map(str, state)) + "\n")
            print(f"{row['id']},{solver},0.5,{row['id']}-{solver}.txt", file=results)
