"""The look that all figures share, and their rendering to SVG or PDF."""

import io
import logging
import threading
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure

INK, MUTED, LINE, ACCENT = "#1b2430", "#5b6675", "#dfe3e8", "#0b5cad"
# Okabe and Ito's vermilion, which stays apart from the accent under every colour blindness.
CONTRAST = "#d55e00"
WIDTH = 5.4
LONGEST_LABEL = 32
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.family": "sans-serif",
    # The last comes with matplotlib.
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": LINE,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    # Text stays text, so that a browser can set names in any script.
    "svg.fonttype": "none",
    "svg.hashsalt": "dacap",
    # Many publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
}

# matplotlib's settings are global, and a server draws in several threads.
_drawing = threading.Lock()
logging.getLogger("fontTools").setLevel(logging.WARNING)


def render(
    draw: Callable[[Figure], None], kind: str = "svg", simulated: bool = False, subject: str = ""
) -> bytes:
    """The bytes of an "svg" or "pdf" file, the same for the same data."""
    file = io.BytesIO()
    with _drawing, matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure((WIDTH, 3.2), layout="constrained")
        draw(figure)
        if corner := " · ".join(filter(None, [subject, "Simulated" * simulated])):
            figure.suptitle(corner, x=0.99, ha="right", color=MUTED, size=8)
        date = "Date" if kind == "svg" else "CreationDate"
        figure.savefig(file, format=kind, dpi=200, metadata={date: None})
    return file.getvalue()


def label(name: str) -> str:
    """A long name loses its middle, as runs often differ only at the end."""
    half = LONGEST_LABEL // 2
    return name if len(name) <= LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"


def say(figure: Figure, text: str) -> None:
    """Stand in for a figure that has no data."""
    figure.set_figheight(1.2)
    figure.text(0.5, 0.5, text, ha="center", va="center", color=MUTED)
