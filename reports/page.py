"""The report on a benchmark: findings first, then the evidence for them."""

from pathlib import Path

from .analysis import Analysis
from .findings import alarms, findings
from .headline import headline
from .inputs import ReportInput
from .rendering.document import Document, write_document
from .sections import (
    appendix,
    bounds,
    models,
    parameters,
    profiles,
    quality,
    ranking,
    solves,
    speed,
    tasks,
    tuning,
)
from .wording import count, listed

SECTIONS = (
    ranking.overall,
    speed.scaling,
    solves.solves,
    quality.quality,
    profiles.profiles,
    bounds.bounds,
    ranking.comparisons,
    tuning.tuning,
    parameters.parameters,
    models.sizes,
    tasks.own_views,
    ranking.details,
    appendix.failures,
    appendix.limits,
    appendix.provenance,
)


def write_report(inputs: ReportInput, folder: Path, stamp: str = "") -> Path:
    """Write `report.html` into the folder, with its figures and tables beside it."""
    return write_document(report_document(inputs, stamp), folder)


def report_document(inputs: ReportInput, stamp: str = "") -> Document:
    analysis = Analysis(inputs)
    rows = analysis.rows
    titles = [run["title"] for run in inputs.runs if run.get("title")]
    tally = {"instance": "instance_key", "solver setting": "setting", "cell": "key"}
    return Document(
        title=listed(dict.fromkeys(titles), 2) or listed(rows["task"].unique()) or "annealbench",
        subtitle=" · ".join(count(rows[column].nunique(), noun) for noun, column in tally.items()),
        headline=headline(analysis),
        findings=findings(analysis),
        alarms=alarms(analysis),
        sections=[section(analysis) for section in SECTIONS],
        palette=analysis.palette,
        stamp=stamp,
        solvers=sorted(rows["solver"].unique()),
        emulated=set(rows.loc[rows["timing"] == "modelled", "solver"]),
        tasks=rows.groupby("family", sort=False)["task"].first().to_dict(),
    )
