"""An LP file's tokens as arrays, with one letter for the kind of each, for patterns to match.

n  number      v  variable    f  the word `free`    i  the word `inf`, where it may be a variable
l  label       r  relation    b  opening bracket    ] * ^ /  themselves        ?  anything else

Signs are no tokens. They go into the value of the token after them, whose letter becomes a capital.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ...shared.files import Source
from .sections import Outline
from .words import NEWLINE, NOT_FINITE, SIGNED_NUMBER, Words

END = ""
FIXED = {
    **dict.fromkeys(["<", "<=", "=<"], ("r", -1)),
    **dict.fromkeys(["=", "=="], ("r", 0)),
    **dict.fromkeys([">", ">=", "=>"], ("r", 1)),
    **{symbol: (symbol, 1) for symbol in "]*^/"},
    "[": ("b", 1),
    "+": ("s", 1),
    "-": ("s", -1),
    NEWLINE: ("\n", 1),
    END: ("$", 1),
}
"""The letter and value of each symbol."""


@dataclass(frozen=True)
class Tokens:
    """Of one section. The last is `$`, its end."""

    source: Source
    names: set[str]
    spellings: list[str]
    ids: np.ndarray
    """Indices into `spellings`."""
    letters: np.ndarray
    signs: np.ndarray
    values: np.ndarray
    """Signed. A variable's is its sign, and a relation's is -1, 0 or 1 for ≤, = or ≥."""
    lines: np.ndarray

    def are(self, letters: str) -> np.ndarray:
        table = np.zeros(128, dtype=bool)
        table[list(letters.encode())] = True
        return table[self.letters]

    def spelling(self, at: int) -> str:
        return self.spellings[self.ids[at]]

    def error(self, cause: str, at: int) -> Exception:
        return self.source.error(cause, int(self.lines[at]))

    def expected(self, what: str, at: int) -> Exception:
        found = self.spelling(at)
        if found == END:  # blame the line that was left unfinished
            return self.error(f"expected {what}, but found the end of the section", max(at - 1, 0))
        if found == "->":
            return self.error("indicator constraints are not supported", at)
        after = f" after {self.spelling(at - 1)[:30]!r}" if at else ""
        return self.error(f"expected {what}{after}, but found {found[:30]!r}", at)


def tokenise(source: Source, outline: Outline) -> Iterator[Tokens]:
    """Each section's tokens. Their ids rise in the order of first appearance in the file."""
    words = Words(source, outline)
    distinct, of_section = words.tokens()
    spellings = [*distinct, END]
    kinds = list(chain.from_iterable(_kind(token, words) for token in spellings))
    letter_of = np.frombuffer("".join(kinds[::2]).encode(), np.uint8)
    value_of = np.array(kinds[1::2], dtype=float)
    for section, part in zip(outline.sections, of_section, strict=True):
        ids = np.append(part, len(distinct))
        yield _signed(words, spellings, ids, letter_of[ids], value_of[ids], section.line)


def _kind(token: str, words: Words) -> tuple:
    if token in words.names:
        if len(token) > 8 or token[0] not in "fFiInN":
            return "v", 1
        if not NOT_FINITE.fullmatch(token):
            return "f" if token.lower() == "free" else "v", 1
        if not words.may_be_variable(token):
            return "n", float(token)
        return ("v", 1) if math.isnan(float(token)) else ("i", 1)
    if SIGNED_NUMBER.fullmatch(token):
        return "N" if token[0] in "+-" else "n", float(token)
    return FIXED.get(token) or ("l" if token.endswith(":") else "?", 1)


def _signed(
    words: Words,
    spellings: list[str],
    ids: np.ndarray,
    letters: np.ndarray,
    values: np.ndarray,
    first_line: int,
) -> Tokens:
    sign, newline = letters == ord("s"), letters == ord("\n")
    kept = np.flatnonzero(~sign & ~newline)
    signed = np.diff(np.cumsum(sign)[kept], prepend=0) > 0
    signs = 1 - 2 * (np.diff(np.cumsum(sign & (values < 0))[kept], prepend=0) % 2)
    lines = first_line + np.cumsum(newline)[kept]
    tokens = Tokens(
        words.source,
        words.names,
        spellings,
        ids[kept],
        letters[kept],
        signs,
        signs * values[kept],
        lines,
    )
    for at in np.flatnonzero(signed & ~tokens.are("nNvifb")).tolist():
        raise tokens.expected("a number or a variable to follow the sign", at)
    tokens.letters[signed & ~tokens.are("N")] -= ord("a") - ord("A")
    return tokens
