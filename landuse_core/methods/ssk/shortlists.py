"""An exact search for each open cell's nearest labelled cells, as the labelled set grows.

Each open cell keeps a shortlist that is long enough for the largest k of the run, so an iteration
measures distances only to the cells labelled last. A shortlist stays in order of labelling and is
never sorted: its k nearest are found by counting the entries within a limit. Distances are squared.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.core.codegen import get_host_cpu_features
from numpy.typing import NDArray

from landuse_core.methods.ssk.compiling import inner
from landuse_core.methods.ssk.equations import DISTANCE_FLOOR
from landuse_core.methods.ssk.lanes import (
    add_scaled,
    at_most,
    count_bits,
    load,
    lowest_bit,
    store,
    zeros,
)

Floats = NDArray[np.float32]
Cells = NDArray[np.int32]

# Four open cells are measured against a panel of labelled ones at a time, all in registers.
PANEL = 64 if "+avx512f" in get_host_cpu_features() else 16
SCAN = 64  # shortlist entries compared at a time
FLOOR = np.float32(DISTANCE_FLOOR)
FAR = np.finfo(np.float32).max
JUST_UNDER = np.nextafter(np.float32(1), np.float32(0))


class Shortlists(NamedTuple):
    """By row, labelled cells that include an open cell's `keep` nearest.

    Attributes:
        distances: To each entry.
        cells: Each entry's cell.
        sizes: How many entries there are.
        reach: No cell at this distance or beyond can still get among the `keep` nearest.
        nearest: The least distance.
        last_limit: The distance that held the voters last time, a good guess for the next.
        keep: The largest k of the run.
    """

    distances: Floats
    cells: Cells
    sizes: Cells
    reach: Floats
    nearest: Floats
    last_limit: Floats
    keep: int


def capacity(keep: int) -> int:
    """Return the length of a shortlist, which has room to spare so that it is seldom pruned."""
    return SCAN * (3 * keep // 2 // SCAN + 2)


def empty_shortlists(rows: int, keep: int) -> Shortlists:
    """Return shortlists that have seen no labelled cell."""
    distances = _aligned((rows, capacity(keep)))
    reach, nearest, last_limit = np.full((3, rows), FAR)
    cells, sizes = np.empty(distances.shape, np.int32), np.zeros(rows, np.int32)
    return Shortlists(distances, cells, sizes, reach, nearest, last_limit, keep)


def distance_form(features: Floats) -> Floats:
    """Append |x|² and 1 to each row, so that one dot product with `panels_of` gives a distance."""
    points = np.ones((len(features), features.shape[1] + 2), np.float32)
    points[:, :-2] = features
    points[:, -2] = np.einsum("ij,ij->i", features, features)
    return points


def panels_of(points: Floats) -> Floats:
    """Lay out labelled points as (-2y, 1, |y|²) by panel, term and cell, padded with far ones."""
    terms = np.zeros((-(-len(points) // PANEL) * PANEL, points.shape[1]), np.float32)
    terms[:, -1] = FAR
    terms[: len(points), :-2] = -2 * points[:, :-2]
    terms[: len(points), -2:] = points[:, :-3:-1]
    panels = _aligned((len(terms) // PANEL, terms.shape[1], PANEL))
    panels[:] = terms.reshape(len(panels), PANEL, -1).transpose(0, 2, 1)
    return panels


def _aligned(shape: tuple[int, ...]) -> Floats:
    """Return an empty array that starts on a cache line, where vectors load twice as fast."""
    memory = np.empty(np.prod(shape) + 15, np.float32)
    return memory[-memory.ctypes.data % 64 // 4 :][: np.prod(shape)].reshape(shape)


@inner
def measure(points: Floats, four: Any, panels: Floats, panel: int, tile: Floats) -> None:
    """Fill the tile with the distances from four points to a panel's cells."""
    a = b = c = d = zeros(PANEL)
    for term in range(points.shape[1]):
        column = load(panels, (panel, term, 0), PANEL)
        a = add_scaled(a, points[four[0], term], column)
        b = add_scaled(b, points[four[1], term], column)
        c = add_scaled(c, points[four[2], term], column)
        d = add_scaled(d, points[four[3], term], column)
    store(tile, (0, 0), a)
    store(tile, (1, 0), b)
    store(tile, (2, 0), c)
    store(tile, (3, 0), d)


@inner
def admit(lists: Shortlists, row: int, tile: Floats, line: int, cells: Cells, first: int) -> None:
    """Add the cells in one line of a tile that are within reach. Its first is `cells[first]`."""
    reach = lists.reach[row]
    bits = at_most(load(tile, (line, 0), PANEL), reach * JUST_UNDER)
    if bits == 0 or reach == FLOOR:
        return
    size, nearest = np.uint64(lists.sizes[row]), lists.nearest[row]
    while bits:
        lane = lowest_bit(bits)
        bits &= bits - 1
        distance = tile[line, lane] if tile[line, lane] > FLOOR else FLOOR
        nearest = distance if distance < nearest else nearest
        lists.distances[row, size], lists.cells[row, size] = (
            distance,
            cells[np.uint64(first + lane)],
        )
        size += np.uint64(1)
    lists.sizes[row], lists.nearest[row] = size, nearest
    if lists.sizes[row] + PANEL > lists.cells.shape[1]:
        limit, ties = find_limit(lists, row, lists.keep, lists.keep + lists.keep // 8, FAR)
        lists.sizes[row] = copy_within(
            lists, row, limit, ties, lists.distances[row], lists.cells[row]
        )
        lists.reach[row] = limit


@inner
def _within(lists: Shortlists, row: int, start: int, limit: float) -> int:
    """Return a bit for each entry from `start` on that lies within the limit."""
    bits = at_most(load(lists.distances, (row, start), SCAN), limit)
    left = lists.sizes[row] - start
    return bits & (-1 if left >= SCAN else (1 << left) - 1)


@inner
def find_limit(lists: Shortlists, row: int, least: int, most: int, guess: Any) -> tuple[Any, int]:
    """Find a distance that holds from `least` to `most` entries, by interpolation.

    Also returns how many entries at just that distance to take, which decides a tie.
    """
    size = np.int64(lists.sizes[row])
    low, high = lists.nearest[row] * JUST_UNDER, lists.reach[row]
    below, above, stalled = 0, size, 0
    if size <= most:
        return high, size
    while True:
        if not low < guess < high:
            share = np.float32(least + most - 2 * below) / np.float32(2 * (above - below))
            guess = low + (high - low) * share
        if stalled > 2 or high == FAR:
            # The entries between low and high may all be equal, or far from both.
            first, last = high, low
            for entry in range(size):
                distance = lists.distances[row, entry]
                first = distance if low < distance < first else first
                last = distance if last < distance <= high else last
            if first == last:
                return last, least - below
            low, high, guess, stalled = (
                first * JUST_UNDER,
                last,
                (first + last) * JUST_UNDER / np.float32(2),
                0,
            )
            guess = guess if guess > first else first
        count = 0
        for start in range(0, size, SCAN):
            count += count_bits(_within(lists, row, start, guess))
        if least <= count <= most:
            return guess, count
        stalled += (count == below) | (count == above)
        if count < least:
            low, below = guess, count
        else:
            high, above = guess, count


@inner
def copy_within(
    lists: Shortlists, row: int, limit: float, ties: int, distances: Floats, cells: Cells
) -> int:
    """Copy out the entries that `find_limit` chose, and return their number."""
    size = np.uint64(0)
    for start in range(0, lists.sizes[row], SCAN):
        bits = _within(lists, row, start, limit)
        while bits:
            entry = np.uint64(start + lowest_bit(bits))
            bits &= bits - 1
            distance = lists.distances[row, entry]
            if distance == limit:
                ties -= 1
                if ties < 0:
                    continue
            distances[size], cells[size] = distance, lists.cells[row, entry]
            size += np.uint64(1)
    return np.int64(size)
