"""A grid of two parameters, with a value written in each cell."""

from collections.abc import Sequence

import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ..wording import number
from .figures import INK, RULE, canvas, label

ROW = 0.34
"""Inches."""
MAX_COLUMNS = 7
"""With more, a cell is too narrow for a line of text, which is then turned."""
FRAME = "#d55e00"


def heat_map(cells: pd.DataFrame, titles: Sequence[str]) -> Figure:
    """Each line has `x`, `y`, a `text`, and a `shade` from 0 to 1, or none for grey.

    The `best` is framed, with dashes if it has an `edge`. `x`, which has more values, runs upwards.
    """
    rows, columns = (sorted(cells[axis].unique()) for axis in "xy")
    turned = len(columns) > MAX_COLUMNS
    figure, axes = canvas(ROW * len(rows) * (2 if turned else 1))
    for cell in cells.to_dict("records"):
        left, bottom, shade = columns.index(cell["y"]), rows.index(cell["x"]), cell["shade"]
        colour = RULE if pd.isna(shade) else colormaps["Blues"](0.05 + 0.85 * shade)
        axes.add_artist(Rectangle((left, bottom), 1, 1, facecolor=colour, edgecolor="white"))
        if cell["best"]:
            frame = Rectangle((left, bottom), 1, 1, fill=False, edgecolor=FRAME, lw=2, zorder=3)
            frame.set(linestyle="--" if cell["edge"] else "-", clip_on=False)
            axes.add_artist(frame)
        ink = "white" if shade > 0.6 else INK
        place = left + 0.5, bottom + 0.5
        axes.text(*place, cell["text"], color=ink, ha="center", va="center", rotation=90 * turned)
    for axis, values in ((axes.xaxis, columns), (axes.yaxis, rows)):
        axis.set_ticks([index + 0.5 for index in range(len(values))], list(map(number, values)))
    axes.set(xlim=(0, len(columns)), ylim=(0, len(rows)))
    axes.set(xlabel=label(titles[1]), ylabel=label(titles[0], 30))
    axes.grid(False)
    return figure
