"""How good a clustering is (ica-fcm, equations 6 to 11), for many clusterings of the same points at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from waymoot.arrays import Floats, Indices, Mask


@dataclass(frozen=True)
class Partitions:
    """`labels[p, n]` is the cluster, below `k`, of point n in partition p. A cluster without members is none."""

    points: Floats
    labels: Indices
    k: int

    @cached_property
    def members(self) -> Floats:
        """Partitions by clusters by points: 1 for a member."""
        return (self.labels[:, None, :] == np.arange(self.k)[:, None]).astype(float)

    @cached_property
    def sizes(self) -> Floats:
        return self.members.sum(axis=2)

    @cached_property
    def used(self) -> Mask:
        return self.sizes > 0

    @cached_property
    def centres(self) -> Floats:
        return self.members @ self.points / np.maximum(self.sizes, 1)[..., None]

    @cached_property
    def gaps(self) -> Floats:
        """The distances between centres; infinite from a centre to itself or to an unused one."""
        gaps = np.linalg.norm(self.centres[:, :, None] - self.centres[:, None], axis=3)
        return np.where(self.used[:, :, None] & self.used[:, None] & ~np.eye(self.k, dtype=bool), gaps, np.inf)

    def mean_by_cluster(self, values: Floats) -> Floats:
        return (self.members @ values[..., None])[..., 0] / np.maximum(self.sizes, 1)


def davies_bouldin(partitions: Partitions) -> Floats:
    """The mean over clusters i of max_j (S_i + S_j) / d(m_i, m_j), where S is the members' mean distance to m."""
    own_centre = np.take_along_axis(partitions.centres, partitions.labels[..., None], axis=1)
    scatter = partitions.mean_by_cluster(np.linalg.norm(partitions.points - own_centre, axis=2))
    worst = ((scatter[:, :, None] + scatter[:, None]) / partitions.gaps).max(axis=2)
    return worst.sum(axis=1) / partitions.used.sum(axis=1)


def cs_measure(partitions: Partitions) -> Floats:
    """sum_i (the members' mean distance to their farthest fellow) / sum_i (distance from m_i to the nearest m_j)."""
    between = cdist(partitions.points, partitions.points).astype(np.float32)
    farthest = np.array([(between * (labels[:, None] == labels)).max(axis=1) for labels in partitions.labels])
    nearest = np.where(partitions.used, partitions.gaps.min(axis=2), 0)
    return partitions.mean_by_cluster(farthest).sum(axis=1) / nearest.sum(axis=1)
