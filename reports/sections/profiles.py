"""Speed over all instances at once, and against the quality of the answer."""

from functools import partial

import pandas as pd

from ..analysis import Analysis, in_order
from ..rendering import charts
from ..rendering.document import Block, Section
from ..rendering.figures import Chart
from ..rendering.tables import Table, estimate, solver, words
from ..statistics.anytime import anytime_curves, arrivals, time_to_target
from ..statistics.ranking import performance_profile
from ..statistics.trials import measured
from ..wording import percent, times

MAX_CELLS = 200
"""Of one setting, whose histograms and traces are read for a panel."""
GAPS = (0, 0.01, 0.1)


def profiles(analysis: Analysis) -> Section:
    blocks: list[Block] = []
    profile = performance_profile(analysis.across.trials)
    if profile["setting"].nunique() > 1 and analysis.whole.trials["problem"].nunique() > 1:
        shown = in_order(profile, analysis.across.shortlist(charts.MAX_CURVES, one_each=True))
        titles = "TTS99 over the fastest on the same instance", "instances solved"
        draw = partial(
            charts.steps, shown, "slowdown", "share", analysis.palette, titles, (times, percent)
        )
        caption = "Up and to the left is better."
        blocks.append(Chart("profile", "Performance profile", draw, profile, caption))

    cells = [
        measured(panel.shortlisted(charts.MAX_CURVES, one_each=True))
        .groupby("setting")
        .head(MAX_CELLS)
        for panel in analysis.panels
    ]
    details = analysis.inputs.details([key for rows in cells for key in rows["key"]])
    targets = []
    for panel, rows in zip(analysis.panels, cells, strict=True):
        steps = arrivals(rows, details)
        curves = anytime_curves(rows, steps)
        if curves.empty:
            continue
        targets.append(time_to_target(rows, steps, GAPS).assign(family=panel.name))
        if curves["distance"].any():
            titles = "time", "median distance"
            draw = partial(charts.steps, curves, "seconds", "distance", analysis.palette, titles)
            caption = "The distance that is reached with 99% certainty in a given time."
            title = f"Anytime curves: {panel.name}"
            blocks.append(
                Chart(f"anytime {panel.name}", title, draw, curves, caption, about=panel.name)
            )
    if targets:
        columns = [
            estimate(f"within_{gap:g}_s", f"Within {percent(gap)}" if gap else "At the reference")
            for gap in GAPS
        ]
        blocks.append(
            Table(
                "time-to-target",
                "Median time to a target",
                pd.concat(targets),
                [words("family", "Family"), solver(), *columns],
                "A gap is a share of the reference value, or of 1 if that is less. A solver that "
                "logs its progress is timed here to its answer, without its proof. "
                f"At most {MAX_CELLS} cells of a setting are used.",
                preview=8,
            )
        )
    return Section("Profiles", blocks, "Each solver's best setting on each formulation.")
