"""A time limit for samplers that have none."""

import math
import time
from collections.abc import Callable

import dimod
import numpy as np

from .base import Job, Result

FIRST_BATCH_S = 0.25


def sample_in_batches(
    draw: Callable[[int, int], dimod.SampleSet], num_reads: int, job: Job, read_s: float = math.inf
) -> Result:
    """Call `draw(reads, seed)` until there are enough reads or time is up.

    Batches double in size whatever the clock says, so a run that ends in time is repeatable.
    `read_s` is more than a read takes. It lets a short job pay the sampler's set-up only once.
    """
    started = time.perf_counter()
    seeds = np.random.default_rng(job.seed)
    batches, done = [], 0
    while done < num_reads:
        size = min(max(done, 1, int(FIRST_BATCH_S / read_s)), num_reads - done)
        if done:
            elapsed = time.perf_counter() - started
            size = min(size, int((job.time_limit - elapsed) * done / elapsed))
            if size < 1:
                break
        batches.append(draw(size, int(seeds.integers(2**31))))
        done += size
    samples = batches[0] if len(batches) == 1 else dimod.concatenate(batches)
    return Result(samples, timed_out=done < num_reads)
