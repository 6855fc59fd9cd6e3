"""Boxes as (x0, y0, x1, y1) in 0..1, origin top left."""

from collections.abc import Iterable, Sequence

Box = Sequence[float]


def area(box: Box) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])


def share_inside(inner: Box, outer: Box) -> float:
    """The share of the area of `inner` that lies within `outer`."""
    common = (max(inner[0], outer[0]), max(inner[1], outer[1]), min(inner[2], outer[2]), min(inner[3], outer[3]))
    return area(common) / area(inner) if area(inner) else 0.0


def gap(a: Box, b: Box) -> float:
    """The horizontal plus the vertical distance between two boxes. It is 0 if they touch or overlap."""
    return max(0.0, a[0] - b[2], b[0] - a[2]) + max(0.0, a[1] - b[3], b[1] - a[3])


def union(boxes: Iterable[Box]) -> list[float]:
    """The smallest box that holds them all."""
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return [min(x0), min(y0), max(x1), max(y1)]


def clamped(box: Box) -> list[float]:
    """The box cut to the page and rounded, with its corners in order."""
    # Every span passes through here, and round(value, 4) takes several times as long.
    x0, y0, x1, y1 = [1.0 if value > 1 else int(value * 1e4 + 0.5) / 1e4 if value > 0 else 0.0 for value in box]
    return [x0, y0, x1, y1] if x0 <= x1 and y0 <= y1 else [min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)]


def turned(box: Box, clockwise: int) -> list[float]:
    """Where a box lies after its page is turned by a multiple of 90 degrees."""
    x0, y0, x1, y1 = box
    for _ in range(clockwise // 90 % 4):
        x0, y0, x1, y1 = 1 - y1, x0, 1 - y0, x1
    return clamped((x0, y0, x1, y1))


def in_pixels(box: Box, size: tuple[int, int], margin: int = 0) -> tuple[int, int, int, int]:
    """The box on an image of that size, at least one pixel each way."""
    width, height = size
    x0 = min(width - 1, max(0, int(box[0] * width) - margin))
    y0 = min(height - 1, max(0, int(box[1] * height) - margin))
    x1 = max(x0 + 1, min(width, round(box[2] * width) + margin))
    y1 = max(y0 + 1, min(height, round(box[3] * height) + margin))
    return x0, y0, x1, y1
