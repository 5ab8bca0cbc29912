"""Which format a file is in, and what each format means."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from ..shared.files import HEAD, Source, plain_suffix, read_once
from . import dimod_files, lp, matrix, qplib, triples
from .maps import map_format
from .programme import Programme
from .source import MAX_COEFFICIENT, Instance, not_a_coefficient, split

FormatName = Literal[
    "rudy", "gset", "orlib", "biqmac", "qoblib", "qbsolv", "qplib", "lp", "bqm", "cqm", "csv", "npy"
]


class Format(NamedTuple):
    read: Callable[[Source], list[Instance]]
    meaning: str
    suffixes: tuple[str, ...] = ()


FORMATS = {
    "rudy": Format(triples.read_rudy, "a MaxCut graph", (".rud", ".rudy", ".mc", ".gset")),
    "gset": Format(triples.read_rudy, "a MaxCut graph"),
    "orlib": Format(triples.read_orlib, "an OR-Library QUBO, each pair counted twice"),
    "biqmac": Format(triples.read_biqmac, "a Biq Mac QUBO, each pair counted twice", (".sparse",)),
    "qoblib": Format(triples.read_qoblib, "a QOBLIB QUBO, each pair counted twice", (".qs",)),
    "qbsolv": Format(triples.read_qbsolv, "a qbsolv QUBO, each pair counted once", (".qubo",)),
    "qplib": Format(qplib.read_qplib, "a QPLIB programme", (".qplib",)),
    "lp": Format(lp.read_lp, "an LP file", (".lp",)),
    "bqm": Format(dimod_files.read_dimod, "a dimod model", (".bqm", ".json")),
    "cqm": Format(dimod_files.read_dimod, "a dimod model", (".cqm",)),
    "csv": Format(matrix.read_csv, "the matrix Q of xᵀQx, over 0/1 variables", (".csv", ".tsv")),
    "npy": Format(matrix.read_npy, "the matrix Q of xᵀQx, over 0/1 variables", (".npy",)),
}
UNNAMED = Format(
    triples.read_unnamed,
    "a MaxCut graph (assumed, as no entry has i = j; for a QUBO, give --format biqmac or orlib, "
    "or task.format in a run)",
)
MAGIC = {dimod_files.BQM_MAGIC: "bqm", dimod_files.CQM_MAGIC: "cqm", matrix.NPY_MAGIC: "npy"}


class Contents(NamedTuple):
    instances: list[Instance]
    meaning: str
    """What the file was read as, in words."""
    notes: list[str]


def read(path: Path, format: str | None = None) -> Contents:
    """Every problem in a file."""
    return read_once(_read, path, format)


def _read(path: Path, name: str | None) -> Contents:
    source = Source.of(path)
    format = FORMATS[name] if name else _detect(source)
    instances = format.read(source)
    for problem, _ in instances:
        if not problem.names:
            raise source.error("the problem has no variables")
        if isinstance(problem, Programme):
            for _, i, j, values in (problem.objective, problem.rows):
                for k in np.flatnonzero(~(abs(values) <= 2 * MAX_COEFFICIENT)):
                    term = ", ".join(str(problem.names[v]) for v in (i[k], j[k]) if v >= 0)
                    raise source.error(f"at ({term}): {not_a_coefficient(values[k])}")
            if np.isnan([problem.least, problem.most]).any():
                raise source.error("a constraint's right-hand side is NaN")
            if fault := problem.fault():
                raise source.error(fault)
    return Contents(instances, format.meaning, source.notes)


def _detect(source: Source) -> Format:
    for magic, name in MAGIC.items():
        if source.content.startswith(magic):
            return FORMATS[name]
    if map_format(source.path):
        raise source.error("this is a map or a graph to colour: use the task colouring")
    for format in FORMATS.values():
        if plain_suffix(source.path) in format.suffixes:
            return format

    head = lp.COMMENT.sub("", source.text().read(HEAD).lower())
    top = map(split, head.splitlines())
    comment = re.compile(r"c$|[#%!]")
    first, second, *_ = [*(f for f in top if f and not comment.match(f[0])), [""], [""]]
    if first[:2] == ["p", "qubo"]:
        return FORMATS["qbsolv"]
    if re.fullmatch(lp.SENSE, first[0]):
        return FORMATS["lp"]
    if qplib.TYPE_CODE.fullmatch(second[0]):
        return FORMATS["qplib"]
    if triples.OFFSET_COMMENT.search(source.content, 0, HEAD):
        return FORMATS["qoblib"]
    if first[0].isdecimal() and len(first) <= 2:
        return FORMATS["orlib"] if len(first) == 1 else UNNAMED
    raise source.error(
        "neither its name nor its first lines tell its format. "
        f"Give --format (task.format in a run): {', '.join(FORMATS)}"
    )
