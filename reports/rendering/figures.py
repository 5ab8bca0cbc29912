"""The look that all figures share, and their way into files and into the page."""

import base64
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from markupsafe import Markup
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator

from ..wording import number, printable

WIDTH = 4.6
"""Inches: half a page, or a whole phone."""
INK, GREY, RULE = "#1f2933", "#616e7c", "#e4e7eb"
PIXELS_PER_INCH = 112
"""As the page's own figures appear on a wide screen."""
MAX_EMBEDDED_BYTES = 300_000

STYLE: dict[Any, Any] = sns.axes_style("whitegrid") | {
    "font.family": "DejaVu Sans",
    "font.size": 8.5,
    "text.color": INK,
    "axes.labelcolor": GREY,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "axes.edgecolor": "#cbd2d9",
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "image.cmap": "viridis",
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "text.usetex": False,
    "savefig.bbox": None,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "annealbench",
    "pdf.fonttype": 42,  # journals refuse Type 3
}


@dataclass(frozen=True)
class Chart:
    name: str
    """Of its files."""
    title: str
    draw: Callable[[], Figure]
    """Called within `theme()`."""
    data: pd.DataFrame | None = None
    """What it shows, saved as CSV."""
    caption: str = ""
    inline: bool = True
    """Part of the page, so that the filter reaches it. Otherwise a sealed image."""


@contextmanager
def theme() -> Iterator[None]:
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def canvas(height: float, left: float = 0.75, below: float = 0.0) -> tuple[Figure, Axes]:
    """Axes of this height in inches. Fixed margins draw in a third of a layout engine's time."""
    bottom, top, right = 0.5 + below, 0.1, 0.25
    total = height + bottom + top
    figure = Figure(figsize=(WIDTH, total))
    box = left / WIDTH, bottom / total, 1 - (left + right) / WIDTH, height / total
    return figure, figure.add_axes(box)


def label(text: str, room: int = 66) -> str:
    """A long name loses its middle, since its end tells it from its neighbours."""
    text = printable(text)
    return text if len(text) <= room else f"{text[: room // 3]}…{text[room // 3 - room + 1 :]}"


def tag(artists: Iterable[Artist], series: str) -> None:
    """Lets the page's filter fade these artists when it does not match `series`."""
    for artist in artists:
        artist.set_gid(f"series-{series.encode().hex()}")


def log_ticks(axis: Axis, show: Callable[[float], str] = number, most: int = 6) -> None:
    """Few, plain labels for a log axis whose limits are final."""
    low, high = axis.get_view_interval()
    subs = (1, 2, 5) if high < 50 * low else (1,)
    axis.set_major_locator(LogLocator(subs=subs, numticks=most))
    axis.set_major_formatter(FuncFormatter(lambda value, _: show(value)))
    axis.set_minor_locator(NullLocator())


def render(chart: Chart) -> tuple[dict[str, bytes], Markup]:
    """The chart's files by suffix, and its markup."""
    with theme():
        figure = chart.draw()
        if not chart.inline:
            _without_mathtext(figure)
        files = {"svg": _saved(figure, "svg", metadata={"Date": None})}
        figure.set_layout_engine(None)  # it is laid out now
        files["pdf"] = _saved(figure, "pdf", metadata={"CreationDate": None})
        if chart.inline:
            return files, _inline(files["svg"].decode())
        small = len(files["svg"]) <= MAX_EMBEDDED_BYTES
        kind, image = ("svg+xml", files["svg"]) if small else ("png", _saved(figure, "png"))
    source = f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
    inches = figure.get_figwidth()
    markup = Markup('<img class="{}" width="{:.0f}" alt="{}" src="{}">')
    size = "wide" if inches > 1.6 * WIDTH else ""
    return files, markup.format(size, inches * PIXELS_PER_INCH, chart.title, source)


def _saved(figure: Figure, kind: str, **options: Any) -> bytes:
    file = BytesIO()
    figure.savefig(file, format=kind, dpi=150, **options)
    return file.getvalue()


def _without_mathtext(figure: Figure) -> None:
    """Matplotlib labels a log axis in mathtext, which the theme turns off."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), mpl.ticker.LogFormatter):
                axis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
                axis.set_minor_formatter(NullFormatter())


def _inline(svg: str) -> Markup:
    """Matplotlib has escaped all text, so every angle bracket here is its own."""

    def group(match: re.Match[str]) -> str:
        series = match[1] and bytes.fromhex(match[1]).decode()
        return Markup('<g data-series="{}"').format(series) if series else "<g"

    svg = re.sub(r"<(metadata|style)\b.*?</\1>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    return Markup(re.sub(r'<g id="(?:series-([0-9a-f]+)|[^"]*)"', group, svg))
