"""CPU seconds and megabytes of each export, and its time over that of the classification.

The cities are simulated. Each step's first call is timed, so zones include finding the borders.

Usage: python -m benchmarks.exports [CELLS ...]
"""

import resource
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import landuse_core as lu
from landuse_core.districts import district_areas
from landuse_core.export import write_map, write_report
from landuse_core.simulate import simulate_city
from landuse_core.zoning import find_differences, planned_codes

SIZES = (400, 13_000, 130_000)
SUFFIXES = (".gpkg", ".geojson", ".parquet", ".csv", ".zip", ".png", ".svg", ".pdf")


def steps(cells: int, folder: Path) -> dict:
    """Return each step's call by name. One that writes a file is named after it."""
    made = simulate_city(cells, random_state=1)
    project = lu.Project.create(
        folder / "city.landuse",
        made.city,
        seeds=made.seeds,
        reference=made.truth,
        layers=made.layers,
    )
    city, result, districts = project.city, project.classify(), made.layers["Districts"]
    allowed = {"Residential": set(districts["name"])}
    write = partial(write_map, city, result)
    return {
        "classify": project.classify,
        **{f"cells{suffix}": partial(write, folder / f"cells{suffix}") for suffix in SUFFIXES},
        "zones.gpkg": partial(write, folder / "zones.gpkg", content="zones", min_zone_ha=10),
        "districts": partial(district_areas, city, result, districts),
        "zoning": lambda: find_differences(
            city, result, planned_codes(city, districts, "name"), allowed
        ),
        "report.html": partial(write_report, project, folder / "report.html"),
    }


def main() -> None:
    """Print a table for each size."""
    for cells in map(int, sys.argv[1:] or SIZES):
        print(f"\n| {cells:,} cells | CPU s | × classify | MB |\n|---|---|---|---|")
        with TemporaryDirectory() as folder:
            seconds = {}
            for name, step in steps(cells, Path(folder)).items():
                start = time.process_time()
                step()
                seconds[name], file = time.process_time() - start, Path(folder, name)
                size = f"{file.stat().st_size / 1e6:.1f}" if file.exists() else ""
                ratio = seconds[name] / seconds["classify"]
                print(f"| {name} | {seconds[name]:.2f} | {ratio:.1f} | {size} |", flush=True)
        peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"\nPeak memory so far, the simulation's included: {peak_gb:.2f} GB")


if __name__ == "__main__":
    main()
