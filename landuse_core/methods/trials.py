"""The papers' own tests on the seeds, which their diagnostics and tuning share."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from landuse_core.methods.interface import Task

OPTIMISTIC = (
    "Held-out seeds may lie beside the seeds that predict them, as in the paper, so this is "
    "higher than the Compare page's figure when labels were painted in blocks."
)


def stratified_folds(y: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """Number the folds as scikit-learn's unshuffled StratifiedKFold does, for any class size."""
    codes = pd.factorize(y)[0]
    order = codes.argsort(kind="stable")
    dealt = np.arange(len(y)) % count
    folds = np.empty_like(dealt)
    folds[order] = dealt[np.lexsort((dealt, codes[order]))]
    return folds


def baseline_note(task: Task) -> str:
    """Say how often the commonest class is right on the seeds."""
    counts = np.bincount(task.y[task.y >= 0])
    return f"Always answering the commonest class scores {counts.max() / counts.sum():.1%}."
