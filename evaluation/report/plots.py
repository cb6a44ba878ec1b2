"""Draw a plot as SVG. The same plot always gives the same bytes."""

import io
import warnings
from textwrap import fill, wrap
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from chiaroscuro.evaluation.report.sections import Bars, Heatmap

_COLOURS = ("#3b6ea5", "#d98e32", "#5b9a6b", "#a5527a", "#777777")
# A longer label is wrapped. Cutting it would make runs look alike that differ only at the end.
LABEL_WIDTH = 40


def as_svg(plot: Bars | Heatmap) -> str:
    settings: Any = {"svg.hashsalt": "chiaroscuro", "svg.fonttype": "none", "text.parse_math": False, "font.size": 9}
    with matplotlib.rc_context(settings), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(7, 0.9 + 0.26 * _height_in_rows(plot)), layout="constrained")
        if isinstance(plot, Bars):
            _bars(figure.subplots(), plot)
        else:
            _heatmap(figure.subplots(), plot)
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def _height_in_rows(plot: Bars | Heatmap) -> float:
    if isinstance(plot, Heatmap):
        return len(plot.rows) * 1.2 + 2
    label_lines = max((len(wrap(label, LABEL_WIDTH)) for label in plot.labels), default=1)
    return len(plot.labels) * max(0.6 * len(plot.series), 0.6 * label_lines, 1)


def _bars(axes: Axes, plot: Bars) -> None:
    places = np.arange(len(plot.labels))
    height = 0.8 / len(plot.series)
    for index, (name, values) in enumerate(plot.series.items()):
        centres = places - 0.4 + height * (index + 0.5)
        axes.barh(centres, values, height, label=name, color=_COLOURS[index % len(_COLOURS)])
    if plot.intervals:
        axes.hlines(places, *zip(*plot.intervals, strict=True), color="black", linewidth=1)
    if plot.reference is not None:
        axes.axvline(plot.reference, color="black", linestyle="--", linewidth=0.8)
    axes.set_yticks(places, [fill(label, LABEL_WIDTH) for label in plot.labels])
    axes.set_xlabel(plot.axis)
    is_whole = all(float(value).is_integer() for values in plot.series.values() for value in values)
    axes.locator_params("x", integer=is_whole)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    if len(plot.series) > 1:
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def _heatmap(axes: Axes, plot: Heatmap) -> None:
    values = np.array(plot.values, dtype=float)
    most = np.nanmax(np.abs(values)) or 1
    if np.nanmin(values) < 0:
        axes.pcolormesh(values, cmap="RdBu_r", vmin=-most, vmax=most)
    else:
        axes.pcolormesh(values, cmap="Blues", vmin=0, vmax=most)
    is_whole = np.array_equal(values, values.round())
    for (row, column), value in np.ndenumerate(values):
        colour = "white" if abs(value) > 0.6 * most else "black"
        text = f"{value:.0f}" if is_whole else f"{value:.2f}"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, fontsize=7.5)
    axes.set_xticks(np.arange(len(plot.columns)) + 0.5, plot.columns, rotation=35, ha="right")
    axes.set_yticks(np.arange(len(plot.rows)) + 0.5, plot.rows)
    axes.set(xlabel=plot.column_axis, ylabel=plot.row_axis)
    axes.invert_yaxis()
