"""Stores of made-up rows whose true success rates and times are known."""

from contextlib import closing

import numpy as np
import orjson

from annealbench.bench.execute.sweep import machine
from annealbench.bench.store.folder import Store, Writer

RUN = machine() | {"title": "Made-up results", "command": "annealbench run"}


def sampled(solver, instance=0, successes=10, seconds=1.0, reads=100, **columns):
    """A sampler's row. The optimum is 10, and the other reads reach 11."""
    size, task = columns.pop("size", 8), columns.pop("task", "toy")
    parameters = orjson.dumps(columns.pop("parameters", {})).decode()
    name = f"{task} size={size} seed={instance}"
    key = f"{name} {solver} {parameters} {columns.get('formulation')} {columns.get('repeat')}"
    key = f"{hash(key) % 2**64:020d}"
    return {
        "task": task,
        "instance": name,
        "instance_key": name,
        "task_parameters": f'{{"size":{size},"seed":{instance}}}',
        "solver": solver,
        "solver_parameters": parameters,
        "formulation": "qubo",
        "formulation_parameters": "{}",
        "repeat": 0,
        "key": key,
        "cell": key,
        "status": "feasible",
        "timing": "measured",
        "sense": "min",
        "objective_name": "cost",
        "feasible": True,
        "objective": 10 if successes else 11,
        "given_reference": 10,
        "given_reference_kind": "proven",
        "tolerance": 0,
        "reads": reads,
        "best_reads": successes or reads,
        "wall_s": seconds,
        "call_times": f"[[1,{seconds / reads}]]" if reads and reads > 1 else "",
        "variables": size,
        "time_limit": 10**6,
        "memory_limit": 1e9,
        "threads": 1,
    } | columns


def proven(solver, instance=0, seconds=1.0, **columns):
    return sampled(solver, instance, 1, seconds, reads=1, status="optimal", **columns)


def failed(solver, instance=0, status="crashed", **columns):
    nothing = dict.fromkeys(
        ["objective", "reads", "best_reads", "wall_s", "call_times", "variables"]
    )
    return sampled(solver, instance, status=status, feasible=False, **nothing | columns)


def write_store(folder, rows, run=RUN):
    with closing(Writer(Store(folder, create=True), run)) as writer:
        for row in rows:
            details = {}
            if row["feasible"]:
                counts = [row["best_reads"], row["reads"] - row["best_reads"]]
                values = [row["objective"], row["objective"] + 1]
                details = {"objective_histogram": {"values": values, "counts": counts}}
            writer.append(row, details)
    return folder


def sweep(tasks=("toy",), sizes=(8, 16, 24, 32, 40), instances=8, samplers=2, efforts=3):
    """A prover, an emulator and samplers whose success fades exponentially with size."""
    rng = np.random.default_rng(0)
    for task in tasks:
        for size in sizes:
            for instance in range(instances):
                where = {"task": task, "size": size}
                hardness = size / max(sizes) * rng.lognormal(0, 0.15)
                yield proven("highs", instance, 1e-3 * 2 ** (12 * hardness), **where)
                lucky = int(rng.binomial(100, np.exp(-6 * hardness)))
                embedded = {
                    "formulation": "equbo",
                    "qubits": 3 * size,
                    "chain_break_fraction": 0.01,
                }
                yield sampled(
                    "qpu_emulator", instance, lucky, 0.03, timing="modelled", **where | embedded
                )
                for sampler in range(samplers):
                    for effort in range(efforts):
                        sweeps, miss = 10 * 2**effort, abs(effort - efforts // 2)
                        rate = np.exp(-(4 + sampler) * hardness - 2 * miss)
                        yield sampled(
                            f"annealer{sampler}",
                            instance,
                            int(rng.binomial(1000, rate)),
                            1e-4 * sweeps * rng.lognormal(0, 0.1),
                            reads=1000,
                            parameters={"num_sweeps": sweeps},
                            **where,
                        )
