"""Instance files: reading speed against peers, and the answers that `solve` reaches."""

import csv
import json
import statistics
import tempfile
from pathlib import Path

import dimod
import networkx as nx
import numpy as np
from dimod.serialization import coo
from measuring import DATA, print_table, timed, timed_python

from annealbench.bench.cli.solve_file import SolveRequest, solve_file
from annealbench.tasks.file import File
from annealbench.tasks.maxcut import MaxCut

GSET = "G1", "G11", "G14", "G22", "G43", "G55"


def reading():
    def compare(name, task, peer_name, peer):
        ours, theirs = timed(task.build)[0], timed(peer)[0]
        return (name, f"{ours:.2f}", peer_name, f"{theirs:.2f}", f"{theirs / ours:.1f}×")

    with tempfile.TemporaryDirectory() as name:
        folder, graph = Path(name), MaxCut(size=200_000, degree=5, weights="ran").edges
        entries = np.column_stack([graph.u + 1, graph.v + 1, graph.weights])
        np.savetxt(folder / "edges", entries, "%d")
        edges = (folder / "edges").read_text()
        for suffix in ("rud", "sparse"):
            (folder / f"g.{suffix}").write_text(f"200000 {len(entries)}\n{edges}")
        yield compare(
            "rudy, 500,000 edges",
            File(path=folder / "g.rud"),
            "`networkx.read_weighted_edgelist`",
            lambda: nx.read_weighted_edgelist(folder / "edges", nodetype=int),
        )
        yield compare(
            "Biq Mac, 500,000 entries",
            File(path=folder / "g.sparse"),
            "`dimod.serialization.coo`",
            lambda: coo.loads(edges, vartype="BINARY"),
        )

        np.savetxt(folder / "q.csv", np.random.default_rng(0).normal(size=(1000, 1000)), "%g", ",")
        yield compare(
            "CSV, 1000 × 1000",
            File(path=folder / "q.csv"),
            "`numpy.loadtxt`, `dimod.BQM`",
            lambda: dimod.BQM(np.loadtxt(folder / "q.csv", delimiter=","), "BINARY"),
        )

        cqm = dimod.generators.random_multi_knapsack(2000, 25, seed=0)
        (folder / "k.lp").write_text(dimod.lp.dumps(cqm))
        yield compare(
            "LP, 150,000 terms",
            File(path=folder / "k.lp"),
            "`dimod.lp.load`",
            lambda: dimod.lp.load(str(folder / "k.lp")),
        )
    yield compare(
        "A seed: 3-regular, 100,000 nodes",
        MaxCut(size=100_000, weights="pm1"),
        "`networkx`, `dimod.generators.ran_r`",
        lambda: dimod.generators.ran_r(1, nx.random_regular_graph(3, 100_000, seed=0), seed=0),
    )


def command(*arguments):
    return timed_python("-m", "annealbench", "solve", "--json", *arguments)


def gset():
    for name in GSET:
        options = DATA / "gset" / name, "--time-limit", 3, "--threads", 1, "--seed"
        results = [json.loads(command(*options, seed).output) for seed in range(5)]
        cuts = [result["objective"] for result in results]
        median, cpu = statistics.median(cuts), statistics.median(r["cpu_s"] for r in results)
        yield (name, results[0]["reference"], median, ", ".join(map(str, cuts)), f"{cpu:.2f}")


def published():
    with (DATA / "best_known.csv").open() as file:
        known = [k for k in csv.DictReader(file) if k["file"].startswith(("orlib", "qplib"))]
    for name in dict.fromkeys(k["file"] for k in known):
        values = [float(k["value"]) for k in known if k["file"] == name]
        sense = "max" if name.endswith("bqp50_1.qubo") else None  # the format has no sense
        numbers = range(1, len(values) + 1)
        found = [solve_file(SolveRequest(DATA / name, instance=k, sense=sense)) for k in numbers]
        pairs = zip(found, values, strict=True)
        reached = sum(f["feasible"] and f["objective"] == value for f, value in pairs)
        cpu = sum(f["cpu_s"] for f in found)
        yield (name, f"{reached} of {len(values)}", found[0]["solver"], f"{cpu:.2f}")


def whole_command():
    small = ["qplib/qbsolv/smallestTest.qubo", "qplib/qoblib/chesapeake.lp.xz", "orlib/bqp50.txt"]
    for name in [*small, "qplib/QPLIB_0067.qplib", "gset/G1"]:
        wall, cpu = min(command(DATA / name)[:2] for _ in range(2))
        yield (name, f"{wall:.2f}", f"{cpu:.2f}")


def main():
    print_table(["To a model, from", "CPU s", "Peer", "Peer's CPU s", "Ratio"], reading())
    if not DATA.is_dir():
        print("The other tables need the public data at ../shared/data.")
        return
    header = ["`--time-limit 3 --threads 1`", "Best known", "Median", "Five seeds", "Solve CPU s"]
    print_table(header, gset())
    print_table(["`solve` on its defaults", "Values reached", "Solver", "Solve CPU s"], published())
    print_table(["The whole command, warm", "Wall s", "CPU s"], whole_command())


if __name__ == "__main__":
    main()
