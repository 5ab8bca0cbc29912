"""Handwritten digits: the bundled sixes and sevens (see mnist.NOTICE), or any IDX files."""

import math
from pathlib import Path

import numpy as np

from ...common.errors import InputError
from ..shared.files import Source

FILE = Path(__file__).with_suffix(".npz")


def load(
    wanted: tuple[int, ...], image_file: Path | None = None, label_file: Path | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The images of the wanted digits, and each one's position in `wanted`."""
    if image_file and label_file:
        images, digits = read_idx(image_file, 3), read_idx(label_file, 1)
        if len(images) != len(digits):
            raise InputError(
                f"{image_file} has {len(images):,} images, "
                f"but {label_file} has {len(digits):,} labels"
            )
        advice = f"{label_file} has no digit {{}}"
    else:
        with np.load(FILE) as arrays:
            images, digits = arrays["images"], arrays["digits"]
        advice = "only the digits 6 and 7 are bundled; for {}, give image_file and label_file"
    matches = digits[:, None] == np.array(wanted)
    for digit, found in zip(wanted, matches.any(axis=0), strict=True):
        if not found:
            raise InputError(advice.replace("{}", str(digit)))
    rows, labels = np.nonzero(matches)
    return images[rows], labels


def read_idx(path: Path, dimensions: int) -> np.ndarray:
    """An IDX file of unsigned bytes."""
    content, start = Source.of(path).content, 4 + 4 * dimensions
    if content[:4] != bytes([0, 0, 8, dimensions]) or len(content) < start:
        kind = "labels" if dimensions == 1 else "images"
        raise InputError(f"{path} is not an IDX file of {kind}")
    shape = np.frombuffer(content[4:start], ">u4").tolist()
    if (found := len(content) - start) < (size := math.prod(shape)):
        raise InputError(f"{path} is cut short: it has {found:,} of {size:,} bytes")
    return np.frombuffer(content, np.uint8, size, start).reshape(shape)


def pool(images: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    """The mean of each block, when images are cut as evenly as can be into rows × columns."""
    height, width = images.shape[1:]
    if grid[0] > height or grid[1] > width:
        raise InputError(f"a {grid[0]}×{grid[1]} grid is finer than the {height}×{width} images")
    rows, columns = block_edges(height, grid[0]), block_edges(width, grid[1])
    sums = np.add.reduceat(images, rows[:-1], axis=1, dtype=np.uint32)
    return np.add.reduceat(sums, columns[:-1], axis=2) / np.outer(np.diff(rows), np.diff(columns))


def block_edges(length: int, blocks: int) -> np.ndarray:
    return np.arange(blocks + 1) * length // blocks
