"""What D-Wave's annealer and ours have in common, so that they are tuned alike."""

from typing import ClassVar, Self

from pydantic import PositiveFloat, model_validator

from ..base import WEIGHT_RANGES, Range, Solver


class CoolingSolver(Solver):
    tunable: ClassVar[dict[str, Range]] = {
        "num_sweeps": Range(30, 1000),
        "beta_scale": Range(0.5, 2.0),
    } | WEIGHT_RANGES

    beta_range: tuple[PositiveFloat, PositiveFloat] | None = None
    """The hottest and coldest inverse temperature. By default they come from the model."""
    beta_scale: PositiveFloat = 1.0
    """Multiplies the inverse temperatures that come from the model. Above 1 is colder."""

    @model_validator(mode="after")
    def _one_way_to_set_temperatures(self) -> Self:
        if self.beta_range and self.beta_scale != 1:
            raise ValueError("beta_scale multiplies the default beta_range: give one or the other")
        return self
