"""An item's rows, and the few ways in which items read them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..inputs import ReportInput
from ..rendering.figures import Chart, theme
from ..rendering.palette import Palette
from ..wording import MISSING, number

ROUNDING = 0.005
"""Half of the last digit that the papers give of an accuracy."""


@dataclass(frozen=True)
class Results:
    name: str
    """Of the item."""
    rows: pd.DataFrame
    inputs: ReportInput
    palette: Palette
    chains: Callable[[pd.Series], list[list[int]]]
    """The stored embedding of a row's QUBO in Pegasus."""

    def task(self, row: pd.Series) -> Any:
        return self.inputs.task_of(row)

    def answers(self, row: pd.Series) -> np.ndarray:
        return np.array(self.inputs.details([row["key"]])[row["key"]]["answers"])

    def pictures(self, row: pd.Series, caption: str, *titles: str) -> list[Chart]:
        """The task's own pictures of a row's answers: those with these titles, or else all."""
        with theme():
            figures = self.task(row).pictures(self.answers(row))
        return [self.chart(t, lambda t=t: figures[t], caption) for t in titles or figures]

    def chart(self, title: str, draw: Callable[..., Any], caption: str = "") -> Chart:
        name = f"{self.name} {title}"
        return Chart(name, f"{self.name}: {title}", draw, caption=caption, inline=False)


def where(table: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """The lines with these parameters or columns. A list allows any of its values."""
    for name, value in wanted.items():
        # A method here is a solver on a formulation, whatever a solver's own parameter means.
        parameters = () if name == "method" else (f"task.{name}", f"solver.{name}")
        column = next(c for c in (*parameters, name) if c in table)
        values = table[column].map(lambda v: tuple(v) if isinstance(v, list) else v)
        table = table[values.isin(value if isinstance(value, list) else [value])]
    return table


def annealed(rows: pd.DataFrame) -> pd.DataFrame:
    return where(rows, solver=["qpu", "qpu_emulator"])


def machine(rows: pd.DataFrame) -> str:
    """What to call an annealer's rows."""
    return "emulated" if (rows["timing"] == "modelled").any() else "on the QPU"


def spread(values: pd.Series, show: Callable[[float], str] = number) -> str:
    """The mean and the range."""
    if not len(values := values.dropna()):
        return MISSING
    low, high = show(values.min()), show(values.max())
    return low if low == high else f"{show(values.mean())} ({low} to {high})"


def accuracy(value: float) -> str:
    return f"{value:.2f}" if np.isfinite(value) else MISSING


def within(published: float, values: pd.Series) -> bool | None:
    """Whether a paper's single figure lies in the range of our draws."""
    if not len(values := values.dropna()):
        return None
    return bool(values.min() - ROUNDING <= published <= values.max() + ROUNDING)


def every(outcomes: Sequence[bool | None]) -> bool | None:
    """One miss decides. Otherwise an unknown outcome leaves the whole unknown."""
    known = [outcome for outcome in outcomes if outcome is not None]
    if not all(known):
        return False
    return True if known and len(known) == len(outcomes) else None


def tally(flags: Any, noun: str) -> str:
    flags = [flag for flag in flags if flag is not None]
    return f"{sum(flags):,} of {len(flags):,} {noun}"


def reads_at_optimum(rows: pd.DataFrame) -> str:
    return f"{rows['successes'].sum():,.0f} of {rows['reads'].sum():,.0f} reads"
