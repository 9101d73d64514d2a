"""A captioner's training curves. It loads matplotlib, so import it only to draw."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from assessment.results.reports.drawing import ACCENT, CONTRAST, INK, LINE, MUTED, render, say
from captioning.metrics.settings import digest
from captioning.models import Captioner
from captioning.support.cache import remembered

# Each panel's title, the factor on its values, and its curves' keys and labels.
PANELS = (
    ("Loss", 1, {"loss": "Train", "validation_loss": "Validate"}),
    ("Validate split, × 100", 100, {n: n for n in ("CIDEr", "BLEU-4", "ROUGE-L", "METEOR")}),
)
LOOKS = ((ACCENT, "o-"), (CONTRAST, "s--"), (INK, "^-."), (MUTED, "D:"))


def curves_figure(captioner: Captioner) -> bytes:
    simulated = bool(captioner.dataset and captioner.dataset.simulated)
    key = digest([repr((captioner.curves, captioner.best_epoch, simulated))])
    return remembered(f"curves/{key}", lambda: render(partial(_draw, captioner), "svg", simulated))


def _draw(captioner: Captioner, figure: Figure) -> None:
    if not captioner.curves:
        say(figure, "No epoch has finished yet.")
        return
    figure.set_figheight(2.8)
    epochs = [row["epoch"] for row in captioner.curves]
    values = {
        key: np.array([row.get(key) for row in captioner.curves], float)
        for _, _, labels in PANELS
        for key in labels
    }
    known = {key for key, own in values.items() if np.isfinite(own).any()}
    panels = [panel for panel in PANELS if known & panel[2].keys()]
    for place, (title, factor, labels) in enumerate(panels, 1):
        axes = figure.add_subplot(1, len(panels), place)
        for (key, label), (colour, look) in zip(labels.items(), LOOKS, strict=False):
            if key in known:
                (line,) = axes.plot(epochs, factor * values[key], look, color=colour, label=label)
                line.set(markersize=3, markevery=1 + len(epochs) // 20, linewidth=1.2)
        if captioner.best_epoch:
            axes.axvline(captioner.best_epoch, color=LINE, linewidth=4, zorder=0)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.set_title(title, size=9, loc="left")
        axes.set_xlabel("Epoch")
        axes.grid(axis="y")
        axes.legend(fontsize=8)
