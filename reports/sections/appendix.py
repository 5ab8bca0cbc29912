"""What went wrong, what the comparison cannot show, and how to run it again."""

from collections.abc import Iterator

import orjson

from ..analysis import GUESSING, MAX_PANELS, MAX_SWEEPS, Analysis
from ..rendering.document import Block, Listing, Notes, Section
from ..rendering.tables import Table, amount, solver, words
from ..statistics.medians import MIN_INSTANCES
from ..statistics.trials import SETTING, measured
from ..wording import count, duration, listed, out_of

MAX_RUNS = 8
FINE = ("optimal", "feasible", "infeasible")
UNEXPLAINED = {
    "timeout": "no feasible answer within the time limit",
    "no_solution": "none of its answers is feasible",
}


def failures(analysis: Analysis) -> Section:
    rows = analysis.rows[~analysis.rows["status"].isin(FINE)]
    if rows.empty:
        return Section("Failures", [])
    reason = rows["message"].where(rows["message"] != "", rows["status"].map(UNEXPLAINED))
    groups = rows.assign(message=reason).groupby(["status", "task", *SETTING], sort=False)
    data = groups.agg(
        cells=("key", "size"), instance=("instance", "first"), message=("message", "first")
    )
    columns = [
        words("status", "Status"),
        solver(),
        amount("cells", "Cells"),
        words("instance", "First instance"),
        words("message", "Its reason", "prose"),
    ]
    caption = "A skipped cell counts as not tried. Every other one here counts as unsolved."
    data = data.reset_index().sort_values("cells", ascending=False, kind="stable")
    return Section("Failures", [Table("failures", "", data, columns, caption, preview=8)])


def limits(analysis: Analysis) -> Section:
    notes = list(_limits(analysis)) if len(analysis.whole.trials) else []
    return Section("Limits", [Notes(notes)] if notes else [])


def _limits(analysis: Analysis) -> Iterator[str]:
    rows, trials = analysis.rows[analysis.rows["status"] != "skipped"], analysis.whole.trials
    problems = trials["problem"].nunique()
    sampled = measured(rows[rows["reads"] > 1])
    if len(whole := sampled.loc[sampled["call_times"] == "", "solver"].unique()):
        yield (
            f"Smaller calls of {listed(whole)} were not timed, so TTS99 counts whole solves there. "
            "A call with fewer reads might be quicker."
        )
    if len(fixed := sampled.loc[sampled["batches"].isna(), "solver"].unique()):
        yield (
            f"The reads of {listed(fixed)} were fixed, not drawn until the time limit, so an "
            "instance may be unsolved only for want of reads."
        )
    settled = sampled["batches"].notna() & ~sampled["timed_out"] & (sampled["distance"] > 0)
    if settled.any():
        yield (
            f"With no reference known beforehand, {count(settled.sum(), 'solve')} stopped early at "
            "a frequent answer that another solve then beat. More time might have solved those."
        )
    if trials["proof"].any():
        yield (
            "An exact solver's time includes its proof of optimality. A heuristic proves nothing, "
            "and could not tell that it had finished."
        )
    if (trials["timing"] == "modelled").any():
        yield (
            "An emulated annealer is a classical simulation with a modelled clock. Its success "
            "rate need not be that of a quantum annealer."
        )
    if (trials["solver"] == GUESSING).any():
        yield "Random guessing can win on a tiny problem, because a guess costs almost nothing."
    else:
        yield "Random guessing was not run, so nothing shows how easy these instances are."
    if small := [t.name for t in analysis.tasks if t.trials["problem"].nunique() < MIN_INSTANCES]:
        yield f"{listed(small)}: fewer than {MIN_INSTANCES} instances give no 95% interval."
    if (trials.groupby(["solver", "formulation"])["setting"].nunique() > 1).any():
        yield (
            "The ranking shows each setting in hindsight, which favours a solver with many. "
            "Comparisons has the held-out times."
        )
    if partial := int((analysis.across.trials.groupby("setting").size() < problems).sum()):
        yield f"{count(partial, 'setting')} did not try every instance, and may rank low for that."
    if late := int(rows["timed_out"].sum()):
        yield f"The time limit ended {out_of(late, len(rows), 'solve')}."
    if busy := int(rows["contended"].sum()):
        yield (
            f"In {out_of(busy, len(rows), 'solve')} the solver had to wait for a processor, so "
            "its time is too long. Run with fewer workers on an idle machine."
        )
    terms = measured(rows).groupby("instance_key")[["time_limit", "threads", "memory_limit"]]
    if unequal := [name for name, differs in (terms.nunique() > 1).any().items() if differs]:
        yield f"Solvers on the same instance differed in {listed(map(str, unequal))}."
    if len({run["processor"] for run in analysis.inputs.runs if "processor" in run}) > 1:
        yield "These times come from more than one kind of processor."
    if not analysis.sweeps:
        yield "No size takes three or more values, so nothing here shows how time scales."
    if len(analysis.tasks) > MAX_PANELS or len(analysis.sweeps) > MAX_SWEEPS:
        yield f"Only the first {MAX_PANELS} tasks and the {MAX_SWEEPS} longest sweeps have figures."


def provenance(analysis: Analysis) -> Section:
    facts: dict[tuple[str, str, str], str] = {}
    for run in analysis.inputs.runs:
        machine = (
            f"{run.get('processor')}, {run.get('cores')} cores, {run.get('memory_gb')} GB, "
            f"{run.get('platform')}; {count(run.get('workers', 1), 'cell')} at a time"
            if "processor" in run
            else "Not recorded, since the results were obtained elsewhere"
        )
        versions = ", ".join(f"{name} {v}" for name, v in run.get("versions", {}).items())
        # Shards and resumed runs repeat each other.
        facts.setdefault((run.get("command", ""), machine, versions), run.get("started", ""))
    blocks: list[Block] = [
        Listing(command, {"Started": started, "Machine": machine, "Versions": versions})
        for (command, machine, versions), started in list(facts.items())[-MAX_RUNS:]
    ]
    if len(facts) > MAX_RUNS:
        blocks.append(
            Notes([f"The store's runs/ folder has {len(facts) - MAX_RUNS} earlier runs."])
        )

    rows = analysis.rows
    if len(rows):
        settings = rows.assign(method=rows.get("method"), device=rows.get("device")).groupby(
            SETTING, sort=False
        )
        data = settings[["method", "device", "solver_parameters", "time_limit", "threads"]].first()
        given = data["solver_parameters"].map(_parameters)
        data = data.assign(
            parameters=(data["method"].astype("string").fillna("") + " " + given).str.strip()
        )
        columns = [
            solver(),
            words("parameters", "Method and parameters", "prose"),
            *[words("device", "Device")] * bool(data["device"].notna().any()),
            amount("time_limit", "Time limit", duration),
            amount("threads", "Threads"),
        ]
        blocks.append(Table("settings", "What was run", data.reset_index(), columns, preview=8))
    return Section("Provenance", blocks)


def _parameters(text: str) -> str:
    return " ".join(f"{k}={v}" for k, v in orjson.loads(text).items() if v is not None)
