"""Out-of-distribution detection: whether a photo is like those that a model learned a class from.

A softmax can be confident about anything. If only the photos of rain show a street, it calls every street rainy.
"""

import torch
from torch import Tensor, nn

DIRECTIONS, PHOTOS_PER_DIRECTION = 16, 5
"""Limits on the principal directions. With about as many as photos, a model would hold each photo's features."""
FAMILIAR_SHARE = 0.7
"""The share of validation photos that count as familiar. It is low, since a wrong label is worse than none."""
ALWAYS_FAMILIAR = 0.13
"""The smallest limit on the distance. Without it, a few photos that are all alike would admit only their copies."""


class Familiarity(nn.Module):
    """Tells whether photos are familiar as members of the classes guessed for them. Until it has learned, none is.

    At each frozen stage, a class has a mean m and principal directions V. What they leave unexplained of features x is
    |d - V V'd| / |m|, where d = x - m. A photo's distance from the class is the geometric mean of that over the stages,
    so that light and texture count as well as what is in the picture.
    """

    def __init__(self, classes: int, stages: tuple[int, ...]) -> None:
        super().__init__()
        self.stages = stages
        self.register_buffer("centres", torch.zeros(classes, sum(stages)))
        self.register_buffer("directions", torch.zeros(classes, DIRECTIONS, sum(stages)))
        self.register_buffer("limits", torch.zeros(classes))

    def learn(self, label: int, training: Tensor, validation: Tensor) -> None:
        """Learn one class. Its limit is the distance within which `FAMILIAR_SHARE` of its validation photos lie."""
        training = training.to(self.centres)
        self.centres[label] = training.mean(dim=0)
        count = min(DIRECTIONS, len(training) // PHOTOS_PER_DIRECTION)
        by_stage = (training - self.centres[label]).split(self.stages, dim=1)
        principal = [torch.linalg.svd(stage, full_matrices=False).Vh[:count] for stage in by_stage]
        self.directions[label, :count] = torch.cat(principal, dim=1)
        distances = self._distances(validation, torch.full((len(validation),), label))
        self.limits[label] = distances.quantile(FAMILIAR_SHARE).clamp(min=ALWAYS_FAMILIAR)

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:
        return self._distances(features, labels) < self.limits[labels]

    def _distances(self, features: Tensor, labels: Tensor) -> Tensor:
        parts = features.to(self.centres), self.centres[labels], self.directions[labels]
        unexplained = []
        for own, centre, directions in zip(*(part.split(self.stages, dim=-1) for part in parts), strict=True):
            offset = (own - centre)[:, :, None]
            residual = offset - directions.mT @ (directions @ offset)
            unexplained.append(residual.norm(dim=(1, 2)) / centre.norm(dim=1))
        return torch.stack(unexplained).log().mean(dim=0).exp()
