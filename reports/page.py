"""The report on a benchmark: findings first, then the evidence for them."""

from pathlib import Path

from .document import Document, write_document
from .evidence import Evidence
from .findings import alarms, findings, headline
from .sections import fine_print, models, profiles, quality, ranking, solves, speed, tasks
from .study import Study
from .wording import count, listed

SECTIONS = (
    ranking.overall,
    speed.scaling,
    solves.solves,
    quality.quality,
    profiles.profiles,
    ranking.comparisons,
    speed.parameters,
    models.sizes,
    tasks.own_views,
    ranking.details,
    fine_print.failures,
    fine_print.limits,
    fine_print.provenance,
)


def write_report(evidence: Evidence, folder: Path, stamp: str = "") -> Path:
    """Write `report.html` into the folder, with its figures and tables beside it."""
    study = Study(evidence)
    rows = study.rows
    titles = [run["title"] for run in evidence.runs if run.get("title")]
    tally = {"instance": "instance_key", "solver setting": "setting", "cell": "key"}
    document = Document(
        title=listed(dict.fromkeys(titles), 2) or listed(rows["task"].unique()) or "annealbench",
        subtitle=" · ".join(count(rows[column].nunique(), noun) for noun, column in tally.items()),
        headline=headline(study),
        findings=findings(study),
        alarms=alarms(study),
        sections=[section(study) for section in SECTIONS],
        palette=study.palette,
        stamp=stamp,
    )
    return write_document(document, folder)
