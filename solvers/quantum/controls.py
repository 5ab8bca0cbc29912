"""The settings of an anneal, and the rules among them that hold on every system."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat, model_validator

from ...common.settings import Settings

DEFAULT_ANNEAL = 20.0

Schedule = Sequence[tuple[float, float]]
"""Points of time and value, joined by straight lines."""


def _named_as_text(values: Any) -> Any:
    """As they are stored, so that a replay finds the same variables."""
    return {str(name): v for name, v in values.items()} if isinstance(values, Mapping) else values


ByVariable = Annotated[dict[str, float], BeforeValidator(_named_as_text)]


class Controls(Settings):
    annealing_time: PositiveFloat = DEFAULT_ANNEAL
    """Microseconds."""
    anneal_schedule: tuple[tuple[float, float], ...] | None = None
    """In place of annealing_time, points [microseconds, s] from [0, 0] or [0, 1] to s = 1."""
    initial_state: Literal["sa", "greedy"] | ByVariable | None = None
    """Where a reverse anneal starts: values by variable, or the method that finds them."""
    initial_sweeps: int = Field(100, gt=0, le=100_000)
    """The sweeps of simulated annealing that find the initial state, or complete a partial one."""
    reinitialize_state: bool = True
    """When false, each read of a reverse anneal starts from the read before."""
    fast_anneal: bool = False
    """Allow anneals of nanoseconds. The model must have no fields."""
    h_gain_schedule: tuple[tuple[float, float], ...] | None = None
    """Points [microseconds, gain] by which the fields are multiplied during the anneal."""
    flux_biases: ByVariable | tuple[float, ...] | None = None
    """In flux quanta, by variable, or as a list for all of the system's qubits."""
    anneal_offsets: ByVariable | tuple[float, ...] | None = None
    """By variable, or as a list for all of the system's qubits."""
    flux_drift_compensation: bool = True
    """Let the system correct its qubits' drift."""
    programming_thermalization: NonNegativeFloat | None = None
    """Microseconds to wait after programming. By default the system's."""
    readout_thermalization: NonNegativeFloat | None = None
    """Microseconds to wait after each read. By default the system's."""
    reduce_intersample_correlation: bool = False
    """Wait for 0.5 to 10 ms between reads."""

    @property
    def schedule(self) -> Schedule:
        return self.anneal_schedule or ((0.0, 0.0), (self.annealing_time, 1.0))

    @property
    def duration(self) -> float:
        return self.schedule[-1][0]

    @property
    def reverse(self) -> bool:
        return self.schedule[0][1] == 1

    def special_controls(self) -> dict[str, Any]:
        """Those that differ from their defaults, other than the schedule and the initial state."""
        usual = "annealing_time", "anneal_schedule", "initial_state", "initial_sweeps"
        return {
            name: getattr(self, name)
            for name, field in Controls.model_fields.items()
            if name not in usual and getattr(self, name) != field.default
        }

    @model_validator(mode="after")
    def _valid_schedule(self) -> Self:
        if (points := self.anneal_schedule) is None:
            return self
        if self.annealing_time != DEFAULT_ANNEAL:
            raise ValueError("give annealing_time or anneal_schedule, not both")
        if not (_times_rise(points) and points[0][1] in (0, 1) and points[-1][1] == 1):
            raise ValueError(
                "anneal_schedule must go from [0, 0], or from [0, 1] for a reverse anneal, "
                "to s = 1, with time rising"
            )
        if not all(0 <= s <= 1 for _, s in points):
            raise ValueError("in anneal_schedule, s must stay between 0 and 1")
        if not self.reverse and any(s1 < s0 for (_, s0), (_, s1) in pairwise(points)):
            raise ValueError("s can fall only in a reverse anneal, which starts at [0, 1]")
        return self

    @model_validator(mode="after")
    def _compatible(self) -> Self:
        if self.reverse and self.initial_state is None:
            raise ValueError(
                "a reverse anneal needs an initial_state: sa, greedy, or values by variable"
            )
        if not self.reverse and (self.initial_state is not None or not self.reinitialize_state):
            raise ValueError(
                "initial_state and reinitialize_state need a reverse anneal_schedule, "
                "such as [[0,1],[5,0.4],[15,0.4],[20,1]]"
            )
        gains = self.h_gain_schedule
        if self.fast_anneal and (self.reverse or len(self.schedule) > 2 or gains is not None):
            raise ValueError("a fast anneal allows no pause, reverse anneal or h_gain_schedule")
        if gains is not None and not (_times_rise(gains) and gains[-1][0] == self.duration):
            raise ValueError(
                f"the times of h_gain_schedule must rise from 0 to {self.duration:g} µs, "
                "when the anneal ends"
            )
        return self


def _times_rise(points: Schedule) -> bool:
    times = [time for time, _ in points]
    return len(times) > 1 and times[0] == 0 and all(a < b for a, b in pairwise(times))
