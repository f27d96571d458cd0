"""The groups that the trips fall into, and the paper's Monte Carlo cross-validation."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from landuse_core.methods.interface import Diagnostic, Task
from landuse_core.methods.trials import OPTIMISTIC, baseline_note
from landuse_core.methods.trip_patterns.grouping import ENDS, Grouping
from landuse_core.methods.trip_patterns.model import WEIGHTINGS, Model, vote, voters
from landuse_core.progress import Progress, quietly

REPEATS = 100
TRAINING_SHARE = 0.7
KS = range(6, 31, 2)


def monte_carlo(task: Task, model: Model, progress: Progress = quietly) -> pd.DataFrame:
    """Return the mean accuracy over random 70/30 splits of the seeds, by days, weighting and k."""
    seeds = task.y >= 0
    y, cut = task.y[seeds], round(TRAINING_SHARE * seeds.sum())
    both = all(task.city.activity.days_of(kind) for kind in ("weekday", "weekend"))
    modes = ["both", "weekday"] if both else [model.days]
    rows = []
    for number, days in enumerate(modes):
        pairs = replace(model, days=days).pairs(task)[seeds]
        kinds, kind = np.unique(pairs, axis=0, return_inverse=True)
        chance = np.random.default_rng(task.random_state)
        for repeat in range(REPEATS):
            progress((number + repeat / REPEATS) / len(modes), f"Random splits: {days}")
            train, test = np.split(chance.permutation(len(y)), [cut])
            counts = voters(kinds, pairs[train], y[train], len(task.classes))
            for weighting, k in product(WEIGHTINGS, KS):
                predicted = vote(counts, k, weighting).argmax(axis=1)[kind[test]]
                rows.append((days, weighting, k, (predicted == y[test]).mean()))
    table = pd.DataFrame(rows, columns=["days", "weighting", "k", "accuracy"])
    return table.groupby(["days", "weighting", "k"], sort=False, as_index=False).mean()


def tune(task: Task, *, progress: Progress = quietly, **options: Any) -> dict[str, Any]:
    """Choose the days, the weighting and k by Monte Carlo cross-validation."""
    table = monte_carlo(task, Model(**options), progress)
    best = table.loc[table["accuracy"].idxmax()]
    return options | {"days": best["days"], "weighting": best["weighting"], "k": int(best["k"])}


def diagnose(task: Task, *, progress: Progress = quietly, **options: Any) -> list[Diagnostic]:
    """Chart the groups, how they were chosen, and the accuracy by k."""
    model = Model(**options)
    scores = monte_carlo(task, model, progress)
    scores["vote"] = scores["weighting"] + ", " + scores["days"]
    groupings = {end: model.grouping(task, end) for end in ENDS}
    trials = pd.concat({end: g.trials for end, g in groupings.items()}, names=["trips"])
    seeds = pd.DataFrame(model.pairs(task) + 1, columns=["departure group", "arrival group"])
    seeds = seeds.assign(use=pd.Categorical.from_codes(task.y, task.classes)).dropna()
    return [
        Diagnostic(
            "Accuracy by number of neighbours",
            f"The mean of {REPEATS} random 70/30 splits. {baseline_note(task)} {OPTIMISTIC}",
            scores,
            *("line", "k", "accuracy", "vote"),
        ),
        Diagnostic(
            "Choice of linkage",
            "Each linkage at the count with the highest Calinski-Harabasz index. The highest "
            "Dunn's index wins.",
            trials.dropna().reset_index("trips").reset_index(drop=True),
        ),
        *(_profiles(end, grouping) for end, grouping in groupings.items()),
        Diagnostic(
            "Seeds by pair of groups",
            "A zone takes the commonest use of its own pair. Group 0 has no trips.",
            seeds.value_counts(sort=False).loc[lambda n: n > 0].reset_index(name="seeds"),
        ),
    ]


def _profiles(end: str, grouping: Grouping) -> Diagnostic:
    sizes = np.bincount(grouping.groups[grouping.groups >= 0])
    table = grouping.means.set_axis([f"{g + 1} ({n:,} zones)" for g, n in enumerate(sizes)])
    table = table.rename_axis(index="group", columns="column").stack().reset_index(name="share")
    column = table.pop("column").astype(str)
    table["hour"] = column.str[-5:-3].astype(int) + 24 * column.str.contains("weekend")
    note = "Each group's mean share of the day's trips. Hours 24 to 47 are the weekend day."
    return Diagnostic(f"Groups by {end}", note, table, "line", "hour", "share", "group")
