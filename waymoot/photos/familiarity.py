"""Whether a photo is of the kind that a model learned from.

A softmax is sure of itself on anything: where only the photos of rain show a street, every street is rainy.
"""

import torch
from torch import Tensor, nn

STRANGE_SHARE = 0.05
ALWAYS_FAMILIAR = 0.7
"""A few photos that are all alike would otherwise admit nothing but their copies."""


class Familiarity(nn.Module):
    """A photo is familiar by the cosine between its features and the nearest class's mean."""

    def __init__(self, classes: int, width: int) -> None:
        super().__init__()
        self.register_buffer("means", torch.zeros(classes, width))
        self.register_buffer("least", torch.zeros(()))

    def learn(self, by_class: list[Tensor], validation: Tensor) -> None:
        """The bar is set so that `STRANGE_SHARE` of the validation photos miss it."""
        self.means.copy_(_unit(torch.stack([_unit(features).mean(dim=0) for features in by_class])))
        self.least.copy_(self._likeness(validation).quantile(STRANGE_SHARE).clamp(max=ALWAYS_FAMILIAR))

    def forward(self, features: Tensor) -> Tensor:
        return self._likeness(features) >= self.least

    def _likeness(self, features: Tensor) -> Tensor:
        return (_unit(features).to(self.means) @ self.means.T).amax(dim=1)


def _unit(features: Tensor) -> Tensor:
    return nn.functional.normalize(features.float(), dim=1)
