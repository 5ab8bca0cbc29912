"""Models saved by dimod's `to_file`, or as the JSON of `to_serializable`."""

import io
from codecs import BOM_UTF8

import dimod
import numpy as np
import orjson

from ..shared.files import Source
from .programme import ABSENT, Domains, Programme, TermTable
from .source import MAX_TERMS, MAX_VARIABLES, Instance

BQM_MAGIC, CQM_MAGIC = b"DIMODBQM", b"DIMODCQM"


def read_dimod(source: Source) -> list[Instance]:
    try:
        model = _load(source.content)
    except Exception as error:  # dimod's loaders fail in many ways
        raise source.error(f"not a whole dimod BQM or CQM: {error}") from None
    if isinstance(model, dimod.BinaryQuadraticModel):
        return [Instance(_unconstrained(model), "min")]
    if model.num_soft_constraints():
        raise source.error("soft constraints are not supported: add their cost to the objective")
    return [Instance(_constrained(model), "min")]


def _load(content: bytes) -> dimod.BinaryQuadraticModel | dimod.ConstrainedQuadraticModel:
    if not content.startswith((BQM_MAGIC, CQM_MAGIC)):
        document = orjson.loads(content.removeprefix(BOM_UTF8))
        if not isinstance(document, dict) or document.get("type") != "BinaryQuadraticModel":
            raise ValueError("this JSON is not what a BinaryQuadraticModel's to_serializable gives")
        return dimod.BinaryQuadraticModel.from_serializable(document)
    header = dimod.serialization.fileview.read_header(io.BytesIO(content), content[:8]).data
    size, terms = header.get("shape") or (header["num_variables"], header["num_biases"])
    if size > min(MAX_VARIABLES, 100 * len(content)) or terms > MAX_TERMS:
        raise ValueError(f"its header promises {size:,} variables and {terms:,} terms")
    kind = dimod.BQM if content.startswith(BQM_MAGIC) else dimod.CQM
    return kind.from_file(io.BytesIO(content))


def _unconstrained(bqm: dimod.BinaryQuadraticModel) -> Programme:
    linear, quadratic, offset = bqm.to_numpy_vectors(sort_labels=False)
    size = len(linear)
    return Programme(
        list(bqm.variables),
        Domains.two_valued(size, spin=bqm.vartype is dimod.SPIN),
        TermTable.of(
            (0, np.arange(size), ABSENT, linear), (0, *quadratic), (0, ABSENT, ABSENT, offset)
        ),
    )


def _constrained(cqm: dimod.ConstrainedQuadraticModel) -> Programme:
    names = list(cqm.variables)
    index = {name: position for position, name in enumerate(names)}

    def terms(expressions: list[dimod.QuadraticModel]) -> TermTable:
        found = []
        for row, sum_ in enumerate(expressions):
            found += [(row, index[v], ABSENT, bias) for v, bias in sum_.iter_linear()]
            found += [(row, index[u], index[v], bias) for u, v, bias in sum_.iter_quadratic()]
            found.append((row, ABSENT, ABSENT, sum_.offset))
        return TermTable.of(tuple(np.array(found).reshape(-1, 4).T))

    kinds = np.array([cqm.vartype(name).name for name in names], dtype=str)
    bounds = np.array([[bound(v) for v in names] for bound in (cqm.lower_bound, cqm.upper_bound)])
    endless = abs(bounds) >= np.where(kinds == "REAL", 1e30, 2**53 - 1)
    lower, upper = np.where(endless, np.copysign(np.inf, bounds), bounds)
    constraints = list(cqm.constraints.values())
    return Programme(
        names,
        Domains(lower, upper, kinds != "REAL", kinds == "SPIN"),
        terms([cqm.objective]),
        terms([constraint.lhs for constraint in constraints]),
        np.array([-np.inf if c.sense.value == "<=" else c.rhs for c in constraints]),
        np.array([np.inf if c.sense.value == ">=" else c.rhs for c in constraints]),
    )
