"""How each of the five proposers ranks under the `paper` method."""
