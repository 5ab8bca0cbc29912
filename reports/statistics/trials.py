"""Each setting's showing on each instance, with its repeats pooled."""

import pandas as pd

from ...tasks.shared.rates import rate_interval
from .success import time_to_solution

SETTING = ["solver", "formulation", "setting", "timing"]


def trials(rows: pd.DataFrame) -> pd.DataFrame:
    """One line per instance and setting that was tried. `problem` numbers the instances.

    Where the reference was never reached, `tts_s` is a lower bound. A setting that failed before
    it could be timed has the bound 0: it counts as unsolved, and says nothing of speed.
    """
    tried = rows[rows["status"] != "skipped"]
    timed = tried["successes"].notna()
    tried = tried.assign(
        problem=tried.groupby(["instance_key", "instance_revision"], sort=False).ngroup(),
        reads=tried["reads"].fillna(0).clip(lower=1).where(timed),
        wall_s=tried["wall_s"].where(timed).clip(lower=1e-9),
        distance=tried["distance"].where(timed),
        proof=tried["status"].isin(["optimal", "infeasible"]),
    )
    groups = tried.groupby(["problem", *SETTING], sort=False)
    table = pd.concat(
        [
            groups[["task", "family", "instance", "reference", "reference_kind"]].first(),
            groups[["successes", "reads", "wall_s"]].sum().rename(columns={"wall_s": "spent_s"}),
            groups[["distance", "wall_s"]].mean(),
            groups["proof"].all(),
        ],
        axis=1,
    ).reset_index()

    successes, reads = table["successes"], table["reads"].where(table["reads"] > 0)
    tts = time_to_solution(successes, reads, table["spent_s"])
    least, most = rate_interval(successes, reads)
    table = table.assign(
        solved=successes > 0,
        rate=successes / reads,
        rate_low=least,
        rate_high=most,
        tts_s=tts.estimate,
        tts_s_low=tts.low,
        tts_s_high=tts.high,
        tts_s_censored=tts.censored,
    )
    # A proof is no lucky draw, so the binomial interval does not apply to it.
    table.loc[table["proof"], ["rate_low", "rate_high", "tts_s_low", "tts_s_high"]] = float("nan")
    return table.fillna({"tts_s": 0.0})


def by_proof(trials: pd.DataFrame) -> pd.DataFrame:
    """For a setting that proves optima, only a proof counts: without one, it was cut short."""
    proves = trials.groupby("setting")["proof"].transform("any")
    return trials.assign(solved=trials["proof"].where(proves, trials["solved"]), proves=proves)


def across_formulations(trials: pd.DataFrame) -> pd.DataFrame:
    """A solver that takes a single formulation of each task is one contestant, not several."""
    forms = trials.groupby(["solver", "task"])["formulation"].nunique().groupby("solver").max()
    names = trials.drop_duplicates("setting").set_index("setting")[["solver", "formulation"]]
    joined = names.groupby("solver")["formulation"].transform(lambda own: " or ".join(own.unique()))
    form = joined.where(names["solver"].map(forms) == 1, names["formulation"])
    renamed = {
        setting: str(setting).replace(f"{solver} on {own}", f"{solver} on {form[setting]}", 1)
        for setting, solver, own in names.itertuples()
    }
    settings = trials["setting"]
    return trials.assign(setting=settings.map(renamed), formulation=settings.map(form))


def measured(table: pd.DataFrame) -> pd.DataFrame:
    """What may be ranked."""
    return table[table["timing"] != "modelled"]
