"""A colouring as a filled map where there are outlines, and otherwise as a graph."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.path import Path

from ..shared.drawing import VERBATIM, WIDTH, sheet
from .regions import UNCOLOURED, Map

PALETTE = ["#56B4E9", "#F0E442", "#4DBF9F", "#CC79A7", "#E69F00", "#B8B8B8", "#8C8CE0"]
"""Light enough for black labels, and apart for colour-blind readers. Red is kept for faults."""
FAULT = "#D7191C"
FEW_LABELS, MAX_LABELS = 16, 80
MAX_SHAPES = 20_000
MAX_SPRINGS = 499


def draw(map_: Map, colours: np.ndarray, count: int) -> dict[str, Figure]:
    size = len(map_.names)
    if size + len(map_.borders) > 4 * MAX_SHAPES:
        return {}
    width = WIDTH if size <= FEW_LABELS or size > MAX_LABELS else 7.5
    key = "" if map_.outlines else "Each dot is a region, and grey lines join neighbours."
    figure = sheet(0.75 * width, key, width)
    axes = figure.add_subplot()
    axes.set_axis_off()
    palette = (
        to_rgba_array(PALETTE[:count])
        if count <= len(PALETTE)
        else (1 + colormaps["turbo"](np.linspace(0, 0.85, count))) / 2
    )
    blank = colours == UNCOLOURED
    fills = np.where(blank[:, None], 1.0, palette[colours])
    places = _fill(axes, map_, fills) if map_.outlines else _graph(axes, map_, fills)

    clashes = map_.borders[map_.clashes(colours)]
    axes.add_collection(LineCollection(list(places[clashes]), colors=FAULT, linewidths=3))
    x, y = places[blank].T
    axes.scatter(x, y, s=_dot(size), c="white", edgecolors=FAULT, lw=2, zorder=4)
    if size <= MAX_LABELS:
        for name, (x, y) in zip(map(str, map_.codes or map_.names), places, strict=True):
            label = name if len(name) <= 18 else name[:15] + "…"
            axes.text(x, y, label, ha="center", va="center", size=8.5, zorder=5, **VERBATIM)
    axes.autoscale()

    caption = f"A proper colouring of {size:,} regions with {len(np.unique(colours))} colours"
    if len(clashes) or blank.any():
        caption = (
            f"The best attempt with {count} colours. Red lines join neighbours of one colour "
            f"({len(clashes):,}), and red rings mark regions with no colour ({blank.sum():,})"
        )
    return {caption: figure}


def _dot(size: int) -> float:
    return 300 if size <= MAX_LABELS else 10_000 / size


def _fill(axes: Axes, map_: Map, fills: np.ndarray) -> np.ndarray:
    import shapely
    from shapely.geometry.polygon import orient

    assert map_.outlines
    outlines, paths = map_.outlines(), []
    for outline in outlines:
        parts = shapely.get_parts(shapely.get_parts(outline))  # a collection may hold multi-parts
        rings = shapely.get_rings([orient(p) for p in parts if p.geom_type == "Polygon"] or [None])
        loops = (Path(shapely.get_coordinates(ring), closed=True) for ring in rings)
        paths.append(Path.make_compound_path(*loops))
    width = min(0.6, 10 / len(outlines) ** 0.5)
    axes.add_collection(PathCollection(paths, facecolors=fills, edgecolors="0.2", linewidths=width))
    axes.set_aspect("equal")
    return shapely.bounds(shapely.point_on_surface(outlines))[:, :2]


def _graph(axes: Axes, map_: Map, fills: np.ndarray) -> np.ndarray:
    places = _layout(map_) if map_.places is None else _apart(map_.places)
    width = min(1.0, 15 / (1 + len(map_.borders)) ** 0.5)
    axes.add_collection(LineCollection(list(places[map_.borders]), colors="0.6", linewidths=width))
    x, y = places.T
    axes.scatter(x, y, s=_dot(len(places)), c=fills, edgecolors="0.2", lw=0.5, zorder=3)
    return places


def _layout(map_: Map) -> np.ndarray:
    import networkx as nx

    graph = nx.Graph(map_.borders.tolist())
    if len(graph) > MAX_SPRINGS:
        places = nx.circular_layout(list(nx.utils.cuthill_mckee_ordering(graph)))
    else:
        places = nx.spring_layout(graph, seed=0)
    isolated = [region for region in range(len(map_.names)) if region not in graph]
    places |= {v: (n % 20 / 10 - 1, -1.2 - n // 20 / 10) for n, v in enumerate(isolated)}
    array = np.array([places[region] for region in range(len(map_.names))])
    return _apart(array) if len(array) <= MAX_LABELS else array


def _apart(places: np.ndarray, room: float = 0.07) -> np.ndarray:
    """Nudge places until their labelled dots do not overlap."""
    places = (places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-12)
    for _ in range(50):
        offsets = places[:, None] - places
        distances = np.linalg.norm(offsets, axis=2, keepdims=True) + 1e-12
        places += (offsets / distances * (room - distances).clip(0) / 2).sum(axis=1)
    return places
