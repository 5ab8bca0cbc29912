"""The kinds of figure. Each takes a tidy table whose rows name their `solver`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ..wording import duration, number
from .figures import GREY, INK, canvas, label, log_ticks, tag
from .palette import DASHES, Palette

MAX_LANES, MAX_CURVES = 16, 10
"""As many settings as a figure can hold and stay legible."""
LANE = 0.38
"""Inches for one setting's name and marks."""
LEGEND_LINE = 0.17


def bin_counts(rows: pd.DataFrame, column: str, edges: np.ndarray) -> pd.DataFrame:
    """What `histograms` draws: the cells of each setting that lie between `left` and `right`."""
    parts = [
        pd.DataFrame(
            {"setting": setting, "solver": solver, "timing": timing}
            | {"left": edges[:-1], "right": edges[1:], "cells": np.histogram(values, edges)[0]}
        )
        for (setting, solver, timing), values in rows.groupby(
            ["setting", "solver", "timing"], sort=False
        )[column]
    ]
    return pd.concat(parts, ignore_index=True)


def histograms(bins: pd.DataFrame, palette: Palette, title: str, seconds: bool = False) -> Figure:
    """A histogram for each setting, each scaled to its tallest bar. A modelled one is hollow."""
    figure, axes, lanes = _lanes(bins, title)
    for base, name, own in lanes:
        colour, drawn = palette[own["solver"].iloc[0]].colour, own[own["cells"] > 0]
        outlines = [
            [(left, base), (right, base), (right, top), (left, top)]
            for left, right, top in zip(
                drawn["left"],
                drawn["right"],
                base + np.maximum(0.47 * drawn["cells"] / drawn["cells"].max(), 0.05),
                strict=True,
            )
        ]
        hollow = own["timing"].iloc[0] == "modelled"
        face, edge = ("white", colour) if hollow else (colour, "white")
        bars = PolyCollection(outlines, facecolors=face, edgecolors=edge, linewidths=0.4 + hollow)
        tag([axes.add_collection(bars, autolim=False)], name)
    axes.set(xscale="log" if seconds else "linear", xlim=(bins["left"].min(), bins["right"].max()))
    if seconds:
        log_ticks(axes.xaxis, duration)
    else:
        _plain_ticks(axes.xaxis, whole=bool(np.allclose(bins["left"] % 1, 0.5)))
    return figure


def strips(
    points: pd.DataFrame, column: str, palette: Palette, title: str, marks: dict[str, float]
) -> Figure:
    """Each setting's values as dots, with their mean as a bar, against the named `marks`."""
    figure, axes, lanes = _lanes(points, title, below=LEGEND_LINE * len(marks))
    for base, name, own in lanes:
        colour, values = palette[own["solver"].iloc[0]].colour, own[column].dropna()
        heights = base + 0.15 + 0.25 * (np.arange(len(values)) * 0.618 % 1)
        dots = axes.plot(values, heights, "o", color=colour, ms=4, mew=0, alpha=0.55)
        mean = axes.plot([values.mean()] * 2, [base + 0.05, base + 0.5], color=INK, lw=1.4)
        tag([*dots, *mean], name)
    for (name, value), dashes in zip(marks.items(), ["--", ":", "-."], strict=False):
        bases = np.array([base for base, _, _ in lanes])
        axes.vlines([value] * len(bases), bases, bases + 0.55, GREY, label=name, ls=dashes, lw=1)
    _plain_ticks(axes.xaxis)
    if marks:
        figure.legend(loc="lower left", fontsize=8)
    return figure


def curves(
    data: pd.DataFrame,
    x: str,
    y: str,
    palette: Palette,
    titles: tuple[str, str],
    series: str = "setting",
    **line: Any,
) -> tuple[Figure, Axes]:
    """A line for each series, coloured by solver and dashed by formulation, over a legend."""
    names = list(data[series].unique())
    columns = 2 if max(map(len, names)) <= 30 else 1
    figure, axes = canvas(2.6, below=0.1 + LEGEND_LINE * -(-len(names) // columns))
    options = {"estimator": None, "legend": False, "ms": 4.5, "mew": 0.4, "lw": 1.4} | line
    sns.lineplot(data[[x, y, series]].reset_index(), x=x, y=y, hue=series, ax=axes, **options)
    handles = list(axes.lines)
    for handle, first in zip(handles, data.drop_duplicates(series).itertuples(), strict=True):
        look = palette[first.solver]
        handle.set(color=look.colour, marker=look.marker, ls=DASHES.get(first.formulation, "-"))
    labels = [label(name, 60) for name in names]
    legend = figure.legend(
        handles, labels, loc="lower left", ncols=columns, fontsize=7.5, handlelength=3.2
    )
    for name, *artists in zip(names, handles, legend.get_lines(), legend.get_texts(), strict=True):
        tag(artists, name)
    axes.set(xlabel=label(titles[0]), ylabel=label(titles[1], 42))
    return figure, axes


def steps(
    data: pd.DataFrame,
    x: str,
    y: str,
    palette: Palette,
    titles: tuple[str, str],
    shows: Sequence[Callable[[float], str]] = (duration, number),
) -> Figure:
    """Step curves over a log axis. Each runs on to the right, with a mark at its last step."""
    start, end = data[x].min(), 2 * data[x].max()
    ends = data.drop_duplicates("setting", keep="last").assign(**{x: end})
    figure, axes = curves(
        pd.concat([data, ends]), x, y, palette, titles, drawstyle="steps-post", markevery=[-2]
    )
    axes.set(xscale="log", xlim=(start / (end / start) ** 0.03, end))
    top = data[y].max() or 1
    axes.set_ylim(-0.04 * top, 1.04 * top)
    log_ticks(axes.xaxis, shows[0])
    _plain_ticks(axes.yaxis, shows[1])
    return figure


def times_against(
    points: pd.DataFrame,
    x: str,
    palette: Palette,
    titles: tuple[str, str],
    y: str = "tts_s",
    series: str = "setting",
) -> Figure:
    """Times with their intervals, from `y` and any `_low`, `_high` and `_censored` columns.

    A lower bound is a hollow triangle. A point whose `effort` is `edge` has a ring.
    """
    low, high, censored = f"{y}_low", f"{y}_high", f"{y}_censored"
    defaults = {low: np.nan, high: np.nan, censored: False, "effort": ""}
    points = points[points[y] > 0].assign(**{k: v for k, v in defaults.items() if k not in points})
    figure, axes = curves(points, x, y, palette, titles, series)
    for line, (name, own) in zip(list(axes.lines), points.groupby(series, sort=False), strict=True):
        colour, bound = palette[own["solver"].iloc[0]].colour, own[censored]
        known = own[~bound].sort_values(x)
        line.set_data(known[x], known[y])
        ends = known[low].fillna(known[y]), known[high].fillna(known[y])
        marks: list[Any] = [axes.vlines(known[x], *ends, color=colour, lw=0.9, alpha=0.5)]
        ringed = known[known["effort"] == "edge"]
        for marked, marker, size in ((own[bound], "^", 6), (ringed, "o", 9)):
            if len(marked):
                marks += axes.plot(marked[x], marked[y], marker, ms=size, color=colour, mfc="none")
        tag(marks, str(name))
    extent = points[[y, low, high]]
    axes.set(yscale="log", ylim=(extent.min(axis=None) / 2, extent.max(axis=None) * 2))
    log_ticks(axes.yaxis, duration, most=8)
    if points[x].max() >= 20 * points[x].min() > 0:
        axes.set_xscale("log")
        log_ticks(axes.xaxis)
    else:
        _plain_ticks(axes.xaxis, whole=bool((points[x] % 1 == 0).all()))
    return figure


def _lanes(
    data: pd.DataFrame, title: str, below: float = 0.0
) -> tuple[Figure, Axes, list[tuple[int, str, pd.DataFrame]]]:
    """A lane per setting, top down. Names sit above the marks, which suits a narrow screen."""
    groups = data.groupby("setting", sort=False)
    figure, axes = canvas(LANE * groups.ngroups, left=0.25, below=below)
    lanes = [(-index, str(name), own) for index, (name, own) in enumerate(groups)]
    across = axes.get_yaxis_transform()
    axes.hlines([base for base, _, _ in lanes], 0, 1, transform=across, color="#cbd2d9", lw=0.6)
    for base, name, _ in lanes:
        tag([axes.text(0, base + 0.63, label(name), transform=across, size=8)], name)
    axes.set(ylim=(1 - len(lanes), 1), yticks=[], xlabel=label(title))
    axes.spines["left"].set_visible(False)
    return figure, axes, lanes


def _plain_ticks(axis: Axis, show: Callable[[float], str] = number, whole: bool = False) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1))
    axis.set_major_formatter(FuncFormatter(lambda value, _: show(round(value, 12))))
