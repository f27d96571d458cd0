"""Every method's accuracy on the real cities, with default options, as a Markdown table.

Each repeat sets aside 30% of the true labels for testing, and draws seeds at random from the rest.
Cells without activity take no part.

Usage: LANDUSE_REAL_DATA=DIR python -m benchmarks.methods
"""

import numpy as np

import landuse_core as lu
from benchmarks.splits import CITIES, splits, truth_of
from landuse_core.assess.compare import compare
from landuse_core.methods import METHODS, get_method
from tests.cities import real_data

SHARES = (0.05, 0.7)


def accuracies(city, truth, share, **keywords):
    """Return each method's mean accuracy, and the baseline's under None."""
    runs = []
    for pool, test in splits(truth):
        found = compare(city, pool[: round(share * len(truth))], reference=test, **keywords)
        runs.append({None: found.baseline, **found.table["accuracy"]})
    return {name: np.mean([run[name] for run in runs]) for name in runs[0]}


def main():
    """Print the table, and then the trip patterns on Singapore's origin-destination table."""
    columns = [[accuracies(*truth_of(name), share) for share in SHARES] for name in CITIES]
    print("| 5% / 70% labelled |", " | ".join(name.title() for name in CITIES), "|")
    print("|---" * (len(CITIES) + 1) + "|")
    for name in [None, *METHODS]:
        cells = [
            " / ".join(f"{s[name]:.3f}" for s in c if name in s) or "no trips" for c in columns
        ]
        title = get_method(name).title if name else "Commonest class"
        print(f"| {title} |", " | ".join(cells), "|", flush=True)

    folder = real_data() / "singapore"
    city = lu.read_city(folder / "cells.geojson", None, trips=folder / "trips.parquet")
    print("\nTrip patterns on Singapore's trips, 70% labelled")
    for options in ({}, {"days": "weekday"}, {"linkage": "ward"}):
        keywords = {"methods": ["trip-patterns"], "options": {"trip-patterns": options}}
        found = accuracies(city, truth_of("singapore")[1], SHARES[-1], **keywords)
        print(f"{options or 'defaults'}: {found['trip-patterns']:.3f} against {found[None]:.3f}")


if __name__ == "__main__":
    main()
