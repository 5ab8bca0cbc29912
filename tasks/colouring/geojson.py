"""Regions from outlines. Two are neighbours if they share a stretch of border, not just a point."""

from codecs import BOM_UTF8
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ...common.errors import InputError
from ..shared.files import Source
from .regions import Map

SNAP = 1e-9
"""Outlines this close, relative to the map's extent, differ only by rounding."""


def read_geojson(path: Path) -> Map:
    import shapely

    try:
        document = orjson.loads(Source.of(path).content.removeprefix(BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not JSON: {error.msg}") from None
    features = document.get("features") if isinstance(document, dict) else None
    if not (features and isinstance(features, list) and all(type(f) is dict for f in features)):
        raise InputError(f"{path}: expected a GeoJSON FeatureCollection with a feature per region")
    names = _names(features)
    shapes = []
    for name, feature in zip(names, features, strict=True):
        try:
            shapes.append(shapely.from_geojson(orjson.dumps(feature.get("geometry") or {})))
        except shapely.errors.GEOSException as error:
            cause = error if feature.get("geometry") else "it has no geometry"
            raise InputError(f"{path}: cannot read region {name!r}: {cause}") from None
        if shapely.get_dimensions(shapes[-1]) != 2:
            raise InputError(f"{path}: region {name!r} is a {shapes[-1].geom_type}, not a polygon")
    outlines = shapely.make_valid(shapes)
    return Map.of(names, _touching(outlines), outlines=lambda: outlines)


def _touching(outlines: np.ndarray) -> np.ndarray:
    import shapely

    tolerance = SNAP * np.nan_to_num(np.abs(shapely.total_bounds(outlines)).max())
    pairs = shapely.STRtree(outlines).query(outlines, "dwithin", distance=tolerance).T
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    left, right = outlines[pairs.T]
    shared = np.array([m[0] == "2" or m[4] == "1" for m in shapely.relate(left, right)], dtype=bool)
    # Where only one side has a corner, rounding can open a hairline gap along a true border.
    widened = shapely.buffer(right[~shared], tolerance, quad_segs=1)
    shared[~shared] = (
        shapely.length(shapely.intersection(left[~shared], widened)) > 1000 * tolerance
    )
    return pairs[shared]


def _names(features: list[dict[str, Any]]) -> Sequence[Hashable]:
    """The first that tells all regions apart: a name, the id, another property, the position."""
    given = (feature.get("properties") for feature in features)
    properties: list[dict[str, Any]] = [own if isinstance(own, dict) else {} for own in given]
    keys = sorted(properties[0], key=lambda key: key.lower() != "name")
    columns = [[own.get(key) for own in properties] for key in keys if "name" in key.lower()]
    columns.append([feature.get("id") for feature in features])
    columns += [[own.get(key) for own in properties] for key in keys]
    for names in columns:
        texts = [str(name) for name in names if type(name) in (str, int) and name != ""]
        if len(set(texts)) == len(features):
            return texts
    return range(1, len(features) + 1)
