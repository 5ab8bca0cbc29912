"""The figures and tables of the thesis and the slides, each judged against our own runs."""

from collections.abc import Sequence

from ...common.errors import InputError
from . import adult, chips, example, mnist, plane, qubits, scaling, slides
from .item import Item

TOPICS = (
    example.TOPIC,
    chips.TOPIC,
    plane.TOPIC,
    mnist.TOPIC,
    adult.SOLVERS,
    qubits.QUBIT_COUNTS,
    scaling.TOPIC,
    *slides.TOPICS,
)
ITEMS = [item for topic in TOPICS for item in topic.items]


def select(names: Sequence[str]) -> list[Item]:
    """The items with these names or of these papers, in the papers' order. By default all."""
    known: dict[str, list[Item]] = {}
    for topic in TOPICS:
        known.setdefault(topic.paper, []).extend(topic.items)
    known |= {name: [item] for item in ITEMS for name in (item.name, *item.also)}
    for name in names:
        if name.lower() not in known:
            raise InputError(f"unknown item {name!r}. Choose from: {', '.join(known)}.")
    chosen = [item for name in names for item in known[name.lower()]]
    return [item for item in ITEMS if item in chosen or not names]
