"""Finds the texts in the shapes and SmartArt diagrams that Word, Excel and PowerPoint have in common."""

from collections import defaultdict
from collections.abc import Iterator

from mineru_spark.core.table import Element
from mineru_spark.formats.office.elements import local_name, number


def paragraphs_in(element: Element) -> list[str]:
    """The text of each paragraph within a drawing's element."""
    return [
        "".join(each.text or "\n" * (local_name(each) == "br") for each in p.iter("{*}t", "{*}br"))
        for p in element.iter("{*}p")
    ]


def diagram_points(root: Element) -> Iterator[tuple[Element, int]]:
    """Yields each point of a SmartArt diagram with its depth, in the order of the diagram's text pane."""
    points = {point.get("modelId"): point for point in root.iter("{*}pt")}
    below: dict[str, list[str]] = defaultdict(list)
    for link in sorted(root.iter("{*}cxn"), key=lambda link: number(link, "srcOrd")):
        if link.get("type", "parOf") == "parOf":  # the arrows before and after a node may have text too
            below[link.get("srcId")] += [link.get("parTransId"), link.get("destId"), link.get("sibTransId")]
    # The root comes first, and then any node that it does not lead to.
    inner = {name for names in below.values() for name in names}
    tops = sorted(points, key=lambda name: (points[name].get("type") != "doc", name in inner))
    waiting = [(name, 0) for name in reversed(tops)]
    while waiting:
        name, depth = waiting.pop()
        if (point := points.pop(name, None)) is not None:
            yield point, depth
            has_text = any(map(str.strip, paragraphs_in(point)))
            waiting += [(child, depth + has_text) for child in reversed(below[name])]
