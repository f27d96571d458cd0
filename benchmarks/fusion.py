"""Measure fusion beyond its accuracy: calibration, picks one by one and flipped seeds.

LANDUSE_REAL_DATA=FOLDER python -m benchmarks.fusion [calibration] [single] [flips]
"""

import sys

import numpy as np
import pandas as pd

import landuse_core as lu
from benchmarks.splits import CITIES, guided, splits, truth_of
from landuse_core.doubts import doubtful_seeds

SHARE = 0.05
BINS = 10


def judged(city: lu.City, seeds: pd.Series, test: pd.Series, method: str) -> pd.DataFrame:
    """Return for each test cell whether it is right, the confidence and the Brier score."""
    result = lu.classify(city, seeds, method)
    errors = result.probabilities.loc[test.index].sub(
        pd.get_dummies(test, dtype=float), fill_value=0
    )
    right = result.labels[test.index].astype(str) == test
    confidence, brier = result.confidence[test.index], (errors**2).sum(axis=1)
    return pd.DataFrame({"right": right, "confidence": confidence, "brier": brier})


def calibration() -> None:
    """Print the expected calibration error and the Brier score, pooled over the splits."""
    print("| ECE (Brier) | SSK | Fusion | Fusion, guided |\n|---|---|---|---|")
    for name in CITIES:
        city, truth = truth_of(name)
        budget, runs, figures = round(SHARE * len(truth)), [], []
        for repeat, (pool, test) in enumerate(splits(truth)):
            (picked,) = guided(city, pool, [budget], repeat, "fusion")
            ways = (pool[:budget], "ssk"), (pool[:budget], "fusion"), (picked, "fusion")
            runs.append([judged(city, seeds, test, method) for seeds, method in ways])
        for cells in map(pd.concat, zip(*runs, strict=True)):
            bins = np.minimum(cells["confidence"] * BINS, BINS - 1).astype(int)
            gaps = np.bincount(bins, cells["confidence"] - cells["right"])
            figures.append(f"{np.abs(gaps).sum() / len(cells):.3f} ({cells['brier'].mean():.3f})")
        print(f"| {name.title()} |", " | ".join(figures), "|", flush=True)


def single() -> None:
    """Print fusion's accuracy after picks in batches and after picks one at a time."""
    for name in CITIES:
        city, truth = truth_of(name)
        budget, rows = min(75, round(SHARE * len(truth))), []
        for repeat, (pool, test) in enumerate(splits(truth)):
            chosen = []
            for _ in range(budget):
                chosen += lu.suggest(city, pool[chosen], 1, "fusion", pool.index, repeat)
            both = *guided(city, pool, [budget], repeat, "fusion"), pool[chosen]
            rows.append([judged(city, seeds, test, "fusion")["right"].mean() for seeds in both])
        batches, singly = np.mean(rows, axis=0)
        print(f"{name}, {budget} seeds: {batches:.3f} in batches, {singly:.3f} singly", flush=True)


def flips() -> None:
    """Print how many of 40 wrong labels among 400 on Helsinki the list of doubts holds."""
    city, truth = truth_of("helsinki")
    classes, rows = truth.unique(), {"random": [], "guided": []}
    for repeat, (pool, _) in enumerate(splits(truth)):
        rng = np.random.default_rng(repeat)
        (picked,) = guided(city, pool, [400], repeat, "fusion")
        for kind, right in ("random", pool[:400]), ("guided", picked):
            seeds = right.sample(frac=1, random_state=rng)
            seeds[:40] = [rng.choice(classes[classes != label]) for label in seeds[:40]]
            hits = doubtful_seeds(city, seeds)["cell_id"].isin(seeds.index[:40])
            rows[kind].append([hits[:10].sum(), hits[:40].sum(), hits.sum(), len(hits)])
    for kind, found in rows.items():
        line = "{} seeds: {:.1f} in the first 10, {:.1f} in the first 40, {:.1f} in all {:.0f}"
        print(line.format(kind, *np.mean(found, axis=0)))


if __name__ == "__main__":
    for part in calibration, single, flips:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
