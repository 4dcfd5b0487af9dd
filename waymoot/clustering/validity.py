"""How good a clustering is (ica-fcm, equations 6 to 11), for many clusterings of the same points at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist

from waymoot.arrays import Floats, Indices, Mask


@dataclass(frozen=True)
class Partitions:
    """Many clusterings of the same points.

    `labels[p, n]` is the cluster, below `k`, of point n in partition p. A cluster without members is not counted.
    """

    points: Floats
    labels: Indices
    k: int

    @cached_property
    def clusters(self) -> Indices:
        """Points by partitions: the labels, numbered through all partitions."""
        return self.labels.T + self.k * np.arange(len(self.labels))

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.clusters.ravel(), minlength=len(self.labels) * self.k).reshape(-1, self.k)

    @cached_property
    def used(self) -> Mask:
        return self.sizes > 0

    @cached_property
    def centres(self) -> Floats:
        clusters, starts = self.clusters.ravel(), np.arange(len(self.points) + 1) * len(self.labels)
        members = csc_array((np.ones(len(clusters)), clusters, starts), (self.sizes.size, len(self.points)))
        return (members @ self.points).reshape(*self.sizes.shape, -1) / np.maximum(self.sizes, 1)[..., None]

    @cached_property
    def gaps(self) -> Floats:
        """The distances between centres; infinite from a centre to itself or to an unused one."""
        gaps = _lengths(self.centres[:, :, None] - self.centres[:, None])
        return np.where(self.used[:, :, None] & self.used[:, None] & ~np.eye(self.k, dtype=bool), gaps, np.inf)

    def mean_by_cluster(self, values: Floats) -> Floats:
        """Partitions by clusters: the means of values that are given as points by partitions."""
        sums = np.bincount(self.clusters.ravel(), values.ravel(), self.sizes.size)
        return sums.reshape(self.sizes.shape) / np.maximum(self.sizes, 1)


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...d,...d->...", vectors, vectors))


def davies_bouldin(partitions: Partitions) -> Floats:
    """The mean over clusters i of max_j (S_i + S_j) / d(m_i, m_j), where S is the members' mean distance to m."""
    offsets = partitions.centres.reshape(partitions.sizes.size, -1).take(partitions.clusters, axis=0)
    offsets -= partitions.points[:, None]
    scatter = partitions.mean_by_cluster(_lengths(offsets))
    worst = ((scatter[:, :, None] + scatter[:, None]) / partitions.gaps).max(axis=2)
    return worst.sum(axis=1) / partitions.used.sum(axis=1)


def cs_measure(partitions: Partitions) -> Floats:
    """sum_i (the members' mean distance to their farthest fellow) / sum_i (distance from m_i to the nearest m_j)."""
    between = cdist(partitions.points, partitions.points).astype(np.float32)
    each = partitions.labels.astype(np.min_scalar_type(partitions.k), order="C")
    farthest = np.column_stack([(between * (labels[:, None] == labels)).max(axis=0) for labels in each])
    nearest = np.where(partitions.used, partitions.gaps.min(axis=2), 0)
    return partitions.mean_by_cluster(farthest).sum(axis=1) / nearest.sum(axis=1)
