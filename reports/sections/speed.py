"""Time to solution against size and against a solver's parameters."""

from functools import partial

import pandas as pd

from ..analysis import Analysis, method_names
from ..rendering import charts
from ..rendering.document import Block, Section
from ..rendering.figures import Chart
from ..rendering.tables import Table, amount, estimate, solver, words
from ..statistics.axes import parameter_sweeps
from ..statistics.medians import summarise
from ..statistics.trials import SETTING
from ..wording import number

MAX_SIZES = 40
"""Drawn on one curve. The fits and the CSV take them all."""
MAX_PARAMETERS = 4


def scaling(analysis: Analysis) -> Section:
    figures: list[Block] = []
    fits = []
    for sweep, points, fit in analysis.scalings:
        title = f"{sweep.title}, against {sweep.axis}"
        fits.append(fit.assign(sweep=title, method=method_names(fit)))
        points = points.assign(method=method_names(points))
        sizes = points["size"].drop_duplicates().sort_values()
        spaced = sizes.iloc[:: -(-len(sizes) // MAX_SIZES)]
        shown = _best_series(points[points["size"].isin(spaced)], "method", charts.MAX_CURVES)
        views = {
            "Time to solution": (shown, "tts_s", "median TTS99"),
            "Time per solve": (
                shown.drop(columns="effort"),
                "wall_s",
                "median time, solved or not",
            ),
        }
        for view, (data, y, y_title) in views.items():
            if (data[y] > 0).any():
                titles = sweep.axis, y_title
                draw = partial(
                    charts.times_against, data, "size", analysis.palette, titles, y, "method"
                )
                figures.append(Chart(f"{view} {title}", f"{view}: {title}", draw, points))
    if fits:
        columns = [
            words("sweep", "Sweep"),
            solver("method"),
            amount("sizes", "Sizes solved"),
            estimate("growth", "b in 2^(b × size)", partial(number, digits=2)),
            estimate("power", "k in size^k", partial(number, digits=2)),
            words("verdict", "Verdict"),
        ]
        caption = (
            "Slopes with 95% intervals, from a regression that takes unsolved instances as lower "
            "bounds. They describe the sizes tried, and nothing beyond them."
        )
        figures.append(Table("scaling", "Fits", pd.concat(fits), columns, caption))
    emulated = bool((analysis.rows["timing"] == "modelled").any())
    return Section(
        "Scaling",
        figures,
        "Time to solution at each size's best setting, chosen on other instances than those timed. "
        "An exact solver is timed to its proof. "
        "Bars are 95% intervals, and a hollow triangle is a lower bound. A ring marks a best "
        "effort at the edge of those tried, where the true curve may lie lower."
        + " Emulated times are modelled: do not read their height against the others."
        * emulated,
    )


def parameters(analysis: Analysis) -> Section:
    figures = []
    for panel in analysis.panels:
        for name, points in parameter_sweeps(panel.rows, summarise(panel.trials, SETTING)):
            shown = _best_series(points, "series", charts.MAX_CURVES)
            if (shown["tts_s"] > 0).any():
                title, titles = f"{panel.name}, against {name}", (name, "median TTS99")
                draw = partial(charts.times_against, shown, "value", analysis.palette, titles)
                figures.append(Chart(title, title, partial(draw, series="series"), points))
    return Section(
        "Parameters",
        figures[:MAX_PARAMETERS],
        "Time to solution as one parameter of a solver or formulation changes. "
        "Bars are 95% intervals, and a hollow triangle is a lower bound.",
    )


def _best_series(points: pd.DataFrame, series: str, most: int) -> pd.DataFrame:
    """Those that solved most, and quickest. Two places are kept for an emulator."""
    merit = points.assign(modelled=points["timing"] == "modelled").groupby(series)
    table = merit.agg({"modelled": "any", "solved": "sum", "tts_s": "median"})
    table = table.sort_values(["solved", "tts_s"], ascending=[False, True])
    first = table.index[table["modelled"]][:2]
    return points[points[series].isin(first.append(table.index).unique()[:most])]
