"""The formats in which a model can be written.

Every file states a minimisation, offset included. Its variables are numbered in the order of
`file_order`, which is also the order of the values in a read.
"""

import shutil
from collections.abc import Callable, Hashable
from io import BytesIO
from typing import Literal, NamedTuple

import dimod

from ...common.errors import Unsupported
from ...common.settings import Settings
from ..formulation import FormulationName
from ..problem import Model
from . import programmes

FormatName = Literal["bqm", "cqm", "lp", "mps", "qubo", "ising"]


class Writer(NamedTuple):
    write: Callable[..., bytes]
    """Takes the result of `numbered`, and the fields of `options` as keywords."""
    formulations: tuple[FormulationName, ...]
    """What the format can hold, in order of preference."""
    prefix: str = ""
    """Stands before a variable's number in the file."""
    keeps_qubits: bool = False
    """Whether an eQUBO's variables are named by their qubits, and not by their positions."""
    options: type[Settings] = Settings


def file_order(model: Model, formulation: FormulationName) -> list[Hashable]:
    """An eQUBO's qubits are in ascending order. Other variables keep the model's order."""
    return sorted(model.variables) if formulation == "equbo" else list(model.variables)


def numbered(model: Model, numbers: dict[Hashable, int]) -> Model:
    """A copy whose variables have these numbers, in this order."""
    if isinstance(model, dimod.BinaryQuadraticModel):
        vectors = model.to_numpy_vectors(list(numbers))
        return dimod.BQM.from_numpy_vectors(
            *vectors, model.vartype, variable_order=list(numbers.values())
        )
    return model.relabel_variables(numbers, inplace=False)


def write(
    model: Model,
    formulation: FormulationName,
    format: str,
    options: Settings | None = None,
    writer: Writer | None = None,
) -> tuple[bytes, dict[Hashable, str]]:
    """The file's content, and each variable's name in it. The format's name is its suffix."""
    writer, order = writer or WRITERS[format], file_order(model, formulation)
    if formulation not in writer.formulations:
        raise Unsupported(
            f"the format {format} cannot hold the formulation {formulation}; "
            f"it takes {' or '.join(writer.formulations)}"
        )
    if not order:
        raise Unsupported("the model has no variables")
    own = formulation == "equbo" and writer.keeps_qubits
    numbers = {v: int(v) if own else i for i, v in enumerate(order)}  # type: ignore[call-overload]
    content = writer.write(numbered(model, numbers), **dict(options or writer.options()))
    return content, {v: f"{writer.prefix}{number}" for v, number in numbers.items()}


def _bqm(model: Model) -> bytes:
    with model.to_file() as file:
        shutil.copyfileobj(file, content := BytesIO())
    return content.getvalue()


def _cqm(model: Model) -> bytes:
    """Constraints are numbered too, since dimod gives an unnamed one a random name."""
    model = programmes.constrained(model)
    model.relabel_constraints({label: i for i, label in enumerate(model.constraints)})
    return _bqm(model)


def _qbsolv(model: dimod.BinaryQuadraticModel) -> bytes:
    size, model = model.num_variables, model.change_vartype(dimod.BINARY, inplace=False)
    header = f"p qubo 0 {size} {size} {model.num_interactions}"
    return _triples(model, [f"c offset : {programmes.text(model.offset)}", "c sense : min", header])


def _ising(model: dimod.BinaryQuadraticModel) -> bytes:
    model = model.change_vartype(dimod.SPIN, inplace=False)
    offset = f"# offset : {programmes.text(model.offset)}"
    return _triples(model, ["# vartype=SPIN", offset, "# sense : min"])


def _triples(model: dimod.BinaryQuadraticModel, header: list[str]) -> bytes:
    """A line `i i h` for every variable, then `i j J` with i < j for every pair."""
    text = programmes.text
    linear, quadratic, _ = model.to_numpy_vectors(sort_indices=True)
    pairs = zip(*(part.tolist() for part in quadratic), strict=True)
    lines = [
        *header,
        *(f"{i} {i} {text(bias)}" for i, bias in enumerate(linear.tolist())),
        *(f"{min(i, j)} {max(i, j)} {text(bias)}" for i, j, bias in pairs),
    ]
    return "\n".join([*lines, ""]).encode()


WRITERS = {
    "bqm": Writer(_bqm, ("qubo", "equbo"), keeps_qubits=True),
    "cqm": Writer(_cqm, ("qcbo", "qubo", "equbo")),
    "lp": Writer(programmes.lp, ("qcbo", "qubo", "equbo"), "x"),
    "mps": Writer(programmes.mps, ("qcbo", "qubo", "equbo"), "x"),
    "qubo": Writer(_qbsolv, ("qubo", "equbo")),
    "ising": Writer(_ising, ("qubo", "equbo")),
}
