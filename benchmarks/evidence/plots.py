"""The look of the studies' plots: a row of panels, each with curves of a success rate and their intervals."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .study import ROOT

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555")
"""Okabe and Ito's, which people with any common colour blindness can tell apart."""


def panels(titles, x_label, y_label="success"):
    """Return a figure, and the axes of a panel for each title."""
    figure = Figure(figsize=(max(5, 2.7 * len(titles)), 3.1), layout="constrained")
    [row] = figure.subplots(1, len(titles), sharey=True, squeeze=False)
    for axes, title in zip(row, titles, strict=True):
        axes.set_title(title)
        axes.set_prop_cycle(color=COLOURS)
        axes.set_ylim(0, 1.02)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
    row[0].set_ylabel(y_label)
    figure.supxlabel(x_label, fontsize="medium")
    return figure, list(row)


def curve(axes, xs, intervals, label, marker="o"):
    """Draw the means of some `Interval`s as a line, and their bounds as a band."""
    means, lows, highs = zip(*intervals, strict=True)
    [line] = axes.plot(xs, means, marker=marker, markersize=4, label=label)
    axes.fill_between(xs, lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)


def save(figure, name):
    """Add the last panel's legend above the panels, and write the figure to docs/images/NAME.png."""
    lines, labels = figure.axes[-1].get_legend_handles_labels()
    figure.legend(lines, labels, frameon=False, loc="outside upper center", ncols=3)
    figure.savefig(ROOT / "docs" / "images" / f"{name}.png", dpi=130)
