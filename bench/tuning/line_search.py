"""A search of one parameter at a time, on a logarithmic scale, in ever smaller steps."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ...solvers.base import Range

Point = dict[str, float]

ROUNDS = 3
MARGIN = 0.03
"""A lead in the logarithm of a time that is smaller than this does not move the search."""


class LineSearch:
    """A parameter is stepped for as long as that helps, so its range widens where it must."""

    def __init__(
        self,
        ranges: Mapping[str, Range],
        defaults: Mapping[str, Any],
        allows: Callable[[Point], bool],
    ) -> None:
        self._ranges, self._allows = ranges, allows
        self.best = {name: first_value(span, defaults[name]) for name, span in ranges.items()}
        self.tried: list[Point] = []
        self._limits: set[tuple[str, float, int]] = set()
        """A parameter, a value, and the direction in which no further step is allowed."""

    def points(self, cost: Callable[[Point], float]) -> Iterator[Point]:
        """Measure each point before asking for the next. Earlier costs may change meanwhile."""
        for point in self._proposals():
            yield point
            self.tried.append(point)
            leader = min(self.tried, key=cost)
            if cost(leader) < cost(self.best) - MARGIN:
                self.best = leader

    def _proposals(self) -> Iterator[Point]:
        yield self.best
        for refinement in range(ROUNDS):
            for name, span in self._ranges.items():
                step = math.sqrt(span.high / span.low) ** (0.5**refinement)
                if not refinement:
                    for value in (_middle(span), span.low, span.high):
                        yield from self._if_new(name, value, step)
                before = None
                while before != self.best:
                    before = self.best
                    for direction in (1, -1):
                        yield from self._step(name, before[name], step, direction)

    def _step(self, name: str, start: float, step: float, direction: int) -> Iterator[Point]:
        span = self._ranges[name]
        value = _rounded(span, start * step**direction)
        if value == start and _is_whole(span):
            value += direction
        value = min(max(value, span.least), span.most)
        if value in (0, start) or not self._allows(self.best | {name: value}):
            self._limits.add((name, start, direction))
        elif self.best[name] == start:  # or the step the other way has already helped
            yield from self._if_new(name, value, step)

    def _if_new(self, name: str, value: float, step: float) -> Iterator[Point]:
        point = self.best | {name: value}
        line = [other[name] for other in self.tried if other | {name: value} == point]
        known = any(abs(math.log(other / value)) < math.log(step) / 3 for other in line)
        if not known and self._allows(point):
            yield point

    def outcome(self, name: str) -> dict[str, Any]:
        """The best value lies `inside` those tried, at their `edge`, or at a `limit` of its own."""
        value, tried = self.best[name], [point[name] for point in self.tried]
        low, high = min(tried), max(tried)
        ends = [direction for direction, end in ((-1, low), (1, high)) if value == end]
        at_limit = all((name, value, direction) in self._limits for direction in ends)
        place = "inside" if not ends else "limit" if at_limit else "edge"
        return {"value": value, "low": low, "high": high, "place": place}


def first_value(span: Range, default: Any) -> float:
    """The solver's own default if that is a number, so that it is among the values compared."""
    return default if isinstance(default, int | float) and default > 0 else _middle(span)


def _middle(span: Range) -> float:
    return _rounded(span, math.sqrt(span.low * span.high))


def _is_whole(span: Range) -> bool:
    return isinstance(span.low, int) and isinstance(span.high, int)


def _rounded(span: Range, value: float) -> float:
    value = float(f"{value:.3g}")
    return round(value) if _is_whole(span) else value
