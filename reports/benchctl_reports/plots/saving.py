"""Plots as SVG, PDF or PNG. The same plot always gives the same bytes, so diffs stay quiet."""

import io
import warnings
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from benchctl_reports.document import Plot

LOOK = {
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    "figure.labelsize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#666666",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-6, 9),
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    # Users' names may hold a dollar sign.
    "text.parse_math": False,
    "svg.fonttype": "none",
    # Publishers refuse the default, Type 3 fonts.
    "pdf.fonttype": 42,
}
NO_DATES: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def picture(plot: Plot, kind: str) -> bytes:
    look = LOOK | {"svg.hashsalt": plot.name.encode(errors="replace").hex()}
    with matplotlib.style.context(["default", look]), warnings.catch_warnings():
        # A script that the font lacks, or a name too long for the layout, still leaves a plot.
        warnings.simplefilter("ignore", UserWarning)
        figure = Figure(layout="constrained")
        plot.draw(figure)
        buffer = io.BytesIO()
        figure.savefig(buffer, format=kind, dpi=200, metadata=NO_DATES[kind])
    return buffer.getvalue()
