"""From stored rows to one tidy table, with every row set against its instance's ground truth."""

from itertools import chain, islice
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from ..reports.success import time_to_solution
from .cell import label
from .columns import FLAGS, LEADING, NUMBERS, TEXTS, is_late
from .status import ANSWERED
from .store import Store


def load_results(*folders: Path | str, superseded: bool = False) -> pd.DataFrame:
    """One row per cell of these stores.

    A cell that was run again after a change of code gives its newest row, or with `superseded`
    one row for each version.
    """
    rows = _read([Store(folder) for folder in folders])
    rows = _with_parameters(_one_per_cell(rows, superseded))
    rows = _with_success(_with_reference(rows))
    order = ["task", "family", "task.seed", "instance", "solver", "setting", "repeat", "key"]
    rows = rows.sort_values([column for column in order if column in rows], key=_natural)
    return rows[[*LEADING, *rows.columns.difference(LEADING)]].reset_index(drop=True)


def _one_per_cell(rows: pd.DataFrame, superseded: bool) -> pd.DataFrame:
    """An answer outranks a failure of the same code, and the version run last outranks others."""
    attempted = rows["finished"].where(rows["stage"] != "availability", 0)
    last_run = attempted.groupby(rows["key"]).transform("max")
    order = np.lexsort((attempted, rows["status"].isin(ANSWERED), last_run))
    rows = rows.iloc[order].drop_duplicates("key" if superseded else "cell", keep="last")
    # Versions of the code that state an instance alike are compared with each other.
    digests = rows["model_digest"].mask(rows["model_digest"] == "")
    stated = digests.groupby([rows["instance_key"], rows["instance_revision"]]).transform("first")
    rows = rows.assign(instance_revision=stated.fillna(rows["instance_revision"]).astype(str))
    return rows.drop(columns="model_digest").reset_index(drop=True)


def _natural(column: pd.Series) -> pd.Series:
    """Sorts samples=4 before samples=15."""
    if column.name not in ("family", "instance", "setting"):
        return column
    distinct = pd.Series(column.unique(), dtype=object)
    padded = distinct.str.replace(r"(?<![\d.])\d+", lambda m: m[0].zfill(12), regex=True)
    return column.map(dict(zip(distinct, padded, strict=True)))


def _read(stores: list[Store]) -> pd.DataFrame:
    records = chain.from_iterable(store.rows() for store in stores)
    parts = [pd.DataFrame(part) for part in iter(lambda: list(islice(records, 10_000)), [])]
    rows = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    rows = rows.reindex(columns=rows.columns.union([*NUMBERS, *FLAGS, *TEXTS]))
    rows[NUMBERS] = rows[NUMBERS].apply(pd.to_numeric)
    rows[FLAGS] = rows[FLAGS].eq(True)
    rows[TEXTS] = rows[TEXTS].astype("string").fillna("").astype(str)
    return rows.copy()


def _with_parameters(rows: pd.DataFrame) -> pd.DataFrame:
    """A column per parameter, and labels from the parameters that vary."""
    parts = [rows]
    for role in ("task", "solver", "formulation"):
        codes, texts = pd.factorize(rows[f"{role}_parameters"])
        table = pd.DataFrame([orjson.loads(text) for text in texts]).add_prefix(f"{role}.")
        parts.append(table.iloc[codes].reset_index(drop=True))
    rows = pd.concat(parts, axis=1).drop(
        columns=["task.instances", "formulation.name"], errors="ignore"
    )
    terms = ["time_limit", "memory_limit", "threads"]
    family = _labels(rows, ["task"], ["task_parameters"], [])
    solver = _labels(
        rows, ["solver", "formulation"], ["solver_parameters", "formulation_parameters"], terms
    )
    return rows.assign(family=family, setting=solver)


def _labels(rows: pd.DataFrame, names: list[str], texts: list[str], plain: list[str]) -> pd.Series:
    """The names, followed by each parameter that differs among the rows that share those names."""
    columns = [*names, *texts, *plain]
    codes = rows.groupby(columns, sort=False, dropna=False).ngroup()
    groups: dict[str, dict[int, dict]] = {}
    for code, row in enumerate(rows[columns].drop_duplicates().to_dict("records")):
        values = {k: v for text in texts for k, v in orjson.loads(row[text]).items() if k != "seed"}
        name = " on ".join(row[column] for column in names)
        groups.setdefault(name, {})[code] = values | {column: row[column] for column in plain}
    labels = {}
    for name, members in groups.items():
        keys = dict.fromkeys(chain.from_iterable(members.values()))
        varying = [k for k in keys if len({repr(values.get(k)) for values in members.values()}) > 1]
        for code, values in members.items():
            labels[code] = label(name, {k: values[k] for k in varying if values.get(k) is not None})
    return codes.map(labels).astype(str)


def _with_reference(rows: pd.DataFrame) -> pd.DataFrame:
    """A proof outranks a published or planted value, which stands only while nothing beats it."""
    sign = np.where(rows["sense"] == "max", -1.0, 1.0)
    instance = rows.groupby(["instance_key", "instance_revision"]).ngroup()

    def over_instance(values: pd.Series, how: str) -> pd.Series:
        return values.groupby(instance).transform(how)

    sign = over_instance(pd.Series(sign), "min")  # a row that failed early does not know the sense
    cost = (sign * rows["objective"]).where(rows["feasible"])
    given, given_kind = sign * rows["given_reference"], rows["given_reference_kind"]
    tolerance = over_instance(rows["tolerance"], "max").fillna(0)

    proven = over_instance(given.where(given_kind == "proven"), "min")
    proven = proven.fillna(over_instance(cost.where(rows["status"] == "optimal"), "min"))
    claimed, seen = over_instance(given, "min"), over_instance(cost, "min")
    stands = claimed.notna() & ~(seen < claimed - tolerance)
    reference = proven.fillna(claimed.where(stands, seen))
    claimed_kind = over_instance(given_kind.where(given.notna()), "first")
    kind = np.select(
        [proven.notna(), stands, seen.notna()], ["proven", claimed_kind, "best_seen"], ""
    )
    distance = (cost - reference).mask(lambda gap: gap.abs() <= tolerance, 0.0)

    impossible = over_instance(
        (given_kind == "infeasible") | (rows["status"] == "infeasible"), "any"
    )
    alarms = {
        "this answer beats the proven optimum": distance < 0,
        "this answer was called optimal, but a better one is known": (rows["status"] == "optimal")
        & (distance > 0),
        "the instance was called infeasible, but a feasible answer is known": impossible
        & reference.notna()
        & ((rows["status"] == "infeasible") | (given_kind == "infeasible")),
    }
    for message, raised in alarms.items():
        rows.loc[raised, ["status", "stage", "message"]] = "error", "verify", f"alarm: {message}"
    at_ground = (rows["energy"] - reference).abs() <= np.maximum(
        tolerance, 1e-9 * reference.abs().clip(upper=1e8)
    )
    return rows.assign(
        reference=sign * reference + 0.0,
        reference_kind=np.where(impossible & reference.isna(), "proven", kind),
        distance=distance,
        ground_reads=rows["energy_reads"].where(at_ground | rows["energy"].isna(), 0),
    ).drop(columns=["given_reference", "given_reference_kind"])


def _with_success(rows: pd.DataFrame) -> pd.DataFrame:
    """A solve that ran out of time counts as one failed read, so it is censored and not missing."""
    ran = rows["wall_s"].notna() & rows["status"].isin([*ANSWERED, "timeout"])
    successes = rows["best_reads"].where(rows["distance"] == 0, 0)
    successes = successes.mask(rows["status"] == "infeasible", rows["reads"].clip(lower=1))
    # Solvers that keep to the limit must not lose to one that overran it and was not yet killed.
    late = rows["host_s"].isna() & is_late(rows["wall_s"], rows["time_limit"])
    successes = successes.mask(late, 0).where(ran)
    reads = rows["reads"].fillna(0).clip(lower=1).where(ran)
    tts = time_to_solution(successes, reads, rows["wall_s"])
    return rows.assign(
        successes=successes,
        timed_out=rows["timed_out"] | late,
        tts99_s=tts.estimate,
        tts99_low_s=tts.low,
        tts99_high_s=tts.high,
        tts99_censored=tts.censored,
    )
