"""Draw a plot as SVG or PDF. The same plot always gives the same bytes."""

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
# In inches. The narrow plot fills a phone's screen at its own size, so its labels stay as large as the wide one's.
WIDE = 7.0
NARROW = 3.6
# A longer label is wrapped. Cutting it would make runs look alike that differ only at the end.
LABEL_CHARACTERS_AN_INCH = 5.7
_WITHOUT_DATES = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None, "Creator": None}}


def drawn(plot: Bars | Heatmap, format: str, width: float = WIDE) -> bytes:
    settings: Any = {"svg.hashsalt": "chiaroscuro", "svg.fonttype": "none", "text.parse_math": False, "font.size": 9}
    label_width = round(width * LABEL_CHARACTERS_AN_INCH)
    with matplotlib.rc_context(settings), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(width, 0.9 + 0.26 * _height_in_rows(plot, label_width)), layout="constrained")
        if isinstance(plot, Bars):
            _bars(figure.subplots(), plot, label_width)
        else:
            _heatmap(figure.subplots(), plot, is_narrow=width < WIDE)
        if isinstance(plot, Bars) and len(plot.series) > 1:
            figure.legend(frameon=False, loc="outside upper left", ncols=2 if width < WIDE else 4)
        picture = io.BytesIO()
        figure.savefig(picture, format=format, metadata=_WITHOUT_DATES[format])
    return picture.getvalue()


def _height_in_rows(plot: Bars | Heatmap, label_width: int) -> float:
    if isinstance(plot, Heatmap):
        return len(plot.rows) * 1.2 + 2
    label_lines = max((len(wrap(label, label_width)) for label in plot.labels), default=1)
    return len(plot.labels) * max(0.6 * len(plot.series), 0.6 * label_lines + 0.1, 1) + len(plot.series) // 2


def _bars(axes: Axes, plot: Bars, label_width: int) -> None:
    places = np.arange(len(plot.labels))
    height = 0.8 / len(plot.series)
    for index, (name, values) in enumerate(plot.series.items()):
        centres = places - 0.4 + height * (index + 0.5)
        axes.barh(centres, values, height, label=name, color=_COLOURS[index % len(_COLOURS)])
    if plot.intervals:
        axes.hlines(places, *zip(*plot.intervals, strict=True), color="black", linewidth=1)
    if plot.reference is not None:
        axes.axvline(plot.reference, color="black", linestyle="--", linewidth=0.8)
    axes.set_yticks(places, [fill(label, label_width) for label in plot.labels])
    axes.set_xlabel(plot.axis)
    is_whole = all(float(value).is_integer() for values in plot.series.values() for value in values)
    axes.locator_params("x", integer=is_whole)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)


def _heatmap(axes: Axes, plot: Heatmap, is_narrow: bool) -> None:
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
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, fontsize=8)
    axes.set_xticks(np.arange(len(plot.columns)) + 0.5, plot.columns, rotation=60 if is_narrow else 35, ha="right")
    axes.set_yticks(np.arange(len(plot.rows)) + 0.5, plot.rows)
    axes.set(xlabel=plot.column_axis, ylabel=plot.row_axis)
    axes.invert_yaxis()
