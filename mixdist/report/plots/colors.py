"""Colours that stay apart under the common kinds of colour blindness."""

from typing import Any

from matplotlib.colors import LinearSegmentedColormap, to_rgb

GREY = "#bbbbbb"

# Okabe and Ito's, with indigo for their black and olive for their yellow, which is faint on white.
_CLUSTERS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933"]
_MARKERS = "os^DvPX"  # one fewer than the colours, so that 56 clusters have a look of their own

# Paul Tol's muted scheme. Levels do not share the clusters' colours.
LEVELS = [
    *("#88ccee", "#cc6677", "#ddcc77", "#117733", "#332288"),
    *("#44aa99", "#882255", "#999933", "#aa4499"),
]

# From ColorBrewer's BrBG, with a middle that shows on white.
DIVERGING = LinearSegmentedColormap.from_list(
    "diverging", ["#8c510a", "#d8b365", "#e3e3e3", "#5ab4ac", "#01665e"]
)


def color(number: int) -> str:
    """The colour of a cluster, or of one of several series."""
    return _CLUSTERS[number % len(_CLUSTERS)]


def marker(number: int) -> str:
    """The marker that goes with `color`, so that colour never has to be read alone."""
    return _MARKERS[number % len(_MARKERS)]


def ink_on(background: Any) -> str:
    """Black or white, whichever reads better."""
    red, green, blue = to_rgb(background)
    return "black" if 0.299 * red + 0.587 * green + 0.114 * blue > 0.5 else "white"
