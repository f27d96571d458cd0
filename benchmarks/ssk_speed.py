"""Time SSK beside a plain scikit-learn version, and beside its matrix products alone.

python -m benchmarks.ssk_speed [CELLSxFEATURES ...]
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import landuse_core as lu
from landuse_core.methods.ssk import warm_up
from tests.methods.ssk.plain import blobs, nearest_by_search, plain_ssk

SHAPES = ("10000x64", "10000x158", "40000x64")
ROWS_PER_PRODUCT = 1024


def timed(job: Callable[[], object], repeats: int) -> tuple[float, float]:
    """Return the least wall and CPU time, in seconds."""
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        job()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return tuple(np.min(times, axis=0))


def products_alone(X: np.ndarray, steps: np.ndarray) -> Callable[[], None]:
    """Return a job that only multiplies the open cells by the newly labelled ones, with BLAS."""
    ordered = X[np.argsort(steps)]
    sizes = np.bincount(steps)

    def multiply() -> None:
        for size, end in zip(sizes, np.cumsum(sizes), strict=True):
            out = np.empty((ROWS_PER_PRODUCT, size), np.float32)
            for start in range(end, len(X), ROWS_PER_PRODUCT):
                rows = ordered[start : start + ROWS_PER_PRODUCT]
                np.matmul(rows, ordered[end - size : end].T, out=out[: len(rows)])

    return multiply


def compare(cells: int, features: int) -> str:
    """Return one row of the table."""
    data = blobs(cells, features, classes=6)
    model, plain = lu.SSKClassifier(), []
    ours = timed(partial(model.fit, *data), 5)
    products = timed(products_alone(data[0], model.iteration_), 5)
    theirs = timed(lambda: plain.extend(plain_ssk(*data, search=nearest_by_search)), 1)
    same = np.mean(model.classes_[plain[0].argmax(axis=1)] == model.transduction_)
    return (
        f"| {cells:,} × {features} | {ours[0]:.3f} s | {theirs[0]:.2f} s "
        f"| {theirs[0] / ours[0]:.0f}× ({theirs[1] / ours[1]:.0f}×) "
        f"| {ours[0] / products[0]:.1f}× ({ours[1] / products[1]:.1f}×) | {same:.2%} |"
    )


def main() -> None:
    """Print a table, with the ratios of CPU time in brackets."""
    warm_up()
    print(
        "| Cells × features | SSK | Plain | Faster than plain | Over products alone | Same label |"
    )
    print("|---" * 6 + "|")
    for shape in sys.argv[1:] or SHAPES:
        print(compare(*map(int, shape.split("x"))), flush=True)


if __name__ == "__main__":
    main()
