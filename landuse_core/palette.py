"""One colour for each class, in every map, chart and export."""

from collections.abc import Iterable
from itertools import cycle

# Okabe and Ito's colours, then Paul Tol's muted ones: both sets are colour-blind-safe.
COLOURS = (
    "#E69F00", "#CC79A7", "#332288", "#56B4E9", "#D55E00", "#F0E442", "#009E73",
    "#0072B2", "#882255", "#999933", "#44AA99", "#AA4499", "#DDCC77", "#117733",
)  # fmt: skip
UNCLASSIFIED = "#D5D9DE"
NO_DATA = "#F3F4F6"


def next_colour(used: Iterable[str]) -> str:
    """Return the first of the colours that are used least."""
    return min(COLOURS, key=[colour.upper() for colour in used].count)


def default_colours(classes: Iterable[str]) -> dict[str, str]:
    """Give classes their colours in order."""
    return dict(zip(classes, cycle(COLOURS)))


def rgb(colour: str) -> tuple[int, ...]:
    """Turn "#RRGGBB" into red, green and blue from 0 to 255."""
    return tuple(bytes.fromhex(colour[1:]))
