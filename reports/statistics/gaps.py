"""What bounds show where no optimum is proven, and how they moved during a solve."""

from typing import Any

import numpy as np
import pandas as pd

from ..wording import count, number, percent
from .trials import SETTING


def open_gaps(rows: pd.DataFrame) -> pd.DataFrame:
    """The instances whose reference is not a ground truth, but has a bound.

    `share` holds whichever value between the two is the optimum. It is NaN if that could be 0.
    """
    unproven = rows[rows["reference_kind"].isin(["best_seen", "best_known"])]
    table = unproven.drop_duplicates(["instance_key", "instance_revision"])
    table = table[["instance", "reference", "best_bound"]].dropna()
    ends = table[["reference", "best_bound"]]
    gap = (table["reference"] - table["best_bound"]).abs()
    share = (gap / ends.abs().min(axis=1)).where(ends.prod(axis=1) > 0)
    return table.assign(gap=gap, share=share.mask(gap == 0, 0.0))


def guarantee(rows: pd.DataFrame) -> str:
    """A sentence on the widest open gap, or nothing. Its figure is rounded up."""
    gaps = open_gaps(rows)
    if gaps.empty:
        return ""
    relative = gaps["share"].notna().all()
    widest = gaps["share" if relative else "gap"].max()
    digit = 10 ** (np.floor(np.log10(widest)) - 1) if widest else 1
    within = (percent if relative else number)(np.ceil(round(widest / digit, 9)) * digit)
    return (
        f"On {count(len(gaps), 'instance')} with a bound, the reference is within {within} "
        "of optimal, proven."
    )


def progress(rows: pd.DataFrame, details: dict[str, dict[str, Any]]) -> pd.DataFrame:
    """The best answer and the bound after each change, for the rows that logged their bounds."""
    parts = []
    for row in rows.to_dict("records"):
        logs = details.get(row["key"], {})
        if not logs.get("bound_trace"):
            continue
        events = [
            *({"seconds": at, "answer": value} for at, value in logs.get("trace", [])),
            *({"seconds": at, "bound": value} for at, value in logs["bound_trace"]),
        ]
        answer = row["objective"] if row["feasible"] else np.nan
        end = max(row["wall_s"], *(event["seconds"] for event in events))
        events.append({"seconds": end, "answer": answer, "bound": row["bound"]})
        steps = pd.DataFrame(events, dtype=float).sort_values("seconds", kind="stable").ffill()
        parts.append(steps[steps["seconds"] > 0].assign(**{key: row[key] for key in SETTING}))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
