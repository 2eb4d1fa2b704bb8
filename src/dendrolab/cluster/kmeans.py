"""k-means, by scikit-learn."""

from collections.abc import Sequence

import numpy as np

from dendrolab.core.arrays import Floats, Ints


def kmeans(
    points: Floats,
    ks: Sequence[int],
    *,
    start: str | Floats,
    seed: int,
    restarts: int,
    max_iterations: int,
) -> Ints:
    """For each k, each point's cluster, from 0; there are no more clusters than distinct points.

    `start` is "k-means++", "random" or the starting centres. Given centres serve the k that is
    their number, and k-means++ the others. The best of `restarts` runs is kept.
    """
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    distinct, copies = np.unique(points, axis=0, return_inverse=True)

    def divide(k: int) -> Ints:
        if k == 1:
            return np.zeros(len(points), dtype=np.int64)
        if k >= len(distinct):
            return copies
        model = KMeans(k, n_init=restarts, max_iter=max_iterations, random_state=seed)
        if isinstance(start, str):
            model.set_params(init=start)
        elif k == len(start):
            model.set_params(init=start, n_init=1)
        clusters: Ints = model.fit_predict(points)
        return clusters

    # On several threads the sums, and so the clusters, would depend on the thread count.
    with threadpool_limits(1, user_api="openmp"):
        return np.array([divide(k) for k in ks], dtype=np.int64)
