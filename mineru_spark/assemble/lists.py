"""Sets passages one below another: a blank line apart, but a list's items close together and nested."""

from dataclasses import dataclass

from mineru_spark.core.text.inline import NUMBER_MARKER

# What one level can add to an item's indentation: the width of "999. ".
MAX_INDENT = 5


@dataclass
class _Item:
    depth: int
    # "-", "." or ")". CommonMark starts another list where this changes.
    kind: str
    # Where its text begins, and so its children.
    text_column: int


def join(passages: list[tuple[str, int | None]]) -> str:
    """Each passage is its Markdown, and the depth that it has if that starts with a marker; None if it is no item.

    An item is indented under the items that are there, so one whose parent is missing moves out.
    """
    parts: list[str] = []
    above: list[_Item] = []
    for text, depth in passages:
        number = NUMBER_MARKER.match(text)
        marker = number[0] if number else "- " if text.startswith("- ") else None
        if depth is None or marker is None:
            above = []
            parts += ["\n\n", text]
            continue
        closed = [item for item in above if item.depth >= depth]
        above = above[: len(above) - len(closed)]
        indent = above[-1].text_column if above else 0
        if closed:
            is_tight = bool(above) or closed[0].kind == marker[-2]
        else:
            # Directly under its parent's text, CommonMark reads no other number than 1 as the start of a list.
            is_tight = bool(above) and marker in ("- ", "1. ", "1) ")
        parts += ["\n" if is_tight else "\n\n", " " * indent + text]
        above.append(_Item(depth, marker[-2], indent + len(marker)))
    return "".join(parts[1:])
