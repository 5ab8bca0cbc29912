"""The fonts of figures, in the order in which Matplotlib looks for each letter."""

from functools import cache
from pathlib import Path
from string import printable
from tempfile import TemporaryDirectory

from fontTools import subset
from matplotlib.font_manager import findfont, fontManager

FULL, SLIM = "DejaVu Sans", "DejaVu Sans Basic"
COMMON = printable + "\xa0µ×−–…≥≤±·"
EAST_ASIAN = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Droid Sans Fallback", "WenQuanYi Zen Hei"),
    *("PingFang SC", "Hiragino Sans", "Arial Unicode MS"),
)


@cache
def families() -> list[str]:
    _slim_font()
    installed = {font.name for font in fontManager.ttflist}
    return [SLIM, FULL, *(name for name in EAST_ASIAN if name in installed), "sans-serif"]


@cache
def _slim_font() -> TemporaryDirectory[str]:
    """The common letters as a font of their own, which lasts as long as the process.

    Every PDF embeds its letters, and cutting them from the full font takes as long as drawing.
    """
    options = subset.Options(hinting=False, notdef_outline=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM", "kern"]
    cutter, folder = subset.Subsetter(options), TemporaryDirectory()
    cutter.populate(text=COMMON)
    with subset.load_font(findfont(FULL), options, dontLoadGlyphNames=True) as font:
        cutter.subset(font)
        for record in font["name"].names:
            record.string = str(record).replace(FULL, SLIM).replace("DejaVuSans", "DejaVuSansBasic")
        font.save(path := Path(folder.name, "slim.ttf"))
    fontManager.addfont(path)
    return folder
