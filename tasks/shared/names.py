"""Variables' names in a solution, which must differ as text too."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any


class Quoted(str):
    """Equal to the name that it was made from, but printed in quotation marks."""

    shown: str

    def __str__(self) -> str:
        return self.shown


def named(names: Sequence[Hashable], values: Iterable[Any]) -> dict[Any, Any]:
    """Each name's value. The text '1' is printed with its quotation marks if 1 is a name too."""
    texts = {name for name in names if isinstance(name, str)}
    others = {str(name) for name in names if not isinstance(name, str)} if texts else set()
    taken, quoted = texts | others, dict[Hashable, Quoted]()
    for text in sorted(texts & others):
        shown = repr(text)
        while shown in taken:
            shown = repr(shown)
        taken.add(shown)
        quoted[text] = Quoted(text)
        quoted[text].shown = shown
    return {quoted.get(name, name): value for name, value in zip(names, values, strict=True)}
