"""What the tasks' pictures have in common."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

WIDTH = 4.6
"""Inches. Text of the usual size is then legible on a phone, and two fit across a page."""
VERBATIM: dict[str, Any] = {"parse_math": False}
"""For names that are the user's, and may hold dollar signs."""


def sheet(height: float, caption: str, width: float = WIDTH) -> Figure:
    """A report prints the figure's label below it."""
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.set_label(caption)
    return figure


def legend(figure: Figure, *entries: Any, **options: Any) -> None:
    drawn = figure.legend(*entries, **{"loc": "outside upper center", "frameon": False} | options)
    for text in drawn.get_texts():
        text.set(**VERBATIM)


def squares(axes: Axes, values: np.ndarray, colours: str, low: float, high: float) -> None:
    """A matrix as `imshow` would show it, but in shapes, which stay sharp in print."""
    rows, columns = (np.arange(length + 1) - 0.5 for length in values.shape)
    axes.pcolormesh(
        columns, rows, values, cmap=colours, vmin=low, vmax=high, edgecolors="face", lw=0.2
    )
    axes.set(ylim=(rows[-1], rows[0]), aspect="equal")
    axes.grid(False)
