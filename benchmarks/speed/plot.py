"""Draws a race: a bar for each contender, of its start-up and its run."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.speed.race import Lap

_TITLES = {
    "vlm": "mineru-spark, vlm",
    "auto": "mineru-spark, auto",
    "flash": "flash-mineru",
    "flash-across": "flash-mineru, across documents",
}


def draw_race(laps: dict[str, Lap], file: Path) -> None:
    """As PNG or SVG, by the file's ending."""
    figure = Figure(figsize=(7.5, 1.2 + 0.4 * len(laps)), layout="constrained")
    axes, names, ends = figure.add_subplot(), [_TITLES[name] for name in laps], [0.0] * len(laps)
    parts = {
        ("start-up", "#bbbbbb"): [lap.start_up_seconds for lap in laps.values()],
        ("the device's work, in full batches", "#0072b2"): [lap.least_seconds or 0 for lap in laps.values()],
        ("the rest of the run", "#e69f00"): [lap.seconds - (lap.least_seconds or 0) for lap in laps.values()],
    }
    for (label, colour), seconds in parts.items():
        bars = axes.barh(names, seconds, left=ends, color=colour, label=label)
        ends = [end + each for end, each in zip(ends, seconds, strict=True)]
    axes.bar_label(bars, [f" {end:.0f} s" for end in ends])
    axes.set(xlabel=f"seconds for {next(iter(laps.values())).pages} pages, on a simulated device")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "race"}):
        figure.savefig(file, dpi=90, metadata={"Date": None})
