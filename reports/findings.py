"""The report's opening sentences. Every claim in them is computed from the rows."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from .analysis import GUESSING, Analysis, Group
from .growth import bracket, crossing, laws, reach, size_of
from .sections.quality import BASELINES
from .statistics.axes import family_variables
from .statistics.gaps import guarantee
from .statistics.medians import MIN_INSTANCES, summarise
from .statistics.sizes import largest_solved
from .statistics.trials import SETTING, by_proof
from .wording import count, duration, listed, number, out_of, percent, support, times

MAX_LAWS = 2
MAX_CHARACTERS = 220
"""Of a task's own finding, on the first screen."""
CONTENDED_SHARE = 0.25
FAILURES = ("error", "crashed", "out_of_memory", "not_embeddable", "skipped")
GOALS = {
    "proven": "the optimum",
    "planted": "the optimum",
    "best_known": "the best known value",
    "best_seen": "the best answer seen",
}


def goal(trials: pd.DataFrame) -> str:
    """What the reference of these instances may be called."""
    if trials["reference"].isna().all():
        return "a proof of infeasibility" if trials["solved"].any() else "a feasible answer"
    names = {GOALS[kind] for kind in trials["reference_kind"].unique() if kind}
    return names.pop() if len(names) == 1 else "the reference value"


def headline(analysis: Analysis) -> str:
    if analysis.rows.empty:
        return "There are no results yet. Run the experiment, or the same command to resume it."
    if not analysis.whole.leader:
        return verdict(analysis.whole)
    if len(analysis.tasks) == 1:
        leading = analysis.whole.leading
        if leading is analysis.whole:
            return verdict(leading)
        return f"On the largest instances solved, {_named(leading)}, {verdict(leading, False)}"
    leaders = Counter(t.leading.leader["solver"] for t in analysis.tasks if t.leading.leader)
    if len(leaders) == 1:
        name, led = leaders.most_common(1)[0]
        return f"{name} ranks first on {out_of(led, len(analysis.tasks), 'task')}."
    shares = (f"{name} on {led}" for name, led in leaders.most_common())
    return f"No solver ranks first on every task: of {len(analysis.tasks)}, {listed(shares)}."


def _named(family: Group) -> str:
    variables = family_variables(family.rows).iloc[0]
    return family.name + (f" ({count(round(variables), 'variable')})" if variables > 0 else "")


def verdict(group: Group, capital: bool = True) -> str:
    """Who leads, in one sentence."""
    leader, target, total = group.leader, goal(group.trials), group.trials["problem"].nunique()
    if not leader:
        if group.trials["distance"].isna().all():
            return "No solver gave a feasible answer, so there is nothing to rank."
        if group.ranking.empty:
            if (group.trials["timing"] == "modelled").all():
                return "Only emulated solvers ran. Their times are modelled, so nothing is ranked."
            return "None of these times was measured by annealbench, so nothing is ranked."
        first = group.ranking.iloc[0]
        nearest = f" {first['setting']} came nearest, {number(first['distance'])} away on average."
        return f"No measured solver reached {target}." + nearest * bool(first["answered"])

    name, reached = leader["setting"], f"{target} on {out_of(leader['solved'], total)}"
    if leader["instances"] < total:
        reached = f"{target} on {out_of(leader['solved'], leader['instances'])} that it was given"
    if leader["tts_s_censored"]:
        speed = ""
    elif total == 1:
        own = group.trials[group.trials["setting"] == name].to_dict("records")[0]
        speed = f", in {duration(own['tts_s'])}{bracket(own, 'tts_s')}"
    else:
        speed = f", in a median of {duration(leader['tts_s'])}"
    if leader["solver"] == GUESSING:
        name = f"{'Random' if capital else 'random'} guessing ({name})"
    equals = (group.ranking["solved"] == leader["solved"]).sum()
    if len(group.ranking) == 1:
        return f"{name} reaches {reached}{speed}."
    if equals == 1:
        return f"{name} is the only measured solver to reach {reached}{speed}."
    if group.decided:
        return f"{name} is the fastest to reach {reached}{speed}."
    return f"{name} ranks first: it reaches {reached}{speed}."


def findings(analysis: Analysis) -> list[str]:
    if len(analysis.tasks) == 1:
        own = analysis.task_findings[analysis.tasks[0].name]
        leading = analysis.whole.leading
        sentences = [_margin(leading), reach(analysis), crossing(analysis)]
        closing = _opening(own[0]) if own else _accuracy(leading)
    else:
        sentences, closing = [_leads(analysis)], ""
    sentences += [
        *list(laws(analysis))[:MAX_LAWS],
        closing,
        _guessing(analysis),
        _proof(analysis),
        *_devices(analysis),
    ]
    sentences += [*_ground_truth(analysis), _contention(analysis), _failures(analysis)]
    return [text for text in sentences if text]


def alarms(analysis: Analysis) -> list[str]:
    """A false claim that was imported without samples casts no doubt on the other rows."""
    rows = analysis.rows
    raised = rows[rows["message"].str.startswith("alarm: ") & rows.get("verified", True)]
    return [
        f"Do not rely on these results yet. In {count(len(own), 'cell')} of "
        f"{listed(own['setting'].unique())}, {str(message).removeprefix('alarm: ')}."
        for message, own in raised.groupby("message")
    ]


def _opening(finding: str) -> str:
    """Whole sentences only, since half of one could claim something else."""
    end = finding.rfind(". ", 0, MAX_CHARACTERS) + 1 or finding.find(". ") + 1
    return f"{finding[:end]} See Tasks." if end and len(finding) > MAX_CHARACTERS else finding


def _accuracy(group: Group) -> str:
    """Someone who trains a model asks first whether it is any good."""
    if not group.leader or "test_accuracy" not in group.rows:
        return ""
    rows = group.rows[group.rows["setting"] == group.leader["setting"]]
    rows = rows[rows["feasible"] & rows["test_accuracy"].notna()]
    if rows.empty:
        return ""
    others = [f"{percent(rows[c].mean())} for {name}" for c, name in BASELINES.items() if c in rows]
    against = f", against {listed(others)}" if others else ""
    mean = percent(rows["test_accuracy"].mean())
    return f"The answers of {group.leader['setting']} have a mean test accuracy of {mean}{against}."


def _contention(analysis: Analysis) -> str:
    busy, solves = analysis.rows["contended"].sum(), analysis.rows["wall_s"].count()
    if busy <= CONTENDED_SHARE * solves:
        return ""
    return (
        f"The machine was busy: {out_of(busy, solves, 'solve')} waited for a processor, "
        "so these times are too long and their order may be wrong."
    )


def _leads(analysis: Analysis) -> str:
    led = [task for task in analysis.tasks if task.leading.leader]
    decided = [task.name for task in led if task.leading.decided]
    if len(decided) == len(led):
        return "Each task's leader beats the other solvers, with 95% confidence." if led else ""
    unclear = listed(task.name for task in led if not task.leading.decided)
    clear = f"The leader beats the other solvers on {listed(decided)}, with 95% confidence. "
    return f"{clear * bool(decided)}On {unclear} the data show no clear winner."


def _margin(group: Group) -> str:
    if not group.leader or group.challengers.empty:
        return ""
    rival = group.challengers.to_dict("records")[0]
    claims, n = [], rival["pairs"]
    if rival["ratio"] > 0 and not rival["ratio_censored"]:
        claims.append(f"takes {times(rival['ratio'])} as long{bracket(rival, 'ratio', times)}")
    if rival["missed"]:
        claims.append(f"misses {goal(group.trials)} on {out_of(rival['missed'], n)}")
    if rival["missed_own"]:
        claims.append(f"solves {count(rival['missed_own'], 'instance')} that the leader does not")
    if n < MIN_INSTANCES:
        doubt = f" {count(n, 'instance')} cannot show a general lead: that takes {MIN_INSTANCES}."
    else:
        doubt = f" These {n:,} instances cannot tell the two apart."
    sentence = f"Its closest rival, {rival['setting']}, {listed(claims)}."
    return sentence + doubt * (rival["verdict"] == "cannot tell")


def _devices(analysis: Analysis) -> Iterator[str]:
    """The question that the harness is for: how did the annealer do?"""
    rows, trials = analysis.rows, analysis.whole.trials
    modelled = trials[trials["timing"] == "modelled"]
    if len(modelled):
        reached = largest_solved(analysis.sized[analysis.sized["timing"] == "modelled"])
        where = ""
        if modelled["family"].nunique() > 1 and len(reached):
            modelled = modelled[modelled["family"] == reached["family"].iloc[0]]
            where = (
                f" of {reached['family'].iloc[0]} ({size_of(reached.iloc[0])}), its largest solved"
            )
        best = summarise(modelled, SETTING).sort_values(
            ["solved", "tts_s"], ascending=[False, True]
        )
        first = best.iloc[0]
        timed = not first["tts_s_censored"] and modelled["family"].nunique() == 1
        time = f", in a modelled median of {duration(first['tts_s'])}" * timed
        yield (
            f"{first['setting']} reaches {goal(modelled)} on "
            f"{out_of(first['solved'], first['instances'])}{where}{time}. "
            "It is a classical simulation: it is not ranked, and is no evidence about hardware."
        )
    clocks = rows.reindex(columns=["host_s", "self_timed"])
    remote = rows.loc[clocks["host_s"].notna() & clocks["self_timed"].isna(), "setting"]
    ranking = analysis.whole.ranking
    for _, first in ranking[ranking["setting"].isin(remote)].drop_duplicates("solver").iterrows():
        yield (
            f"{first['setting']} ranks {first['rank']} of {len(ranking)}, and reaches "
            f"{goal(trials)} on {out_of(first['solved'], first['instances'])}. Its time is the "
            "device's own, without the network, the queue or the search for an embedding."
        )


def _guessing(analysis: Analysis) -> str:
    trials = analysis.whole.trials
    guesses = trials[trials["solver"] == GUESSING].groupby("problem")["solved"].any()
    if trials["solver"].nunique() == 1 or not 0 < len(guesses) <= 2 * guesses.sum():
        return ""
    leading = analysis.whole.leading if len(analysis.tasks) == 1 else analysis.whole
    if leading.leader and leading.leader["solver"] == GUESSING:
        rest = Group("", leading.rows, leading.trials[leading.trials["solver"] != GUESSING])
        aside = (
            f" Guessing aside, {verdict(rest)}" if rest.leader and len(analysis.tasks) == 1 else ""
        )
        return f"Where guessing wins, the problems are too easy to test a solver.{aside}"
    return (
        f"Random guessing also reaches {goal(trials)} on {out_of(guesses.sum(), len(guesses))}: "
        "those are easy."
    )


def _proof(analysis: Analysis) -> str:
    """Finding the optimum and proving it are different contests."""
    if len(analysis.tasks) != 1:
        return ""
    trials, leader = analysis.whole.leading.trials, analysis.whole.leading.leader
    if not leader or not trials["proof"].any():
        return ""
    proofs = by_proof(trials)
    first = Group("", analysis.rows, proofs[proofs["proves"]]).leader
    if not first or first["setting"] == leader["setting"]:
        return ""
    time = "" if first["tts_s_censored"] else f", in a median of {duration(first['tts_s'])}"
    proven = out_of(first["solved"], trials["problem"].nunique())
    if analysis.whole.leading is not analysis.whole:
        proven += f" of {analysis.whole.leading.name}"
    return f"For a proof, {first['setting']} ranks first: it settles {proven}{time}."


def _ground_truth(analysis: Analysis) -> Iterator[str]:
    problems = analysis.whole.trials.drop_duplicates("problem")
    kinds = problems["reference_kind"]
    if unproven := (kinds == "best_seen").sum():
        yield (
            f"There is no ground truth for {out_of(unproven, len(kinds))}. The reference there is "
            "the best answer seen in these runs, so a distance of 0 does not mean optimal. "
            + support(problems.loc[kinds == "best_seen", "reference_solves"].tolist())
        )
    if sentence := guarantee(analysis.rows):
        yield sentence
    if impossible := ((kinds == "proven") & problems["reference"].isna()).sum():
        yield (
            f"The problem provably has no solution in {out_of(impossible, len(kinds))}. "
            "Only a proof of that counts as solving it."
        )


def _failures(analysis: Analysis) -> str:
    failed = analysis.rows[analysis.rows["status"].isin(FAILURES)]
    if failed.empty:
        return ""
    statuses = ", ".join(failed["status"].unique()).replace("_", " ")
    return (
        f"Results are missing from {out_of(len(failed), len(analysis.rows), 'cell')}, for "
        f"{listed(failed['solver'].unique())} ({statuses}): see Failures."
    )
