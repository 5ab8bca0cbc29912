"""A file of samples: a dimod `SampleSet` in JSON, counts by bit string in JSON, or text."""

from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import dimod
import numpy as np
import orjson

from ...formulations.files.programmes import CONSTANT
from ...formulations.files.reads import MAX_COUNT, BadRead, ReadParser, content_lines
from ...formulations.precision import magnitude
from ...formulations.problem import Samples
from ...solvers.quantum.annealer import in_seconds
from ...tasks.shared.files import Source
from ..store.columns import Row
from .bit_order import in_order


class SampleFile(NamedTuple):
    samples: dimod.SampleSet
    """Of the parser's model, with the energies that it gives."""
    facts: Row


def read_samples(path: Path, parser: ReadParser, first_variable: object = None) -> SampleFile:
    source = Source.of(path)
    content = source.content.removeprefix(BOM_UTF8)
    try:
        if not content.lstrip().startswith(b"{"):
            lines = content_lines(content.decode(errors="replace"))
            found = SampleFile(in_order(parser, lines, first_variable), {})
        elif "sample_data" in (document := orjson.loads(content)):
            found = _from_dimod(document, parser)
        else:
            lines = [(0, f"{bits}: {count}") for bits, count in document.items() if count != 0]
            found = SampleFile(in_order(parser, lines, first_variable), {})
    except orjson.JSONDecodeError as error:
        raise source.error(f"not valid JSON: {error}") from None
    except BadRead as bad:
        raise source.error(str(bad), bad.line) from None
    if not len(found.samples):
        raise source.error("there is no read in it")
    return found


def _from_dimod(document: dict[str, Any], parser: ReadParser) -> SampleFile:
    try:
        given = dimod.SampleSet.from_serializable(document)
        record = given.record
        values, claimed = np.asarray(record.sample, float), np.asarray(record.energy, float)
        counts = np.asarray(record.num_occurrences, float)
    except Exception as error:  # dimod's loader fails in many ways
        raise BadRead(f"not a whole dimod SampleSet: {error!r}") from None
    if not ((counts >= 1) & (counts <= MAX_COUNT) & (counts == np.rint(counts))).all():
        raise BadRead(f"num_occurrences must be whole numbers from 1 to {MAX_COUNT:,}")
    ordered = Samples(values, list(given.variables)).take(_labels(given.variables, parser))
    samples = parser.sample_set(parser.in_domain(ordered), counts.astype(np.int64))
    if len(samples) and not _agree(claimed, samples.record.energy, parser):
        raise BadRead(
            "its energies are not those of this model, even allowing for an offset and a scale; "
            "are these the samples of another id?"
        )
    return SampleFile(samples, _device_facts(given) if len(samples) else {})


def _labels(given: Any, parser: ReadParser) -> list[Any]:
    """Its labels in the order of the file, which has 0, 1, ... or x0, x1, ... or qubits."""
    size = len(parser.variables)
    by_text = {str(label).removeprefix("x"): label for label in given if label != CONSTANT}
    if len(by_text) != size:
        raise BadRead(f"the model has {size:,} variables, but these samples have {len(by_text):,}")
    for names in (range(size), parser.variables if parser.on_qubits else range(size)):
        with suppress(KeyError):
            return [by_text[str(name)] for name in names]
    raise BadRead("the variables must have the names that they have in the instance's file")


def _agree(claimed: np.ndarray, energies: np.ndarray, parser: ReadParser) -> bool:
    """Samplers drop offsets and rescale, which does no harm, as all is scored again."""
    if np.allclose(claimed, energies, rtol=1e-9, atol=0) or not np.isfinite(claimed).all():
        return True
    x, y = energies - energies.mean(), claimed - claimed.mean()
    rest = y - x * (x @ y) / ((x @ x) or 1.0)
    return bool(abs(rest).max() <= 1e-5 * (magnitude(parser.model) + abs(claimed).max()))


def _device_facts(given: dimod.SampleSet) -> Row:
    """What `DWaveSampler` and the embedding composites attach to their samples."""
    info, record = given.info, given.record
    facts: Row = {}
    try:
        if isinstance(timing := info.get("timing"), dict) and "qpu_access_time" in timing:
            facts |= in_seconds([{name: float(value) for name, value in timing.items()}])
        if "problem_id" in info:
            facts["problem_ids"] = [str(info["problem_id"])]
        context = info.get("embedding_context") or {}
        if lengths := [len(chain) for chain in (context.get("embedding") or {}).values()]:
            facts |= {"qubits": sum(lengths), "longest_chain": max(lengths)}
            facts["mean_chain"] = sum(lengths) / len(lengths)
        if strength := context.get("chain_strength"):
            each = strength.values() if isinstance(strength, dict) else [strength]
            facts["chain_strength"] = max(map(float, each))
        if "chain_break_fraction" in record.dtype.names:
            shares, counts = record.chain_break_fraction, record.num_occurrences
            facts["chain_break_fraction"] = float(np.average(shares, weights=counts))
            facts["broken_reads"] = int(counts[shares > 0].sum())
    except (AttributeError, TypeError, ValueError) as error:
        raise BadRead(f"its timing or its embedding is not as D-Wave gives them: {error}") from None
    return facts
