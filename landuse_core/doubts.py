"""Seeds that the other labels contradict, and that are worth a second look."""

import numpy as np
import pandas as pd

from landuse_core.city import City
from landuse_core.classification import make_task
from landuse_core.day_parts import ALL_DAY, DayPart
from landuse_core.labels import Labels
from landuse_core.methods.fusion.process import fit
from landuse_core.methods.fusion.views import views_of
from landuse_core.settings import Settings

COLUMNS = ["cell_id", "label", "suggested", "score"]


def doubtful_seeds(city: City, seeds: Labels, day_part: DayPart = ALL_DAY) -> pd.DataFrame:
    """Return the seeds that fusion would label otherwise if it had not been told, worst first.

    Touching seeds of one class are hidden together, so a slip of the brush is found too. A class
    that was labelled in one place only is never doubted, since nothing else could vouch for it.

    Returns:
        A table of `cell_id`, `label`, the `suggested` label, and a `score` from 0 to 1: how much
        more probable the suggested label is than the given one.
    """
    task = make_task(city, seeds, Settings(day_part=day_part))
    if len(task.classes) < 2:
        return pd.DataFrame(columns=COLUMNS)
    fitted = fit(views_of(city, task.hours), task.y, seeds_only=True)
    rows = fitted.judged
    shares, given, classes = fitted.shares[rows], task.y[rows], np.array(task.classes, object)
    score = shares.max(axis=1) - shares[np.arange(len(rows)), given]
    values = city.cells.index[city.active[rows]], classes[given], classes[shares.argmax(1)], score
    table = pd.DataFrame(dict(zip(COLUMNS, values, strict=True)))
    return table[score > 0].sort_values("score", ascending=False, kind="stable", ignore_index=True)
