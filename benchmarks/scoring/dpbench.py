"""DP-Bench's measures on Markdown: reading order (NID), tables (TEDS) and headings (MHS)."""

import re
from dataclasses import dataclass, field
from statistics import mean

import lxml.html
from apted import APTED, Config
from rapidfuzz.distance import Indel, Levenshtein

from benchmarks.scoring.markup import plain

_TABLE = re.compile(r"<table\b.*?</table>", re.DOTALL | re.IGNORECASE)
_HEADING = re.compile(r"#{1,6}\s+(.*)")


@dataclass(eq=False)
class Node:
    label: tuple[object, ...]
    text: str = ""
    children: list["Node"] = field(default_factory=list)

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.children)


class _Costs(Config):
    def rename(self, a: Node, b: Node) -> float:
        return 1.0 if a.label != b.label else Levenshtein.normalized_distance(a.text, b.text)


def scores(truth: str, found: str) -> dict[str, float]:
    """The measures that apply to a page, and their mean as "overall"."""
    truth, found = plain(truth), plain(found)
    measured = {"nid": Indel.normalized_similarity(_collapsed(truth), _collapsed(found))}
    # The published TEDS leaves the root out of its node count, and the published MHS does not.
    for name, tree, uncounted in (("teds", _table_tree, 1), ("mhs", _heading_tree, 0)):
        if expected := tree(truth):
            measured[name] = _similarity(expected, tree(found), uncounted)
    return {"overall": mean(measured.values()), **measured}


def _similarity(expected: Node, found: Node | None, uncounted: int) -> float:
    if found is None:
        return 0.0
    distance = APTED(expected, found, _Costs()).compute_edit_distance()
    return max(0.0, 1 - distance / (max(expected.size(), found.size()) - uncounted))


def _collapsed(text: str) -> str:
    return " ".join(text.split())


def _table_tree(markdown: str) -> Node | None:
    def cell(element: lxml.html.HtmlElement) -> Node:
        label = ("td", element.get("rowspan", "1"), element.get("colspan", "1"))
        return Node(label, _collapsed(element.text_content()))

    tables = []
    for table in map(lxml.html.fromstring, _TABLE.findall(markdown)):
        rows = [Node(("tr",), children=[cell(each) for each in row.iter("td")]) for row in table.iter("tr")]
        tables.append(Node(("table",), children=rows))
    return Node(("body",), children=tables) if tables else None


def _heading_tree(markdown: str) -> Node | None:
    root = parent = Node(("document",))
    for line in filter(str.strip, markdown.splitlines()):
        if heading := _HEADING.match(line):
            parent = Node(("heading",), _collapsed(heading[1]))
            root.children.append(parent)
        elif parent.children:
            parent.children[-1].text += f" {_collapsed(line)}"
        else:
            parent.children.append(Node(("content",), _collapsed(line)))
    return root if parent is not root else None
