"""The paper's loop: vote, promote the surest cells of each class, repeat."""

import numpy as np


def self_label(features, y, classes, graph, sigma):
    """Return each cell's land-use array and the iteration that labelled it."""
    n = len(y)
    known = y >= 0
    arrays = np.eye(classes)[y] * known[:, None]
    steps = np.zeros(n, np.int32)
    floor = 1e-5 * features.var(axis=0).sum() or 1.0
    norms = (features**2).sum(axis=1)
    while not known.all():
        labelled, open_ = np.flatnonzero(known), np.flatnonzero(~known)
        k = round(len(labelled) ** 0.5)
        own, closest = [], []
        for rows in np.array_split(open_, len(open_) // 500 + 1):
            d = norms[rows, None] + norms[labelled] - 2 * features[rows] @ features[labelled].T
            nearest = np.argpartition(d, k - 1, axis=1)[:, :k]
            d = np.maximum(np.take_along_axis(d, nearest, 1), floor).astype(float)
            own.append(
                np.einsum("qk,qkc->qc", 1 / d, arrays[labelled[nearest]]) / (1 / d).sum(1)[:, None]
            )
            closest.append(d.min(axis=1))
        around = graph[open_]
        count = (around > 0) @ known.astype(int)
        theirs = around @ arrays / np.maximum(around @ known, 1e-300)[:, None]
        p = np.where(count > 0, sigma * (1 + (np.minimum(count, 12) - 1) / 11), 0)[:, None]
        mixed = p * theirs + (1 - p) * np.vstack(own)
        choice = mixed.argmax(axis=1)
        take = min(max(1, round(0.05 * n)), len(open_))
        quota, rest = np.divmod(np.bincount(choice, minlength=classes) * take, len(open_))
        quota[np.argsort(-rest, kind="stable")[: take - quota.sum()]] += 1
        order = np.lexsort((np.concatenate(closest), -mixed.max(axis=1).round(6)))
        best = np.concatenate([order[choice[order] == c][: quota[c]] for c in range(classes)])
        arrays[open_[best]], known[open_[best]], steps[open_[best]] = (
            mixed[best],
            True,
            steps.max() + 1,
        )
    return arrays, steps
