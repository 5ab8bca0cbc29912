"""Time to solution: `sa` and `sqa` beside dwave-samplers, and `tempering` on penalty models."""

from statistics import geometric_mean

import numpy as np
from annealing_models import colouring, glass, published, tour, tts99
from dwave.samplers import PathIntegralAnnealingSampler, SimulatedAnnealingSampler
from measuring import DATA, print_table, timed

from annealbench.formulations import hardware_graph
from annealbench.solvers import AnnealingSampler, PathIntegralSampler, TemperingSampler

THEIR_READS = {"G1": 100, "G11": 400, "G43": 400, "bqp250.1": 100, "bqp500.1": 100}


def time_to(optimum, sampler, bqm, **options):
    """TTS99, and the same as text with its count of successes."""
    if hasattr(sampler, "warm_up"):
        sampler.warm_up(bqm)
    seconds, samples = timed(sampler.sample, bqm, seed=1, **options)
    hits = np.sum(samples.record.energy <= optimum)
    tts = tts99(seconds, samples, optimum)
    value = f"{tts:.3g}" if hits else f"over {seconds:.3g}"
    return min(tts, np.inf if hits else seconds), f"{value} ({hits}/{len(samples)})"


def on_defaults(ratios):
    for name, reads in THEIR_READS.items():
        bqm, optimum = published(name)
        theirs, their_text = time_to(optimum, SimulatedAnnealingSampler(), bqm, num_reads=reads)
        ours, our_text = time_to(optimum, AnnealingSampler(), bqm, num_reads=1024)
        ratios.append(theirs / ours)
        yield name, their_text, our_text, f"{theirs / ours:.0f}×"


def path_integrals():
    """Both follow the same schedules, at several lengths."""
    bqm = glass(hardware_graph("pegasus", 3))
    optimum = TemperingSampler().sample(bqm, num_reads=16, num_sweeps=5000, seed=0).first.energy
    for sweeps in (30, 100, 300):
        problem, transverse = np.linspace(0.3, 4, sweeps), np.linspace(8, 0, sweeps)
        theirs, their_text = time_to(
            optimum, PathIntegralAnnealingSampler(), bqm, num_reads=20_000 // sweeps,
            beta_schedule_type="custom", Hp_field=problem, Hd_field=transverse,
        )  # fmt: skip
        ours, our_text = time_to(
            optimum, PathIntegralSampler(), bqm, num_reads=1024,
            problem_schedule=problem, transverse_schedule=transverse,
        )  # fmt: skip
        yield sweeps, their_text, our_text, f"{theirs / ours:.0f}×"


def penalty_models():
    """The tour's optimum is the best that a long run finds."""
    cities = tour(10)
    shortest = TemperingSampler().sample(cities, num_reads=16, num_sweeps=20_000, seed=0)
    for name, bqm, optimum, reads in [
        ("Tour of 10 cities", cities, shortest.first.energy, 1024),
        ("le450_5a, 5 colours", colouring("le450_5a", 5), 0, 128),
    ]:
        runs = [
            (SimulatedAnnealingSampler(), reads // 4),
            (AnnealingSampler(), 2 * reads),
            (TemperingSampler(), reads // 16),
        ]
        yield name, *(time_to(optimum, s, bqm, num_reads=n, num_sweeps=3000)[1] for s, n in runs)


def main():
    print("TTS99 in CPU seconds, with successes and reads.\n")
    print_table(["Sweeps on Pegasus 3", "dwave-samplers", "sqa", "Ratio"], path_integrals())
    if not DATA.is_dir():
        print("The other tables need the public data at ../shared/data.")
        return
    ratios = []
    print_table(["On defaults", "dwave-samplers", "sa", "Ratio"], on_defaults(ratios))
    print(f"Geometric mean {geometric_mean(ratios):.0f}×.\n")
    print_table(["3,000 sweeps", "dwave-samplers", "sa", "tempering"], penalty_models())


if __name__ == "__main__":
    main()
