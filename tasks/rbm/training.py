"""Gradient ascent on the log-likelihood, with any negative phase."""

from collections.abc import Callable

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from ...common.settings import Settings
from .machines import Machine

CHECKPOINTS = 20
INITIAL_SPREAD = 0.3

Phase = Callable[[np.ndarray], np.ndarray]


class Schedule(Settings):
    steps: PositiveInt = 300
    """Updates, each on all the data and with one call of the solver."""
    learning_rate: PositiveFloat | None = None
    """It falls to zero over the second half. By default 0.5, or less for a large machine."""
    weight_decay: NonNegativeFloat = 0.002
    """On the couplings. It keeps the model's barriers low enough for samplers to cross."""


def initial(machine: Machine, data: np.ndarray, seed: int) -> np.ndarray:
    """Small random couplings, with biases that leave each unit near its mean."""
    noise = np.random.default_rng(seed).normal(0, INITIAL_SPREAD, machine.mask.shape)
    means = np.pad(
        (data.sum(axis=0) + 1) / (len(data) + 2), (0, machine.hidden), constant_values=0.5
    )
    return _uncentred(np.triu(noise * machine.mask, 1), np.log(means / (1 - means)), means)


def checkpoints(steps: int) -> np.ndarray:
    return np.unique(np.linspace(0, steps, CHECKPOINTS + 1).round().astype(int))


def train(
    machine: Machine, data: np.ndarray, negative: Phase, schedule: Schedule, seed: int
) -> tuple[np.ndarray, list[float]]:
    """The final Θ, and the mean log-likelihood at each of the `checkpoints`.

    The gradient is taken with each unit centred on its mean. That has the same fixed points as the
    plain rule and needs far fewer steps, each of which may be a paid call.
    """
    theta, curve, due = initial(machine, data, seed), [], set(checkpoints(schedule.steps))
    rate = schedule.learning_rate or default_rate(machine)
    for step in range(schedule.steps + 1):
        if step in due:
            curve.append(machine.log_probabilities(theta, data).mean())
        if step == schedule.steps:
            break
        positive = machine.clamped(theta, data)
        gap = positive - negative(theta)
        means, shift = positive.diagonal(), np.outer(positive.diagonal(), gap.diagonal())
        couplings = np.triu(
            (gap - shift - shift.T - schedule.weight_decay * theta) * machine.mask, 1
        )
        # A centred bit has a variance of at most ¼, so a coupling can take four times the step.
        change = _uncentred(4 * couplings, gap.diagonal(), means)
        theta = theta + rate * min(1, 2 * (1 - step / schedule.steps)) * change
    return theta, curve


def default_rate(machine: Machine) -> float:
    return min(0.5, 8 / machine.visible if machine.restricted else 4 / machine.units)


def _uncentred(couplings: np.ndarray, biases: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Θ for the energy −Σbᵢxᵢ − Σwᵢⱼ(xᵢ − μᵢ)(xⱼ − μⱼ)."""
    return couplings + np.diag(biases - (couplings + couplings.T) @ means)
