"""Finds the outlines that rules draw: grids of touching rules, and stacks of horizontal ones."""

from collections.abc import Iterator

import numpy as np

from mineru_spark.words.parts import Graphics, Rect, Rule

# In points: how near two rules must come to touch.
TOUCH = 3.5
# In ems. A shorter rule underlines a word or a sum.
_MIN_STACKED_RULE = 6


def grids(graphics: Graphics) -> list[Rect]:
    """The outline of each set of touching rules that has a vertical rule inside it."""
    if not (graphics.vertical_rules and graphics.horizontal_rules):
        return []
    horizontal, vertical = np.array(graphics.horizontal_rules)[:, :3], np.array(graphics.vertical_rules)[:, :3]
    touches = (horizontal[:, 1, None] - TOUCH < vertical[:, 0]) & (vertical[:, 0] < horizontal[:, 2, None] + TOUCH)
    touches &= (vertical[:, 1] - TOUCH < horizontal[:, 0, None]) & (horizontal[:, 0, None] < vertical[:, 2] + TOUCH)
    frames, left = [], touches.any(axis=1)
    while left.any():
        connected = np.arange(len(horizontal)) == left.argmax()
        while ((grown := touches[:, touches[connected].any(axis=0)].any(axis=1)) != connected).any():
            connected = grown
        left &= ~connected
        across, down = horizontal[connected], vertical[touches[connected].any(axis=0)]
        x0, x1 = min(across[:, 1].min(), down[:, 0].min()), max(across[:, 2].max(), down[:, 0].max())
        y0, y1 = min(across[:, 0].min(), down[:, 1].min()), max(across[:, 0].max(), down[:, 2].max())
        if ((down[:, 0] > x0 + 2 * TOUCH) & (down[:, 0] < x1 - 2 * TOUCH)).any():
            frames.append((float(x0), float(y0), float(x1), float(y1)))
    return frames


def large_boxes(frames: list[Rect], graphics: Graphics) -> Iterator[Rect]:
    """Yields the two sides of each frame that a single vertical rule parts, as either may hold a table of its own."""
    for x0, y0, x1, y1 in frames:
        inner = [r for r in graphics.vertical_rules if x0 + TOUCH < r.at < x1 - TOUCH and r.start < y1 and r.end > y0]
        if len(inner) == 1:
            yield from (
                (x0, inner[0].start, inner[0].at, inner[0].end),
                (inner[0].at, inner[0].start, x1, inner[0].end),
            )


def stacks(graphics: Graphics, em: float) -> list[Rect]:
    """The outline of each set of long horizontal rules that have the same ends. Pieces of one rule are joined first."""
    joined: list[Rule] = []
    for rule in sorted(graphics.horizontal_rules, key=lambda each: (round(each.at / 2), each.start)):
        if joined and abs(rule.at - joined[-1].at) < 2 and rule.start - joined[-1].end < em:
            joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
        else:
            joined.append(rule)
    found: list[list[Rule]] = []
    for rule in (each for each in joined if each.end - each.start > _MIN_STACKED_RULE * em):
        alike = (each for each in found if abs(each[0].start - rule.start) < em and abs(each[0].end - rule.end) < em)
        if stack := next(alike, None):
            stack.append(rule)
        else:
            found.append([rule])
    return [(stack[0].start, stack[0].at, stack[0].end, stack[-1].at) for stack in found if len(stack) > 1]
