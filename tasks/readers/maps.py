"""Tells a map or graph to colour from other instance files, without reading it whole."""

import re
from pathlib import Path
from typing import Literal

from ..shared.files import head, plain_suffix

MapFormat = Literal["col", "geojson"]

SUFFIXES: dict[str, MapFormat] = {".col": "col", ".geojson": "geojson"}
SIGNS: dict[MapFormat, re.Pattern[str]] = {
    "col": re.compile(r"^[ \t]*p[ \t]+(edges?|col)[ \t]+\d+[ \t]+\d", re.IGNORECASE | re.MULTILINE),
    "geojson": re.compile(
        r'\A\s*\{.*?("type"\s*:\s*"Feature(Collection)?"|"geometry"\s*:\s*\{)', re.DOTALL
    ),
}


def map_format(path: Path) -> MapFormat | None:
    """By the name or else the content. An edge list cannot be told from a matrix in this way."""
    if format := SUFFIXES.get(plain_suffix(path)):
        return format
    text = head(path)
    return next((format for format, sign in SIGNS.items() if sign.search(text)), None)
