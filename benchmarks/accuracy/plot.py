"""Draws the share of documents flagged against the share that are wrong and not flagged."""

from dataclasses import dataclass
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

_PANELS_ACROSS = 3
_PEER_LOOKS = {"liteparse": ("s", "#d55e00"), "PyMuPDF4LLM": ("^", "#009e73")}


@dataclass(frozen=True)
class Curve:
    """One set's panel. A point is the share flagged and the share wrong."""

    title: str
    points: list[tuple[float, float]]
    by_default: tuple[float, float]
    # The share wrong of each peer. They flag nothing.
    peers: dict[str, float]


def draw(curves: list[Curve], file: Path) -> None:
    """As PNG or SVG, by the file's ending."""
    across = min(_PANELS_ACROSS, len(curves))
    down = -(-len(curves) // across)
    figure = Figure(figsize=(max(6, 3 * across), 2.4 * down + 0.8), layout="constrained")
    legend = {}
    for number, curve in enumerate(curves, 1):
        axes = figure.add_subplot(down, across, number)
        axes.plot(*zip(*curve.points, strict=True), color="#0072b2", label="min_confidence 0 to 1", clip_on=False)
        axes.plot(*curve.by_default, "o", color="#0072b2", label="its default", clip_on=False)
        for name, wrong in curve.peers.items():
            marker, colour = _PEER_LOOKS[name]
            axes.plot(0, wrong, marker, color=colour, label=name, clip_on=False)
        highest = max(0.1, curve.points[0][1], *curve.peers.values())
        axes.set(title=curve.title, xlim=(0, 1), ylim=(0, min(1, 1.1 * highest)), xlabel="flagged")
        axes.set_ylabel("wrong, not flagged")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        legend |= {label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    # The same figures give the same file, and an SVG keeps its words as text.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "accuracy"}):
        figure.savefig(file, dpi=90, metadata={"Date": None})
