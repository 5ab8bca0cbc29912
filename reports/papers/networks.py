"""What the items on quantised networks share. The thesis trained these on the hybrid solver."""

import pandas as pd

from ..rendering.tables import Column, words
from .item import Claim
from .results import accuracy, every, spread, tally, where, within

STAND_IN = (
    "The thesis trained these on D-Wave's hybrid CQM solver. Without a budget for that, the proven "
    "optimum of the thesis's model stands in: the lowest loss that the hybrid solver could "
    "reach. “Our way” is simulated annealing on our dictionary encoding."
)
UNSTATED = "The thesis does not state its points, weight ranges or test set."


def optimal(rows: pd.DataFrame) -> pd.DataFrame:
    return where(rows, encoding="constraints", solver="exact")


def trained(rows: pd.DataFrame) -> pd.DataFrame:
    """The hybrid solver's networks, or else their stand-ins."""
    hybrid = where(rows, solver="hybrid_cqm")
    return hybrid if len(hybrid) else optimal(rows)


def trainer(rows: pd.DataFrame) -> str:
    return "hybrid solver" if (rows["solver"] == "hybrid_cqm").any() else "proven optimum"


def annealed_as(rows: pd.DataFrame, encoding: str) -> pd.DataFrame:
    return where(rows, encoding=encoding, solver="sa")


def accuracies(rows: pd.DataFrame, part: str = "test") -> str:
    return spread(rows[f"{part}_accuracy"], accuracy)


def table_line(rows: pd.DataFrame, published: float, part: str = "test") -> dict:
    """A published test accuracy beside all of ours."""
    inside = within(published, trained(rows)[f"{part}_accuracy"])
    return {
        "published": f"{published:g}",
        "ours": accuracies(trained(rows), part),
        "inside": inside,
        "in_range": {True: "yes", False: "no", None: None}[inside],
        "thesis_qubo": accuracies(annealed_as(rows, "constraints"), part),
        "our_qubo": accuracies(annealed_as(rows, "dictionary"), part),
    }


def table_columns(rows: pd.DataFrame) -> list[Column]:
    return [
        words("published", "Test accuracy, published"),
        words("ours", f"Test accuracy, {trainer(rows)}"),
        words("in_range", "In our range"),
        words("thesis_qubo", "Test accuracy, sa on the thesis's QUBO"),
        words("our_qubo", "Test accuracy, sa on our QUBO"),
    ]


def table_claim(by: str, table: pd.DataFrame, rows: pd.DataFrame) -> Claim:
    published = table["published"].astype(float)
    return Claim(
        f"Test accuracy by {by}",
        f"{published.min():g} to {published.max():g}",
        f"{tally(table['inside'], 'published values')} lie in the {trainer(rows)}'s range",
        "Each lies in the range of our draws.",
        every(list(table["inside"])),
        UNSTATED,
        hardware=trained(rows),
    )
