"""What D-Wave's "QPU Solver Parameters" allows, written out apart from annealbench."""

from collections import Counter

import dwave.graphs
from dwave.system.coupling_groups import coupling_groups

FLAGS = "auto_scale", "fast_anneal", "flux_drift_compensation", "reinitialize_state"


class Refused(Exception):
    pass


def require(what, values, span):
    if not all(span[0] <= value <= span[1] for value in values):
        raise Refused(f"{what} must be within {span}")


def refuse_if(condition, reason):
    if condition:
        raise Refused(reason)


def schedule_of(parameters):
    return parameters.get("anneal_schedule", [[0, 0], [parameters.get("annealing_time", 20), 1]])


def check_problem(properties, parameters, h, j):
    for name, value in parameters.items():
        refuse_if(name not in properties["parameters"], f"Unknown parameter {name}")
        refuse_if(name in FLAGS and not isinstance(value, bool), f"{name} must be a boolean")
    for name in "num_reads", "programming_thermalization", "readout_thermalization":
        if name in parameters:
            require(name, [parameters[name]], properties[f"{name}_range"])
    refuse_if(parameters.get("answer_mode", "raw") not in ("raw", "histogram"), "Bad answer_mode")
    _check_schedule(properties, parameters)
    _check_reverse(properties, parameters, h)
    _check_gains(properties, parameters, h)
    _check_lists(properties, parameters)
    if parameters.get("fast_anneal"):
        refuse_if(any(h.values()), "h must be zero in a fast anneal")
        refuse_if(len(schedule_of(parameters)) > 2, "A fast anneal has only two points")
        for name in "h_gain_schedule", "initial_state", "reinitialize_state":
            refuse_if(name in parameters, f"A fast anneal cannot use {name}")
    if not parameters.get("auto_scale", True):
        _check_ranges(properties, h, j)


def _slopes(name, points, most):
    require(f"The points of {name}", [len(points)], [2, most])
    refuse_if(points[0][0] != 0, f"{name} must start at time 0")
    for index in range(1, len(points)):
        seconds = points[index][0] - points[index - 1][0]
        refuse_if(seconds <= 0, f"Time must increase in {name}")
        yield round((points[index][1] - points[index - 1][1]) / seconds, 10)


def _check_schedule(properties, parameters):
    both = {"anneal_schedule", "annealing_time"} <= parameters.keys()
    refuse_if(both, "anneal_schedule and annealing_time exclude each other")
    points, fast = schedule_of(parameters), parameters.get("fast_anneal")
    span = properties["fast_anneal_time_range" if fast else "annealing_time_range"]
    require("annealing_time", [points[-1][0]], span)
    require("s", [s for _, s in points], [0, 1])
    refuse_if(points[0][1] not in (0, 1) or points[-1][1] != 1, "s starts at 0 or 1, and ends at 1")
    slopes = _slopes("anneal_schedule", points, properties["max_anneal_schedule_points"])
    require("The slope", slopes, [-points[0][1] / span[0], 1 / span[0]])


def _check_reverse(properties, parameters, h):
    state = parameters.get("initial_state")
    reverse = schedule_of(parameters)[0][1] == 1
    refuse_if(reverse != (state is not None), "A reverse schedule and initial_state go together")
    if reverse:
        refuse_if(len(state) != properties["num_qubits"], "initial_state must list every qubit")
        for qubit, value in enumerate(state):
            refuse_if(value not in ((-1, 1) if qubit in h else (3,)), f"initial_state of {qubit}")


def _check_gains(properties, parameters, h):
    if (points := parameters.get("h_gain_schedule")) is None:
        return
    list(_slopes("h_gain_schedule", points, properties["max_h_gain_schedule_points"]))
    require("The gain", [gain for _, gain in points], properties["h_gain_schedule_range"])
    refuse_if(points[-1][0] != schedule_of(parameters)[-1][0], "The gain must end with the anneal")
    if not parameters.get("auto_scale", True):
        gained = [gain * field for _, gain in points for field in h.values()]
        require("h times its gain", gained, properties["h_range"])


def _check_lists(properties, parameters):
    for name in {"flux_biases", "anneal_offsets"} & parameters.keys():
        refuse_if(
            len(parameters[name]) != properties["num_qubits"], f"{name} must list every qubit"
        )
    scaled = parameters.get("auto_scale", True)
    refuse_if(scaled and "flux_biases" in parameters, "flux_biases cannot be used with auto_scale")
    for qubit, offset in enumerate(parameters.get("anneal_offsets", [])):
        require(f"The offset of qubit {qubit}", [offset], properties["anneal_offset_ranges"][qubit])


def _check_ranges(properties, h, j):
    require("h", h.values(), properties["h_range"])
    require("J", j.values(), properties["extended_j_range"])
    if span := properties.get("per_qubit_coupling_range"):
        totals = Counter()
        for pair, coupling in j.items():
            totals.update(dict.fromkeys(pair, coupling))
        require("Total coupling per qubit", totals.values(), span)
    if span := properties.get("per_group_coupling_range"):
        graph = dwave.graphs.zephyr_graph(*properties["topology"]["shape"]).subgraph(h)
        totals = [sum(j.get(tuple(sorted(e)), 0) for e in g) for g in coupling_groups(graph)]
        require("Total coupling per group", totals, span)
