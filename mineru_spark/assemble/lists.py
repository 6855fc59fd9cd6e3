"""Joins passages' Markdown with blank lines, but keeps a list's items close together and nested."""

from dataclasses import dataclass

from mineru_spark.core.text.inline import NUMBER_MARKER

# What one level can add to an item's indentation: the width of "999. ".
MAX_INDENT = 5


@dataclass
class _Item:
    """A list's item under which later ones may be nested."""

    depth: int
    # "-", "." or ")". CommonMark starts another list where this changes.
    kind: str
    # Where its text begins, and so its children.
    text_column: int


def join(passages: list[tuple[str, int | None]]) -> str:
    """Joins passages, each given as its Markdown and its depth in a list, which is None if it cannot be an item.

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
