"""Who is ahead, how surely, and the numbers behind that."""

from collections.abc import Iterator

import pandas as pd

from ..analysis import Analysis
from ..rendering.document import Section
from ..rendering.tables import (
    Column,
    Table,
    amount,
    estimate,
    fraction,
    interval_bar,
    solver,
    words,
)
from ..statistics.medians import summarise
from ..statistics.sizes import largest_solved
from ..statistics.trials import SETTING
from ..statistics.tuning import tune
from ..wording import duration, exact, percent, times

SOLVED = fraction("solved", "instances", "Solved")
MEDIAN = estimate("tts_s", "Median TTS99")
DISTANCE = amount("distance", "Mean distance")
SIZES = amount("variables", "Variables"), amount("qubits", "Qubits")
FASTER = "← faster (log scale)"
UNRANKED = {
    "modelled": (
        "emulated",
        "Answers come from a classical simulation, and times from a model of the machine.",
    ),
    "imported": (
        "imported",
        "These times were taken elsewhere, and annealbench cannot check them.",
    ),
}


def overall(analysis: Analysis) -> Section:
    ranking, trials = analysis.across.ranking, analysis.whole.trials
    if not (trials["solved"] | trials["distance"].notna()).any():
        return Section("Ranking", [])
    several, leading = len(analysis.tasks) > 1, analysis.whole.leading
    distance, speed, where = [], [], ""  # each task has its own units
    if not several:
        times_there = leading.ranking.filter(regex="^(setting|tts_s|distance)")
        ranking = ranking.drop(columns=times_there.columns[1:]).merge(times_there, how="left")
        ranking["tts_s_censored"] = ranking["tts_s_censored"].ne(False)
        distance, speed = [DISTANCE], [MEDIAN, interval_bar("tts_s", FASTER, ranking)]
        where = f" Times and distances are those of {leading.name}." * (
            leading is not analysis.whole
        )
    weights = " Tasks weigh the same, and an instance not tried counts as unsolved."
    ranked = Table(
        "ranking",
        "Across tasks" * several,
        ranking.drop(columns=ranking.filter(regex="^tts_s").columns) if several else ranking,
        [
            amount("rank", "#"),
            solver(),
            SOLVED,
            *speed,
            amount("slowdown", "Behind the fastest", times),
            *distance,
        ],
        "Ranked by instances solved, then by the geometric mean of TTS99 over the fastest on "
        f"each of those.{weights * several} TTS99 is the time of one call that reaches the "
        "reference 99% of the time, set-up included. Intervals are 95%, over instances; ≥ marks "
        f"a lower bound.{where}",
    )
    leaders = [_leaders(analysis)] if several else []
    return Section("Ranking", _filled(*leaders, ranked, _reach(analysis), *_unranked(analysis)))


def _reach(analysis: Analysis) -> Table:
    sized = analysis.sized
    sized = sized[sized.groupby("task")["family"].transform("nunique") > 1]
    columns = [solver("method"), words("family", "Family"), *SIZES, SOLVED, MEDIAN]
    data = largest_solved(sized)
    data["note"] = data["untested"].map({True: "given nothing larger", False: ""})
    caption = "The largest family of each task in which the solver solved most instances."
    return Table(
        "largest", "Largest size solved", data, [*columns, words("note", "Note")], caption, 8
    )


def _unranked(analysis: Analysis) -> Iterator[Table]:
    trials = analysis.whole.trials
    for timing, (name, caption) in UNRANKED.items():
        data = summarise(trials[trials["timing"] == timing], ["family", *SETTING])
        family = [words("family", "Family")] * (trials["family"].nunique() > 1)
        median = estimate("tts_s", f"Median TTS99, {timing}")
        columns = [*family, solver(), SOLVED, median, DISTANCE]
        yield Table(name, f"{name.capitalize()}, and not ranked", data, columns, caption, 8)


def _leaders(analysis: Analysis) -> Table:
    lines = []
    for task in analysis.tasks:
        if (group := task.leading).leader:
            rival = group.challengers.filter(regex="^(setting|ratio)").head(1).add_prefix("rival_")
            lead = {"task": group.name, "lead": "clear" if group.decided else "not shown"}
            lines.append(group.leader | lead | next(iter(rival.to_dict("records")), {}))
    data = pd.DataFrame(lines)
    columns = [words("task", "Task"), solver(title="Leader"), SOLVED, MEDIAN]
    if "rival_setting" in data:
        columns += [
            words("rival_setting", "Closest rival"),
            estimate("rival_ratio", "Its time over the leader's", times),
            words("lead", "Lead"),
        ]
    caption = (
        "Each task is judged on its largest instances solved. "
        "A lead is clear if every other solver is slower or solves fewer, with 95% confidence. "
        "A task that no measured solver solved has no leader."
    )
    return Table("leaders", "Each task's leader", data, columns, caption, preview=10)


def comparisons(analysis: Analysis) -> Section:
    pairs = [
        task.rivals.assign(task=task.name, leader=task.leader["setting"])
        for task in analysis.tasks
        if task.leader
    ]
    task = _task_column(analysis)
    paired = Table(
        "comparisons",
        "Each setting against " + ("its task's leader" if task else "the leader"),
        pd.concat(pairs) if pairs else pd.DataFrame(),
        [
            *task,
            solver(),
            *[words("leader", "Leader")] * bool(task),
            amount("pairs", "Instances"),
            estimate("ratio", "Time over the leader's", times),
            words("verdict", "Verdict"),
        ],
        "The median ratio of TTS99 on the same instance, with a 95% interval, over the instances "
        "that either solved. A bound counts against the verdict that it would support.",
    )
    tuned = Table(
        "tuning",
        "Settings chosen on some instances and timed on the rest",
        tune(analysis.whole.trials).dropna(subset="tts_s"),
        [
            *task,
            solver(title="Best setting"),
            amount("settings", "Tried"),
            estimate("seen_tts_s", "Median TTS99, in hindsight"),
            estimate("tts_s", "Median TTS99, held out"),
            fraction("solved", "instances", "Solved, held out"),
            amount("cost_s", "Cost of trying all", duration),
        ],
        "Each half of the instances is timed with the setting that did best on the other half.",
    )
    return Section("Comparisons", _filled(paired, tuned))


def details(analysis: Analysis) -> Section:
    trials = analysis.whole.trials
    families = Table(
        "families",
        "By family of instances",
        summarise(trials, ["family", *SETTING]),
        [
            words("family", "Family"),
            solver(),
            SOLVED,
            amount("proofs", "Proven"),
            amount("rate", "Reads that succeed", percent),
            amount("wall_s", "Median time", duration),
            MEDIAN,
            DISTANCE,
        ],
        "Mean distance is over the instances with a feasible answer.",
        preview=8,
    )
    instances = Table(
        "instances",
        "By instance",
        trials.drop(columns="problem").replace({"tts_s": {0.0: float("nan")}}),
        [
            words("instance", "Instance"),
            solver(),
            amount("reference", "Reference", exact),
            words("reference_kind", "Kind"),
            amount("reference_solves", "Solves that reached it"),
            amount("distance", "Distance"),
            estimate("rate", "Reads that succeed", percent),
            estimate("tts_s", "TTS99"),
        ],
        "Repeats are pooled. Intervals are Clopper–Pearson's over reads, at 95%.",
        preview=5,
    )
    return Section("Details", _filled(families, instances))


def _task_column(analysis: Analysis) -> list[Column]:
    return [words("task", "Task")] * (len(analysis.tasks) > 1)


def _filled(*tables: Table) -> list[Table]:
    return [table for table in tables if len(table.data)]
