"""Which cells to label next, for any method.

A label is worth what it would settle about the cells still in doubt. The method's own map says
which cells those are; fusion's kernel says how much one cell's label tells about another's.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from landuse_core.city import City
from landuse_core.classification import classify_with
from landuse_core.day_parts import ALL_DAY, DayPart
from landuse_core.errors import InputError, examples
from landuse_core.labels import Labels
from landuse_core.methods.fusion.kernel import Kernel, Matrix, distances, likeness, prior_scales
from landuse_core.methods.fusion.process import Rows
from landuse_core.methods.fusion.views import Views, views_of
from landuse_core.result import Result
from landuse_core.settings import Settings

CANDIDATES = 300
WITNESSES = 600
MOST_KNOWN = 600
ROUND = 100
# With this many seeds, the map's doubt counts as much as the wish to look everywhere.
SEEDS_TO_TRUST = 10
# Cells whose own features lie closer than this, in the city's standard deviations, are twins.
TWIN_DISTANCE = 0.02
TORN_MARGIN = 0.5
UNSEEN_VARIANCE = 0.15


@dataclass(frozen=True)
class Suggestion:
    """A cell worth labelling, and why. The reason may quote class names, and is plain text."""

    cell_id: str
    reason: str


def suggest(
    city: City,
    seeds: Labels,
    n: int = 10,
    method: str = Settings.method,
    among: Iterable[str] | None = None,
    random_state: int = 0,
    *,
    skip: Iterable[str] = (),
    day_part: DayPart = Settings.day_part,
    sigma: float = Settings.sigma,
    **options: Any,
) -> list[str]:
    """Return the ids of the `n` cells most worth labelling next, or of all that are left.

    Args:
        city: From `read_city`.
        seeds: The labels so far, as for `classify`. There need be none.
        n: How many cells to return.
        method: The method whose map is to improve.
        among: The cells to choose from, and whose map matters. By default, all.
        random_state: Seeds the method, and the sampling of a large city.
        skip: Cells that the expert could not label.
        day_part: As for `classify`.
        sigma: As for `classify`.
        **options: The method's own options.
    """
    settings = Settings(method, day_part, sigma, options=options)
    result = classify_with(city, seeds, settings, random_state=random_state)
    found = next_cells(city, result, n=n, skip=skip, among=among, random_state=random_state)
    return [suggestion.cell_id for suggestion in found]


def next_cells(
    city: City,
    result: Result,
    *,
    n: int = 1,
    skip: Iterable[str] = (),
    among: Iterable[str] | None = None,
    random_state: int = 0,
) -> list[Suggestion]:
    """Return the `n` cells most worth labelling after a result, which may have no seeds.

    Seeds, silent cells, skipped cells and their twins are never offered, so fewer than `n` may be
    left. A twin of a seed or of another suggestion comes only when there is nothing else.
    """
    if n < 1:
        raise InputError(f"The number of cells to suggest is {n}; it must be at least 1.")
    if not len(city.active):
        return []
    features = result.settings.options.get("features", "activity")
    views = views_of(city, city.hours(result.settings.day_part), features)
    seeds = np.flatnonzero(result.is_seed[city.active])
    skipped = np.flatnonzero(_mask(city, skip))
    allowed = ~result.is_seed[city.active] & (True if among is None else _mask(city, among))
    twins = city.keep(("twins", result.settings.day_part, features), lambda: _twins(views))
    pool = np.flatnonzero(allowed & ~np.isin(twins, twins[skipped]))

    shares = result.shares[city.active]
    doubt = _doubt(shares, seeds)
    rng = np.random.default_rng(random_state)
    pool = rng.permutation(pool[views.lots[pool].argsort()])
    pool = pool[np.argsort(-doubt[pool].round(4), kind="stable")]
    known = np.r_[seeds, skipped]
    found: list[Suggestion] = []
    while len(pool) and len(found) < n:
        fresh = pool[~np.isin(twins[pool], twins[known])]
        first = np.sort(np.unique(twins[fresh], return_index=True)[1])
        candidates = (fresh[first] if len(fresh) else pool)[:CANDIDATES]
        count = min(n - len(found), ROUND, len(candidates))
        for row, unseen in _pick(views, known, candidates, pool[:WITNESSES], doubt, count):
            reason = _reason(shares[row], result.classes, unseen=unseen, started=len(seeds) > 0)
            found.append(Suggestion(city.cells.index[city.active[row]], reason))
            known, pool = np.append(known, row), pool[pool != row]
    return found


def similar_cells(city: City, cell_id: str, day_part: DayPart = ALL_DAY) -> pd.Series:
    """Return how like one cell's activity each cell's is, from 0 to 1. Silent cells get 0."""
    similarity = np.zeros(len(city.cells))
    if (chosen := _mask(city, [cell_id])).any():
        own = views_of(city, city.hours(day_part)).own
        apart = distances(own[chosen], own)[0]
        # Scaled so that a typical cell of the city scores about 0.1.
        similarity[city.active] = likeness(4 * apart / max(np.median(apart), TWIN_DISTANCE))
    return pd.Series(similarity, city.cells.index, name="similarity")


def _mask(city: City, cell_ids: Iterable[str]) -> NDArray[np.bool_]:
    """Mark the named cells among the active ones."""
    names = pd.Index(cell_ids).astype(str)
    cells = city.cells.index.get_indexer(names)
    if (cells < 0).any():
        raise InputError(f"Some cells are not in the city: {examples(names[cells < 0])}.")
    return np.bincount(cells, minlength=len(city.cells))[city.active] > 0


def _twins(views: Views) -> Rows:
    """Number the cells so that those with all but the same features share a number."""
    return np.unique((views.own / TWIN_DISTANCE).round().astype(int), axis=0, return_inverse=True)[
        1
    ]


def _doubt(shares: Matrix, seeds: Rows) -> Matrix:
    """Return how much each row needs settling. An early map knows too little to say."""
    if np.count_nonzero(shares[seeds].any(axis=0)) < 2 or len(seeds) < 8:
        return np.ones(len(shares))
    second, first = np.sort(shares, axis=1)[:, -2:].T
    return np.nan_to_num(1 - first + second, nan=1)


def _pick(
    views: Views, known: Rows, candidates: Rows, witnesses: Rows, doubt: Matrix, count: int
) -> Iterator[tuple[int, bool]]:
    """Yield the candidates that most reduce the variance of doubtful witnesses, one by one.

    A Gaussian process's variance does not depend on the labels, so each pick can allow for those
    before it. With each comes whether it is unlike every known cell.
    """
    kernel = Kernel(1.5 * prior_scales(views, len(known)))
    both = views[np.r_[candidates, witnesses]]
    covariance = kernel(views[candidates], both)
    if len(known):
        told = kernel(views[known], both)
        nearest = np.argsort(-told[:, : len(candidates)].max(axis=1))[:MOST_KNOWN]
        told = told[nearest]
        covariance -= told[:, : len(candidates)].T @ kernel.precision(views[known[nearest]]) @ told
    worth = doubt[candidates] + 1e-9
    for _ in range(count):
        variance = covariance.diagonal() + kernel.noise
        gain = covariance[:, len(candidates) :] ** 2 @ (doubt[witnesses] + 1e-9) / variance
        best = np.argmax(np.where(worth > 0, gain * worth, -1))
        yield candidates[best], covariance[best, best] > UNSEEN_VARIANCE + kernel.nearby
        worth[best] = 0
        covariance -= np.outer(covariance[:, best], covariance[best] / variance[best])


def _reason(shares: Matrix, classes: tuple[str, ...], *, unseen: bool, started: bool) -> str:
    if not started:
        return "Typical of many cells, so a good place to start."
    if unseen:
        return "An unseen kind of place: nothing like it has a label yet."
    if np.isnan(shares[0]):
        return "The method has no answer for this cell yet."
    first, *others = np.argsort(-shares, kind="stable")
    if others and shares[first] - shares[others[0]] < TORN_MARGIN:
        return f"Torn between {classes[first]} and {classes[others[0]]}."
    return f"Looks like {classes[first]}, but few labels back that up."
